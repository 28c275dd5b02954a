use async_graphql::{InputValueResult, Scalar, ScalarType, Value};

use crate::engine::{self, Leaf};
use crate::model::{Data, Result};

pub struct Json(String);

/// Any JSON of up to 16 KiB and 32 levels. It comes back as it was given, less its white space.
#[Scalar(name = "JSON")]
impl ScalarType for Json {
    fn parse(value: Value) -> InputValueResult<Self> {
        Ok(Self(text(&value)))
    }

    fn to_value(&self) -> Value {
        Value::Binary(self.0.clone().into())
    }
}

/// The engine hands over as `Binary` what must not be parsed and printed again.
fn text(value: &Value) -> String {
    match value {
        Value::Binary(json) => String::from_utf8_lossy(json).into_owned(),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(text)).join(",")),
        Value::Object(fields) => {
            let members = fields
                .iter()
                .map(|(name, value)| format!("{}:{}", serde_json::json!(name), text(value)));
            format!("{{{}}}", Vec::from_iter(members).join(","))
        }
        scalar => serde_json::json!(scalar).to_string(),
    }
}

impl Json {
    pub fn checked(self) -> Result<Data> {
        Data::new(&self.0)
    }
}

impl From<&Data> for Json {
    fn from(data: &Data) -> Self {
        Self(data.as_json().to_owned())
    }
}

impl Leaf for Json {
    fn write(&self, json: &mut engine::Json) {
        json.raw(&self.0);
    }
}
