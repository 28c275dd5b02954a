//! A response as JSON text, which every transport sends as it stands.

use async_graphql::ServerError;
use bytes::Bytes;

use super::unsent::{Lease, Overflow};

/// An answer whose `data` has been written, and whose errors have not.
pub struct Draft {
    pub json: Vec<u8>,
    pub errors: Vec<ServerError>,
    pub lease: Lease,
}

impl Draft {
    pub const START: &str = r#"{"data":"#;

    /// For an error that no nullable field stopped.
    pub fn lose_data(&mut self, error: ServerError) {
        self.json.truncate(Self::START.len());
        self.json.extend_from_slice(b"null");
        self.errors.push(error);
    }

    pub fn finish(self) -> Result<Answer, Overflow> {
        let Self { mut json, errors, mut lease } = self;
        if !errors.is_empty() {
            json.extend_from_slice(br#","errors":"#);
            serde_json::to_writer(&mut json, &errors).expect("errors are written to memory");
        }
        json.push(b'}');
        lease.cover(json.len())?;
        if lease.is_large() {
            json.shrink_to_fit();
            lease.resize(json.len())?;
        }
        Ok(Answer { json, lease })
    }
}

/// It counts as unsent for as long as it, or its `Bytes`, or its `Lease` lives.
pub struct Answer {
    json: Vec<u8>,
    lease: Lease,
}

impl Answer {
    /// Puts a transport's framing around it.
    pub fn framed(mut self, before: &str, after: &str) -> Self {
        self.json.reserve_exact(before.len() + after.len());
        self.json.splice(..0, before.bytes());
        self.json.extend_from_slice(after.as_bytes());
        self
    }

    /// Becomes what `encoder` makes of it, if anything. It is then no longer text.
    pub fn encode(&mut self, encoder: impl FnOnce(&[u8]) -> Option<Vec<u8>>) -> bool {
        encoder(&self.json).map(|encoded| self.json = encoded).is_some()
    }

    pub fn into_bytes(self) -> Bytes {
        Bytes::from_owner(self)
    }

    /// For a transport that makes a copy of its own.
    pub fn into_text(self) -> (String, Lease) {
        (String::from_utf8(self.json).expect("it was written from strings"), self.lease)
    }
}

impl AsRef<[u8]> for Answer {
    fn as_ref(&self) -> &[u8] {
        &self.json
    }
}
