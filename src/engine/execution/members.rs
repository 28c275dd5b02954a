//! What a list or an object holds, and the text around its values.

use async_graphql::Positioned;
use async_graphql::parser::types::{Field, Selection, SelectionSet};

use super::Json;

#[derive(Clone, Copy)]
pub enum Members<'a> {
    Items(usize),
    Fields(Selected<'a>),
}

impl Members<'_> {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Items(count) => *count,
            Self::Fields(fields) => fields.selections.len(),
        }
    }

    pub(super) fn brackets(&self) -> [u8; 2] {
        if let Self::Items(_) = self { *b"[]" } else { *b"{}" }
    }

    pub(super) fn is_serial(&self) -> bool {
        matches!(self, Self::Fields(Selected { is_serial: true, .. }))
    }

    /// Writes what comes before a value, and says whether the value is still to be written.
    #[inline]
    pub(super) fn lead(&self, index: usize, json: &mut Json) -> bool {
        if index > 0 {
            json.0.push(b',');
        }
        let Self::Fields(fields) = self else { return true };
        let Field { alias, name, .. } = &fields.get(index).node;
        json.key(&alias.as_ref().unwrap_or(name).node);
        let is_typename = name.node == "__typename";
        if is_typename {
            json.plain(fields.type_name);
        }
        !is_typename
    }
}

#[derive(Clone, Copy)]
pub struct Selected<'a> {
    type_name: &'a str,
    selections: &'a [Positioned<Selection>],
    is_serial: bool,
}

impl<'a> Selected<'a> {
    /// A plan leaves an object's selections as plain fields, each key once.
    pub fn of(type_name: &'a str, planned: &'a Positioned<SelectionSet>) -> Self {
        let selections = match planned.node.items.as_slice() {
            [Positioned { node: Selection::InlineFragment(_), .. }, ..] => &[],
            fields => fields,
        };
        Self { type_name, selections, is_serial: false }
    }

    /// Each is finished before the next is started.
    pub fn in_turn(self) -> Self {
        Self { is_serial: true, ..self }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &'a Positioned<Field> {
        match &self.selections[index].node {
            Selection::Field(field) => field,
            _ => unreachable!("a plan never mixes fields and fragments"),
        }
    }
}
