//! Muted words, preferences and "for you", through the API.

use serde_json::json;

use super::{Actor, number};

impl Actor {
    pub async fn mute(&self, text: &str) {
        self.mutate("muteWord", json!({ "text": text }), "").await.accepted();
    }

    pub async fn unmute(&self, text: &str) {
        self.mutate("unmuteWord", json!({ "text": text }), "").await.accepted();
    }

    pub async fn prefer(&self, kind: &str, from: &str) {
        self.mutate("setNotificationPreference", json!({ "kind": kind, "from": from }), "")
            .await
            .accepted();
    }

    /// The first hundred, each with its reason.
    pub async fn for_you(&self) -> Vec<(i64, String)> {
        let viewer = self.own("forYou(first: 100) { edges { reason node { tid } } }").await;
        let edges = viewer["forYou"]["edges"].as_array().unwrap().iter();
        edges
            .map(|it| (number(&it["node"]["tid"]), it["reason"].as_str().unwrap().into()))
            .collect()
    }
}
