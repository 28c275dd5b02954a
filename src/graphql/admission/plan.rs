//! An operation as it will run. Requests share one when their variables measure the same.

use async_graphql::parser::types::{OperationDefinition, Selection, SelectionSet};
use async_graphql::{Name, Positioned, Value, Variables};

use super::cost;
use crate::model::PageRequest;

/// Roughly what a field, or an argument without its text, takes in memory.
const BYTES_PER_NODE: usize = 400;

pub struct Plan {
    /// With no fragments, conditions or repeated keys left.
    pub definition: Positioned<OperationDefinition>,
    pub(super) cost: u64,
}

impl Plan {
    /// The definition without its fields, which is what arguments are resolved against.
    pub fn signature(&self) -> Positioned<OperationDefinition> {
        let OperationDefinition { ty, variable_definitions, .. } = &self.definition.node;
        let signature = OperationDefinition {
            ty: *ty,
            variable_definitions: variable_definitions.clone(),
            directives: Vec::new(),
            selection_set: Default::default(),
        };
        Positioned::new(signature, self.definition.pos)
    }

    pub(super) fn bytes(&self) -> u64 {
        let OperationDefinition { variable_definitions, selection_set, .. } = &self.definition.node;
        let defaults = variable_definitions.iter().map(|variable| {
            value_bytes(variable.node.default_value().map_or(0, cost::constant_bytes))
        });
        (defaults.sum::<usize>() + selection_bytes(&selection_set.node)) as u64
    }
}

/// On the high side, since an item of a list has a price of 8 and may be a whole object.
fn value_bytes(price: usize) -> usize {
    BYTES_PER_NODE + 50 * price
}

fn selection_bytes(set: &SelectionSet) -> usize {
    let inner = |selection: &Selection| match selection {
        Selection::Field(field) => {
            let values = field.node.arguments.iter().map(|(_, value)| &value.node);
            let sizes = values.map(|value| value_bytes(cost::bytes(value, &Measures::default())));
            sizes.sum::<usize>() + selection_bytes(&field.node.selection_set.node)
        }
        Selection::InlineFragment(inline) => selection_bytes(&inline.node.selection_set.node),
        Selection::FragmentSpread(_) => 0,
    };
    set.items.iter().map(|selection| BYTES_PER_NODE + inner(&selection.node)).sum()
}

/// All that a plan may know of a request's variables.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Measures(Vec<(Name, Measure)>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    Flag(bool),
    /// No more than a page can hold.
    Count(u64),
    Bytes(usize),
}

impl Measures {
    pub fn of(variables: &Variables) -> Self {
        let measure = |value: &Value| match value {
            Value::Boolean(flag) => Measure::Flag(*flag),
            Value::Number(number) if let Some(count) = number.as_u64() => {
                Measure::Count(count.min(PageRequest::MAX_SIZE as u64))
            }
            other => Measure::Bytes(cost::constant_bytes(other)),
        };
        Self(variables.iter().map(|(name, value)| (name.clone(), measure(value))).collect())
    }

    pub fn get(&self, name: &Name) -> Option<Measure> {
        // `Variables` is ordered by name.
        Some(self.0[self.0.binary_search_by(|(other, _)| other.cmp(name)).ok()?].1)
    }
}
