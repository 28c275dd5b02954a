use async_graphql::{InputValueError, InputValueResult, Scalar, ScalarType, Value};

use crate::engine::{Json, Leaf};
use crate::model::Timestamp;

pub struct DateTime(pub Timestamp);

/// RFC 3339, in UTC, to the millisecond.
#[Scalar]
impl ScalarType for DateTime {
    fn parse(value: Value) -> InputValueResult<Self> {
        let Value::String(text) = &value else { return Err(InputValueError::expected_type(value)) };
        Ok(Self(Timestamp(text.parse::<jiff::Timestamp>()?.as_millisecond())))
    }

    fn to_value(&self) -> Value {
        Value::String(self.0.to_rfc3339())
    }
}

impl Leaf for DateTime {
    fn write(&self, json: &mut Json) {
        json.plain(&self.0.to_rfc3339());
    }
}

/// GraphQL's `Int` has 32 bits.
pub fn int(count: impl TryInto<i32>) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}
