//! Posts that are not for everyone, through the API.

use serde_json::json;

use super::{Actor, Payload, number};

impl Actor {
    pub async fn post_for(&self, audience: &str, content: &str) -> i64 {
        let input = json!({ "content": content, "audience": audience });
        number(&self.mutate("createPost", input, "post { tid }").await.accepted()["post"]["tid"])
    }

    pub async fn repost_for(&self, audience: &str, tid: i64, content: &str) -> i64 {
        let input = json!({ "postId": tid.to_string(), "content": content, "audience": audience });
        number(&self.mutate("repost", input, "post { tid }").await.accepted()["post"]["tid"])
    }

    pub async fn try_restrict(&self, tid: i64, audience: &str) -> Payload {
        let input = json!({ "postId": tid.to_string(), "audience": audience });
        self.mutate("restrictPost", input, "").await
    }

    pub async fn restrict(&self, tid: i64, audience: &str) {
        self.try_restrict(tid, audience).await.accepted();
    }
}
