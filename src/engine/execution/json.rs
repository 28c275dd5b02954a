//! JSON text, and the scalars that write themselves into it.

use std::borrow::Cow;

use async_graphql::ID;

use crate::engine::admission::Snippet;

#[derive(Default)]
pub struct Json(pub(super) Vec<u8>);

impl Json {
    #[inline]
    pub fn raw(&mut self, json: &str) {
        self.0.extend_from_slice(json.as_bytes());
    }

    /// For text that needs no escapes, such as a GraphQL name.
    #[inline]
    pub fn plain(&mut self, text: &str) {
        self.0.push(b'"');
        self.raw(text);
        self.0.push(b'"');
    }

    /// The same, for text that `write` adds to the end.
    #[inline]
    pub fn plain_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.0.push(b'"');
        write(&mut self.0);
        self.0.push(b'"');
    }

    #[inline]
    pub(super) fn snippet(&mut self, snippet: &Snippet) {
        match snippet {
            Snippet::Short(padded, length) => {
                let end = self.0.len() + usize::from(*length);
                self.0.extend_from_slice(padded);
                self.0.truncate(end);
            }
            Snippet::Long(text) => self.raw(text),
        }
    }

    pub fn string(&mut self, text: &str) {
        // With no early exit, this looks at many bytes at a time.
        let is_special = |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\');
        if text.bytes().fold(false, |found, byte| found | is_special(byte)) {
            self.serialize(text);
        } else {
            self.plain(text);
        }
    }

    pub fn serialize(&mut self, value: &(impl serde::Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.0, value).expect("plain data is written to memory");
    }
}

/// A scalar that a resolver may return.
pub trait Leaf: Sync {
    fn write(&self, json: &mut Json);
}

impl Leaf for str {
    fn write(&self, json: &mut Json) {
        json.string(self);
    }
}

impl Leaf for String {
    fn write(&self, json: &mut Json) {
        json.string(self);
    }
}

impl Leaf for Cow<'_, str> {
    fn write(&self, json: &mut Json) {
        json.string(self);
    }
}

impl Leaf for ID {
    fn write(&self, json: &mut Json) {
        json.string(self);
    }
}

impl Leaf for i32 {
    fn write(&self, json: &mut Json) {
        json.raw(itoa::Buffer::new().format(*self));
    }
}

impl Leaf for f64 {
    fn write(&self, json: &mut Json) {
        json.serialize(self);
    }
}

impl Leaf for bool {
    fn write(&self, json: &mut Json) {
        json.raw(if *self { "true" } else { "false" });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::properties::seeded;

    #[test]
    fn a_string_is_written_as_serde_would_write_it() {
        let property = |text: String| {
            let mut json = Json::default();
            json.string(&text);
            assert_eq!(json.0, serde_json::to_vec(&text).unwrap());
            Ok(())
        };
        seeded().run(&"(\\PC|[\\x00-\\x1f\"\\\\]){0,40}", property).unwrap();
    }
}
