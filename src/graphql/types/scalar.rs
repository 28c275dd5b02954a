use std::borrow::Cow;
use std::future::{Ready, ready};

use async_graphql::parser::types::Field;
use async_graphql::registry::Registry;
use async_graphql::{
    ContextSelectionSet, ID, InputValueError, InputValueResult, OutputType, Positioned, Scalar,
    ScalarType, ServerResult, Value,
};

use crate::engine::{Json, Leaf};
use crate::model::{Id, Timestamp};

pub struct DateTime(pub Timestamp);

/// RFC 3339, in UTC, to the millisecond.
#[Scalar]
impl ScalarType for DateTime {
    fn parse(value: Value) -> InputValueResult<Self> {
        let Value::String(text) = &value else { return Err(InputValueError::expected_type(value)) };
        let time = text
            .parse::<jiff::Timestamp>()
            .map_err(|_| "write it as 2027-01-31T08:00:00Z, or with an offset")?;
        Ok(Self(Timestamp(time.as_millisecond())))
    }

    fn to_value(&self) -> Value {
        Value::String(self.0.to_string())
    }
}

impl Leaf for DateTime {
    fn write(&self, json: &mut Json) {
        json.plain_with(|text| self.0.write_rfc3339(text).unwrap_or_default());
    }
}

/// An `ID` that is written straight into the answer.
pub struct Global<I>(pub I);

impl<I: Id + Send + Sync> OutputType for Global<I> {
    fn type_name() -> Cow<'static, str> {
        ID::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        ID::create_type_info(registry)
    }

    async fn resolve(
        &self,
        _: &ContextSelectionSet<'_>,
        _: &Positioned<Field>,
    ) -> ServerResult<Value> {
        Ok(self.0.global().into())
    }
}

impl<I: Id + Sync> Leaf for Global<I> {
    fn write(&self, json: &mut Json) {
        json.plain_with(|text| self.0.write_global(text));
    }
}

/// An interface awaits the fields of its objects.
impl<I: Id> IntoFuture for Global<I> {
    type Output = async_graphql::Result<ID>;
    type IntoFuture = Ready<Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        ready(Ok(ID(self.0.global())))
    }
}

/// GraphQL's `Int` has 32 bits.
pub fn int(count: impl TryInto<i32>) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}
