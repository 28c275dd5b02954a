//! Reactions, polls and scheduled posts, through the API.

use serde_json::{Value, json};

use super::{Actor, Payload, TestApp, number, rfc3339};

pub fn from_now(seconds: i64) -> String {
    rfc3339(jiff::Timestamp::now().as_millisecond() + seconds * 1000)
}

impl Actor {
    pub async fn try_react(&self, tid: i64, emoji: &str) -> Payload {
        self.mutate("likePost", json!({ "postId": tid, "emoji": emoji }), "").await
    }

    pub async fn react(&self, tid: i64, emoji: &str) {
        self.try_react(tid, emoji).await.accepted();
    }

    /// A post with the options tea, coffee and 豆浆, for an hour. `input` adds to that.
    pub async fn ask(&self, max_choices: i32, mut input: Value) -> i64 {
        input["content"] = "Which?".into();
        input["poll"] = json!({ "options": ["tea", "coffee", "豆浆"], "maxChoices": max_choices, "endsAt": from_now(3600) });
        number(&self.mutate("createPost", input, "post { tid }").await.accepted()["post"]["tid"])
    }

    /// The ids of the options in these places.
    pub async fn options(&self, tid: i64, places: &[usize]) -> Value {
        let post = self.fetch("post", tid, "poll { options { id } }").await;
        places.iter().map(|&place| post["poll"]["options"][place]["id"].clone()).collect()
    }

    pub async fn try_vote(&self, tid: i64, options: &Value) -> Payload {
        self.mutate("vote", json!({ "postId": tid, "optionIds": options }), "").await
    }

    pub async fn vote(&self, tid: i64, places: &[usize]) {
        self.try_vote(tid, &self.options(tid, places).await).await.accepted();
    }

    /// Each option's `voteCount`.
    pub async fn counts(&self, tid: i64) -> Value {
        let post = self.fetch("post", tid, "poll { options { voteCount } }").await;
        post["poll"]["options"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["voteCount"].clone())
            .collect()
    }

    /// For an hour ahead, unless `input` says when. Returns the submission's id.
    pub async fn schedule(&self, mut input: Value) -> Value {
        if input["publishAt"].is_null() {
            input["publishAt"] = from_now(3600).into();
        }
        let mut payload = self
            .mutate("createPost", input, "post { id } submission { id status }")
            .await
            .accepted();
        assert_eq!(
            (&payload["post"], &payload["submission"]["status"]),
            (&Value::Null, &json!("SCHEDULED"))
        );
        payload["submission"]["id"].take()
    }

    pub async fn try_withdraw(&self, id: &Value) -> Payload {
        self.mutate(
            "withdrawSubmission",
            json!({ "submissionId": id }),
            "submission { status content }",
        )
        .await
    }
}

impl TestApp {
    /// Kills the node, and brings it back when every poll's end and scheduled post's time has passed.
    pub async fn sleep_through_deadlines(&mut self) {
        self.node.process.kill();
        self.db.execute("UPDATE errands SET due_at = 1").await;
        self.db.execute("UPDATE submissions SET publish_at = 1 WHERE status = 3").await;
        self.node.revive().await;
    }
}
