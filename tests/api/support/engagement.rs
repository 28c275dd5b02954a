//! Likes, comments, notifications and read markers, through the API.

use serde_json::{Value, json};

use super::{Actor, Payload};

impl Actor {
    /// Runs a mutation whose input is one post, such as `likePost`.
    pub async fn try_on_post(&self, mutation: &str, tid: i64) -> Payload {
        self.mutate(mutation, json!({ "postId": tid.to_string() }), "").await
    }

    pub async fn like(&self, tid: i64) {
        self.try_on_post("likePost", tid).await.accepted();
    }

    pub async fn unlike(&self, tid: i64) {
        self.try_on_post("unlikePost", tid).await.accepted();
    }

    pub async fn try_comment(&self, tid: i64, parent: Option<&str>, content: &str) -> Payload {
        let input = json!({ "postId": tid.to_string(), "replyToId": parent, "content": content });
        self.mutate("createComment", input, "comment { id }").await
    }

    /// Returns the comment's global id.
    pub async fn comment(&self, tid: i64, parent: Option<&str>, content: &str) -> String {
        let payload = self.try_comment(tid, parent, content).await.accepted();
        payload["comment"]["id"].as_str().unwrap().to_owned()
    }

    pub async fn try_delete_comment(&self, id: &str) -> Payload {
        self.mutate("deleteComment", json!({ "commentId": id }), "").await
    }

    pub async fn delete_comment(&self, id: &str) {
        self.try_delete_comment(id).await.accepted();
    }

    pub async fn mark_read(&self, list: &str, cursor: Option<&str>) {
        self.mutate("markRead", json!({ "list": list, "cursor": cursor }), "").await.accepted();
    }

    /// These fields of the actor's own user.
    pub async fn own(&self, fields: &str) -> Value {
        self.query(&format!("{{ viewer {{ {fields} }} }}")).await["viewer"].take()
    }

    /// The newest notifications, each as "KIND by name".
    pub async fn inbox(&self) -> Vec<String> {
        let user = self.own("notifications(first: 100) { nodes { kind actor { name } } }").await;
        let line = |node: &Value| {
            let (kind, name) = (node["kind"].as_str(), node["actor"]["name"].as_str());
            format!("{} by {}", kind.unwrap(), name.unwrap_or("a moderator"))
        };
        user["notifications"]["nodes"].as_array().unwrap().iter().map(line).collect()
    }

    /// The unread counts of home, mentions and notifications.
    pub async fn badges(&self) -> [usize; 3] {
        let fields = "unread { home { count } mentions { count } notifications { count } }";
        let user = self.own(fields).await;
        ["home", "mentions", "notifications"]
            .map(|list| user["unread"][list]["count"].as_u64().unwrap() as usize)
    }
}
