//! Reports, word lists and submissions.

use serde_json::{Value, json};

use super::{Actor, Payload};

impl Actor {
    /// `kind` is "Post", "Comment" or "User".
    pub async fn try_report(&self, kind: &str, id: impl ToString, reason: &str) -> Payload {
        let input =
            json!({ format!("{}Id", kind.to_lowercase()): id.to_string(), "reason": reason });
        self.mutate(&format!("report{kind}"), input, "").await
    }

    /// The nodes of a list under the query.
    pub async fn nodes(&self, list: &str, fields: &str) -> Value {
        self.query(&format!("{{ it: {list} {{ nodes {{ {fields} }} }} }}")).await["it"]["nodes"]
            .take()
    }

    pub async fn add_words(&self, action: &str, words: &[&str]) {
        self.mutate("addWords", json!({ "words": words, "action": action }), "").await.accepted();
    }

    /// Expects it to be held, and returns the submission's id.
    pub async fn submit(&self, mutation: &str, input: Value) -> Value {
        let mut payload = self.mutate(mutation, input, "post { id } submission { id }").await;
        let id = payload.0["submission"].take()["id"].take();
        payload.refused("HELD_FOR_REVIEW");
        assert!(id.is_string());
        id
    }

    /// `verb` is "approve" or "reject".
    pub async fn try_review(&self, verb: &str, id: &Value) -> Payload {
        let fields = "submission { status content post { tid } comment { id } }";
        self.mutate(
            &format!("{verb}Submission"),
            json!({ "submissionId": id, "note": "because" }),
            fields,
        )
        .await
    }
}
