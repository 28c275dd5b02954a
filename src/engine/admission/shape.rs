//! How large a document is with its fragments expanded, measured without expanding them.

use std::collections::HashMap;

use apollo_compiler::executable::{DirectiveList, Selection, SelectionSet, Value};
use apollo_compiler::{ExecutableDocument, Name};

use super::lexical::max_nesting;
use crate::config::QueryLimits;
use crate::engine::error::Refusal;

/// A long name or literal is copied wherever its fragment is spread, so it counts as several fields.
const BYTES_PER_FIELD: u64 = 1024;

#[derive(Clone, Copy, Default)]
struct Shape {
    /// Fields and fragment spreads.
    selections: u64,
    aliases: u64,
    /// Of fields alone.
    depth: u64,
    /// Of fields and fragments, which is how deep a walk recurses.
    nesting: u64,
}

impl Shape {
    fn beside(self, other: Self) -> Self {
        Self {
            selections: self.selections.saturating_add(other.selections),
            aliases: self.aliases.saturating_add(other.aliases),
            depth: self.depth.max(other.depth),
            nesting: self.nesting.max(other.nesting),
        }
    }
}

pub(super) fn check(document: &ExecutableDocument, limits: &QueryLimits) -> Result<(), Refusal> {
    let mut walk = Walk { document, fragments: HashMap::new(), max_nesting: max_nesting(limits) };
    let mut shape = Shape::default();
    // Validation visits every operation, not only the one that will run.
    for operation in document.operations.iter() {
        shape = shape.beside(walk.set(&operation.selection_set, 0)?);
    }
    if let Some(unused) = document.fragments.keys().find(|name| !walk.fragments.contains_key(name))
    {
        return Err(Refusal::invalid(format!("fragment `{unused:.60}` is never used")));
    }
    Refusal::limit(
        "max-fields",
        "the query's size with its fragments expanded",
        shape.selections,
        limits.max_fields,
    )?;
    Refusal::limit("max-depth", "the query's depth", shape.depth, limits.max_depth)?;
    Refusal::limit("max-aliases", "the number of aliases", shape.aliases, limits.max_aliases)?;
    walk.check_nesting(shape.nesting)
}

struct Walk<'a> {
    document: &'a ExecutableDocument,
    /// None while a fragment is being measured.
    fragments: HashMap<&'a Name, Option<Shape>>,
    max_nesting: u64,
}

impl<'a> Walk<'a> {
    fn set(&mut self, set: &'a SelectionSet, level: u64) -> Result<Shape, Refusal> {
        // Far enough past the limit to report a large query by its size, if that is its fault too.
        if level > self.max_nesting * 2 {
            self.check_nesting(level)?;
        }
        if set.selections.is_empty() {
            return Err(Refusal::invalid("a pair of braces selects no fields"));
        }
        let mut total = Shape::default();
        for selection in &set.selections {
            let mut own = 1 + directive_values(selection.directives());
            let mut shape = match selection {
                Selection::Field(field) => {
                    own += length(field.response_name());
                    own += field.arguments.iter().map(|it| bulk(&it.value)).sum::<u64>();
                    let inner = field.selection_set.as_ref().map(|set| self.set(set, level + 1));
                    let inner = inner.transpose()?.unwrap_or_default();
                    let aliases = inner.aliases.saturating_add(field.alias.is_some().into());
                    Shape { aliases, depth: inner.depth + 1, ..inner }
                }
                Selection::InlineFragment(inline) => self.set(&inline.selection_set, level + 1)?,
                Selection::FragmentSpread(spread) => {
                    self.fragment(&spread.fragment_name, level + 1)?
                }
            };
            shape.selections = shape.selections.saturating_add(own);
            shape.nesting += 1;
            total = total.beside(shape);
        }
        Ok(total)
    }

    fn fragment(&mut self, name: &'a Name, level: u64) -> Result<Shape, Refusal> {
        if let Some(known) = self.fragments.get(name) {
            return known.ok_or_else(|| {
                Refusal::invalid(format!("fragment `{name:.60}` spreads itself, in a cycle"))
            });
        }
        let definition = self.document.fragments.get(name);
        let definition = definition
            .ok_or_else(|| Refusal::invalid(format!("there is no fragment named `{name:.60}`")))?;
        self.fragments.insert(name, None);
        let shape = self.set(&definition.selection_set, level)?;
        self.fragments.insert(name, Some(shape));
        Ok(shape)
    }

    fn check_nesting(&self, nesting: u64) -> Result<(), Refusal> {
        Refusal::limit(
            "max-depth",
            "the nesting of the query's fields and fragments",
            nesting,
            self.max_nesting,
        )
    }
}

fn directive_values(directives: &DirectiveList) -> u64 {
    let arguments = directives.iter().flat_map(|directive| &directive.arguments);
    arguments.map(|argument| 1 + bulk(&argument.value)).sum()
}

fn bulk(value: &Value) -> u64 {
    match value {
        Value::String(text) => length(text),
        Value::Int(digits) => length(digits.as_str()),
        Value::Variable(name) => length(name),
        Value::List(items) => items.len() as u64 / 8 + items.iter().map(|it| bulk(it)).sum::<u64>(),
        Value::Object(fields) => {
            fields.len() as u64 / 8 + fields.iter().map(|(_, it)| bulk(it)).sum::<u64>()
        }
        _ => 0,
    }
}

fn length(text: &str) -> u64 {
    text.len() as u64 / BYTES_PER_FIELD
}
