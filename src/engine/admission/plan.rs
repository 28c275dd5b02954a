//! An operation as it will run: a tree of fields, with the text between their values written out.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use apollo_compiler::Schema;
use apollo_compiler::executable::{self, OperationType};
use async_graphql::{Name, Number, Positioned};
use async_graphql_value::Value;
use sha2::{Digest, Sha256};

use super::types::{Duty, VERBATIM};

/// Roughly what a field or a value takes in memory, besides its text.
const BYTES_PER_NODE: usize = 400;

pub struct Plan {
    pub kind: OperationType,
    pub name: Option<apollo_compiler::Name>,
    pub roots: Selection,
    pub cost: u64,
    /// One for each field of a mutation.
    pub writes: Vec<Duty>,
    pub(super) runs: AtomicU8,
    /// Kept, since finding a series by its labels costs more than recording in it.
    pub latency: OnceLock<metrics::Histogram>,
}

/// What is asked of one type of object, with no fragments, conditions or repeated keys left.
pub struct Selection {
    pub type_name: apollo_compiler::Name,
    /// The same in every plan that asks for the same fields under the same keys, arguments aside.
    pub id: [u8; 16],
    /// `__typename` is not among them: it is part of the text.
    pub fields: Vec<Positioned<Field>>,
    /// The text after the last value.
    pub tail: Snippet,
    /// Whether each field is finished before the next is started.
    pub is_serial: bool,
}

pub struct Field {
    /// The text between the previous value and this field's.
    pub lead: Snippet,
    /// The macros look for it under this name, and in this wrapping.
    pub name: Positioned<String>,
    pub key: apollo_compiler::Name,
    pub arguments: Vec<(Name, Positioned<Value>)>,
    pub is_nullable: bool,
    /// One for each type of object that the field may hold.
    pub selections: Vec<Selection>,
}

/// A piece of the answer's JSON.
pub enum Snippet {
    /// With its length. Copying a fixed size takes two instructions, and any other takes a call.
    Short([u8; 32], u8),
    Long(Box<str>),
}

impl Plan {
    /// Counts a run, and says whether there were several before it, as for a client's own queries.
    pub fn is_habitual(&self) -> bool {
        self.runs.fetch_update(Relaxed, Relaxed, |runs| (runs < 3).then(|| runs + 1)).is_err()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.roots.bytes() as u64
    }
}

impl Selection {
    pub(super) fn new(
        type_name: apollo_compiler::Name,
        fields: Vec<Positioned<Field>>,
        tail: Snippet,
    ) -> Self {
        // No one may be able to make another's selection stand for their own.
        let mut hash = Sha256::new_with_prefix(tail.as_bytes());
        for Positioned { node: field, .. } in &fields {
            [b"\0", field.lead.as_bytes(), field.name.node.as_bytes(), b"\0"]
                .iter()
                .for_each(|it| hash.update(it));
            field.selections.iter().for_each(|inner| hash.update(inner.id));
        }
        let digest = hash.finalize();
        Self { type_name, id: std::array::from_fn(|at| digest[at]), fields, tail, is_serial: false }
    }

    fn bytes(&self) -> usize {
        let field = |Positioned { node: field, .. }: &Positioned<Field>| {
            field.lead.bytes()
                + field.arguments.iter().map(|(_, value)| value_bytes(&value.node)).sum::<usize>()
                + field.selections.iter().map(Self::bytes).sum::<usize>()
        };
        self.tail.bytes() + self.fields.iter().map(field).sum::<usize>()
    }
}

impl Field {
    #[inline]
    pub fn selection_on(&self, type_name: fn() -> Cow<'static, str>) -> &Selection {
        let is_meant =
            |it: &&Selection| self.selections.len() == 1 || *it.type_name == *type_name();
        self.selections.iter().find(is_meant).expect("a field holds only what its type allows")
    }
}

impl Snippet {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Short(padded, length) => &padded[..usize::from(*length)],
            Self::Long(text) => text.as_bytes(),
        }
    }

    fn bytes(&self) -> usize {
        BYTES_PER_NODE + if let Self::Long(text) = self { text.len() } else { 0 }
    }
}

impl From<String> for Snippet {
    fn from(text: String) -> Self {
        let mut padded = [0; 32];
        let Some(start) = padded.get_mut(..text.len()) else { return Self::Long(text.into()) };
        start.copy_from_slice(text.as_bytes());
        Self::Short(padded, text.len() as u8)
    }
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
