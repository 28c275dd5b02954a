//! JSON that is written piece by piece. A finished object travels up to its parent as a
//! `Value::Binary`, which nothing else in the schema produces.

use async_graphql::{Response, Value};

/// Room for what closes a large value, which would otherwise have to be moved once more.
const SLACK: usize = 16;

pub(super) struct Json(Vec<u8>);

/// Where a value belongs that was not ready in its turn.
pub(super) struct Gap(usize);

impl Json {
    pub fn object() -> Self {
        let mut bytes = Vec::with_capacity(512);
        bytes.push(b'{');
        Self(bytes)
    }

    #[inline]
    pub fn raw(&mut self, json: &str) {
        self.0.extend_from_slice(json.as_bytes());
    }

    /// Writes a comma, unless an object or a list has just begun.
    pub fn separate(&mut self) {
        if !matches!(self.0.last(), Some(b'{' | b'[')) {
            self.0.push(b',');
        }
    }

    /// Keeps what `write` wrote only if it gets to the end.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let start = self.0.len();
        let is_whole = write(self).is_some();
        if !is_whole {
            self.0.truncate(start);
        }
        is_whole
    }

    /// A GraphQL name, which needs no escapes.
    pub fn key(&mut self, name: &str) {
        self.separate();
        self.0.push(b'"');
        self.0.extend_from_slice(name.as_bytes());
        self.0.extend_from_slice(b"\":");
    }

    pub fn string(&mut self, text: &str) {
        // With no early exit, this looks at many bytes at a time.
        let is_special = |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\');
        if text.bytes().fold(false, |found, byte| found | is_special(byte)) {
            return self.serialize(text);
        }
        self.0.reserve(text.len() + 2);
        self.0.push(b'"');
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(b'"');
    }

    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Binary(written) => {
                self.0.reserve(written.len() + SLACK);
                self.0.extend_from_slice(written);
            }
            Value::String(text) => self.string(text),
            Value::List(items) => {
                self.0
                    .reserve(items.iter().map(|item| written_len(item) + 1).sum::<usize>() + SLACK);
                self.sequence(*b"[]", items, Self::value);
            }
            Value::Object(fields) => self.sequence(*b"{}", fields, |json, (key, value)| {
                json.string(key);
                json.0.push(b':');
                json.value(value);
            }),
            scalar => self.serialize(scalar),
        }
    }

    pub fn gap(&self) -> Gap {
        Gap(self.0.len())
    }

    /// The gaps come in order.
    pub fn fill(self, values: impl Iterator<Item = (Gap, Value)>) -> Self {
        let (mut filled, mut copied) = (Self(Vec::with_capacity(2 * self.0.len())), 0);
        for (Gap(at), value) in values {
            filled.0.extend_from_slice(&self.0[copied..at]);
            filled.value(&value);
            copied = at;
        }
        filled.0.extend_from_slice(&self.0[copied..]);
        filled
    }

    pub fn into_object(self) -> Value {
        Value::Binary(self.close().into())
    }

    fn close(mut self) -> Vec<u8> {
        self.0.push(b'}');
        self.0
    }

    fn sequence<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.0.push(open);
        for item in items {
            self.separate();
            write(self, item);
        }
        self.0.push(close);
    }

    pub fn serialize(&mut self, scalar: &(impl serde::Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.0, scalar).expect("a scalar is written to memory");
    }
}

fn written_len(value: &Value) -> usize {
    if let Value::Binary(written) = value { written.len() } else { 0 }
}

/// A response whose data may hold written JSON, so that it cannot be serialised as it stands.
pub struct Answer(pub(super) Response);

impl Answer {
    /// The whole body, unless there are errors to report.
    pub fn success(&self) -> Option<Vec<u8>> {
        self.0.is_ok().then(|| {
            let mut json = Json::object();
            json.key("data");
            json.value(&self.0.data);
            json.close()
        })
    }

    pub fn into_response(mut self) -> Response {
        read_back(&mut self.0.data);
        self.0
    }
}

fn read_back(value: &mut Value) {
    match value {
        Value::Binary(written) => {
            *value = serde_json::from_slice(written).expect("admission bounds the depth");
        }
        Value::List(items) => items.iter_mut().for_each(read_back),
        Value::Object(fields) => fields.values_mut().for_each(read_back),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use async_graphql::value;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_is_written_in_pieces_is_what_serde_would_write(text in "(\\PC|[\\x00-\\x1f\"\\\\]){0,40}") {
            let late = value!([{ "n": 1, "none": null }, { "text": &text }, [], true]);
            let mut json = Json::object();
            json.key("late");
            let gap = json.gap();
            json.key("text");
            json.string(&text);
            let written = json.fill([(gap, late.clone())].into_iter()).into_object();
            let answer = Answer(Response::new(Value::List(vec![written])));

            let expected = Response::new(value!([{ "late": late, "text": text }]));
            prop_assert_eq!(answer.success(), serde_json::to_vec(&expected).ok());
            prop_assert_eq!(answer.into_response(), expected);
        }
    }
}
