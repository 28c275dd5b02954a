//! An operation as it will run, in the syntax tree that async-graphql's resolvers read.

use apollo_compiler::Schema;
use apollo_compiler::executable::{self, OperationType};
use async_graphql::parser::types::{
    BaseType, OperationDefinition, Selection, SelectionSet, Type, VariableDefinition,
};
use async_graphql::{Name, Number, Positioned};
use async_graphql_value::Value;

use super::types::{Duty, VERBATIM};

/// Roughly what a field or a value takes in memory, besides its text.
const BYTES_PER_NODE: usize = 400;

pub struct Plan {
    pub kind: OperationType,
    /// With no fragments, conditions or repeated keys left.
    pub roots: Positioned<SelectionSet>,
    /// What arguments look their variables up in.
    pub signature: Positioned<OperationDefinition>,
    pub cost: u64,
    /// One for each field of a mutation.
    pub writes: Vec<Duty>,
}

impl Plan {
    pub(super) fn bytes(&self) -> u64 {
        let variables = self.signature.node.variable_definitions.iter();
        let names = variables.map(|variable| BYTES_PER_NODE + 2 * variable.node.name.node.len());
        (names.sum::<usize>() + selection_bytes(&self.roots.node)) as u64
    }
}

pub(super) fn nowhere<T>(node: T) -> Positioned<T> {
    Positioned::new(node, Default::default())
}

/// Only the names are read: the variables have been coerced, and their defaults filled in.
pub(super) fn signature(operation: &executable::Operation) -> Positioned<OperationDefinition> {
    let variables = operation.variables.iter().map(|variable| {
        let name = Name::new(&variable.name);
        nowhere(VariableDefinition {
            var_type: nowhere(Type { base: BaseType::Named(name.clone()), nullable: true }),
            name: nowhere(name),
            directives: Vec::new(),
            default_value: None,
        })
    });
    nowhere(OperationDefinition {
        ty: async_graphql::parser::types::OperationType::Query,
        variable_definitions: variables.collect(),
        directives: Vec::new(),
        selection_set: Default::default(),
    })
}

/// `of` is the name of its type, or of its items'.
pub(super) fn value(schema: &Schema, of: &str, literal: &executable::Value) -> Value {
    use executable::Value as Literal;
    match literal {
        Literal::Null => Value::Null,
        Literal::Enum(name) => Value::Enum(Name::new(name)),
        Literal::Variable(name) => Value::Variable(Name::new(name)),
        Literal::String(text) => Value::String(text.clone()),
        Literal::Boolean(flag) => Value::Boolean(*flag),
        Literal::Int(digits) if of == VERBATIM => Value::Binary(digits.to_string().into()),
        Literal::Float(digits) if of == VERBATIM => Value::Binary(digits.to_string().into()),
        // Only an ID can be too long for 64 bits.
        Literal::Int(digits) => match digits.as_str().parse::<i64>() {
            Ok(number) => Value::Number(number.into()),
            Err(_) => Value::String(digits.to_string()),
        },
        Literal::Float(_) => {
            literal.to_f64().and_then(Number::from_f64).map_or(Value::Null, Value::Number)
        }
        Literal::List(items) => {
            Value::List(items.iter().map(|item| value(schema, of, item)).collect())
        }
        Literal::Object(fields) => {
            let declared = |name| {
                Some(schema.get_input_object(of)?.fields.get(name)?.ty.inner_named_type().as_str())
            };
            let fields = fields.iter().map(|(name, field)| {
                (Name::new(name), value(schema, declared(name).unwrap_or(of), field))
            });
            Value::Object(fields.collect())
        }
    }
}

fn selection_bytes(set: &SelectionSet) -> usize {
    let inner = |selection: &Selection| match selection {
        Selection::Field(field) => {
            let arguments = field.node.arguments.iter().map(|(_, value)| value_bytes(&value.node));
            field.node.response_key().node.len()
                + arguments.sum::<usize>()
                + selection_bytes(&field.node.selection_set.node)
        }
        Selection::InlineFragment(inline) => selection_bytes(&inline.node.selection_set.node),
        Selection::FragmentSpread(_) => 0,
    };
    set.items.iter().map(|selection| BYTES_PER_NODE + inner(&selection.node)).sum()
}

fn value_bytes(value: &Value) -> usize {
    BYTES_PER_NODE
        + match value {
            Value::String(text) => text.len(),
            Value::Binary(json) => json.len(),
            Value::Variable(name) => name.len(),
            Value::List(items) => items.iter().map(value_bytes).sum(),
            Value::Object(fields) => fields.values().map(value_bytes).sum(),
            _ => 0,
        }
}
