use async_graphql::{Context, InputValueError, InputValueResult, Scalar, ScalarType, Value};

use crate::graphql::json::Json;
use crate::graphql::shortcut::Write;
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

impl Write for DateTime {
    fn write(&self, ctx: &Context<'_>, json: &mut Json) -> Option<()> {
        self.0.to_rfc3339().write(ctx, json)
    }
}

/// GraphQL's `Int` has 32 bits.
pub fn int(count: impl TryInto<i32>) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}
