//! What the server answered, and what a test expects of it.

use serde_json::{Value, json};

/// A whole GraphQL response.
#[must_use]
#[derive(Debug)]
pub struct Response(pub Value);

impl Response {
    /// Expects no errors.
    #[track_caller]
    pub fn data(mut self) -> Value {
        assert!(self.0["errors"].is_null() && self.0["data"].is_object(), "{:#}", self.0);
        self.0["data"].take()
    }

    /// Expects a top-level error with this code, and returns its message.
    #[track_caller]
    pub fn fails_with(self, code: &str) -> String {
        let error = &self.0["errors"][0];
        assert_eq!(error["extensions"]["code"], code, "{:#}", self.0);
        error["message"].as_str().unwrap().to_owned()
    }
}

/// The payload of one mutation.
#[must_use]
#[derive(Debug)]
pub struct Payload(pub Value);

impl Payload {
    /// Expects no user errors, and returns the other fields.
    #[track_caller]
    pub fn accepted(mut self) -> Value {
        let errors = self.0.as_object_mut().unwrap().remove("userErrors");
        assert_eq!(errors, Some(json!([])));
        self.0
    }

    /// Expects one user error with this code, and no result beside it. Returns the error.
    #[track_caller]
    pub fn refused(mut self, code: &str) -> Value {
        let errors = self.0["userErrors"].take();
        assert_eq!(errors.as_array().unwrap().len(), 1, "{errors:#}");
        assert_eq!(errors[0]["code"], code, "{errors:#}");
        assert_ne!(errors[0]["message"], "");
        assert!(self.0.as_object().unwrap().values().all(Value::is_null), "{:#}", self.0);
        errors[0].clone()
    }
}

/// A row number, which GraphQL sends as a string.
#[track_caller]
pub fn number(id: &Value) -> i64 {
    let parsed = id.as_str().and_then(|id| id.parse().ok());
    parsed.unwrap_or_else(|| panic!("{id} is not a row number"))
}

/// The row number under `key` in each object of a list.
#[track_caller]
pub fn numbers(list: &Value, key: &str) -> Vec<i64> {
    list.as_array().unwrap().iter().map(|item| number(&item[key])).collect()
}
