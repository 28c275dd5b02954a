//! The random reactions and votes, and their tallies against SQL.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::World;
use super::responses::{is_seen, shows_like};
use crate::support::numbers;

const EMOJI: [&str; 3] = ["👍", "😂", "😡"];
const POLLS: &str = "SELECT tid FROM posts WHERE poll <> '' ORDER BY tid";

impl World {
    pub async fn react_and_vote(&mut self, tid: i64) {
        let (user, emoji) = (self.any_user(), *EMOJI.choose(&mut self.rng).unwrap());
        if self.is_shown(user.viewer, tid).await && self.rng.random_bool(0.4) {
            println!("user {} reacts to {tid} with {emoji}", user.uid());
            user.react(tid, emoji).await;
        }
        self.compare_tallies(tid).await;
        let polls = self.app.db.ints(POLLS).await;
        let Some(&poll) = polls.choose(&mut self.rng).filter(|_| self.rng.random_bool(0.95)) else {
            user.ask(2, json!({})).await;
            return;
        };
        let has_voted =
            self.app.db.count(&format!("votes WHERE tid = {poll} AND uid = {}", user.uid())).await
                > 0;
        if self.is_shown(user.viewer, poll).await && !has_voted {
            println!("user {} votes in {poll}", user.uid());
            user.vote(poll, &[0, 1].map(|_| self.rng.random_range(0..3))).await;
        }
        self.compare_tallies(poll).await;
    }

    pub async fn compare_all_tallies(&mut self) {
        for tid in self.app.db.ints("SELECT tid FROM posts WHERE tallies <> '' ORDER BY tid").await
        {
            self.compare_tallies(tid).await;
        }
    }

    async fn is_shown(&self, viewer: Option<i64>, tid: i64) -> bool {
        self.knows(viewer, tid).await && !self.is_gone(tid).await
    }

    async fn compare_tallies(&mut self, tid: i64) {
        let (viewer, emoji) = (self.any_viewer(), *EMOJI.choose(&mut self.rng).unwrap());
        if !self.is_shown(viewer.viewer, tid).await {
            return;
        }
        let (db, me) = (&self.app.db, viewer.viewer.unwrap_or(0));
        let fields = format!(
            r#"viewerReaction reactions {{ emoji count }} likers(emoji: "{emoji}") {{ nodes {{ uid }} }} poll {{ voterCount }}"#
        );
        let post = viewer.fetch("post", tid, &fields).await;
        // Some collations take all emoji for one.
        let known = db.rows("SELECT emoji FROM emoji ORDER BY mark").await;
        let mark = known.iter().position(|row| row.try_get_by_index::<String>(0).unwrap() == emoji);
        let likes = format!("likes WHERE tid = {tid} AND mark = {}", mark.unwrap_or(99));
        let given = post["reactions"].as_array().unwrap().iter().find(|it| it["emoji"] == emoji);
        assert_eq!(
            given.map_or(0, |it| it["count"].as_i64().unwrap()),
            db.count(&likes).await,
            "{emoji} on {tid}"
        );
        assert_eq!(
            post["viewerReaction"] == emoji,
            db.count(&format!("{likes} AND uid = {me}")).await == 1
        );
        let shown = format!(
            "SELECT uid FROM {likes} AND {} AND {} ORDER BY id DESC",
            shows_like(tid, me),
            is_seen("uid", me)
        );
        assert_eq!(
            numbers(&post["likers"]["nodes"], "uid"),
            db.ints(&shown).await,
            "{emoji} on {tid} for {me}"
        );
        if post["poll"].is_null() {
            return;
        }
        let votes = format!("votes WHERE tid = {tid}");
        let is_open = self.stored(tid).await.0 == me
            || db.count(&format!("{votes} AND uid = {me}")).await == 1;
        let mut counts = Vec::new();
        for bit in [1, 2, 4] {
            counts.push(
                is_open.then_some(db.count(&format!("{votes} AND (mark & {bit}) > 0")).await),
            );
        }
        assert_eq!(post["poll"]["voterCount"], db.count(&votes).await);
        assert_eq!(viewer.counts(tid).await, Value::from(counts), "poll {tid} for {me}");
    }
}
