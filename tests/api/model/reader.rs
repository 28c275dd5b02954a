//! The random muted words, reposts with no text, preferences and groups read, and "for you" against SQL.

use rand::RngExt;
use serde_json::json;

use super::responses::{inbox, is_seen};
use super::{Draft, World};
use crate::support::{Actor, List, MUTED_WORD, in_audience, muted_for, numbers};

/// Few enough that their reposts meet.
const RELAYED: &str = "SELECT tid FROM posts WHERE src_tid IS NULL AND audience = 0 AND state = 0 ORDER BY tid DESC LIMIT 3";

impl World {
    pub async fn choose_and_relay(&mut self) {
        let user = self.any_user();
        match self.rng.random_range(0..20) {
            0..2 => user.mute(MUTED_WORD).await,
            2 => user.unmute(MUTED_WORD).await,
            3 => {
                user.prefer(
                    "COMMENT_LIKE",
                    ["EVERYONE", "FOLLOWED", "NOBODY"][self.rng.random_range(0..3_usize)],
                )
                .await
            }
            4..6 => self.read_a_group(&user).await,
            6..9 => self.compare_for_you(&user).await,
            9..16 => {
                let target = self.any_of(RELAYED).await;
                self.repost_as(
                    Draft { text: String::new(), titles: Vec::new(), names: Vec::new() },
                    target,
                )
                .await;
                self.compare_reposters(&user, target).await;
            }
            _ => {}
        }
    }

    pub async fn expect_told_of_like(&self, uid: i64, comment: i64, present: bool) {
        let from = "((notify_from >> 26) & 3)";
        let wants = format!(
            "users WHERE uid <> {uid} AND uid IN (SELECT c.uid FROM comments c WHERE c.id = {comment})
                AND ({from} = 0 OR {from} = 1 AND uid IN (SELECT f.uid FROM follows f WHERE f.follow_uid = {uid}))"
        );
        let told = format!(
            "notifications WHERE kind = 13 AND actor_uid = {uid} AND comment_id = {comment} AND withdrawn_at IS NULL"
        );
        let expected = if present { self.app.db.count(&wants).await } else { 0 };
        assert_eq!(
            self.app.db.count(&told).await,
            expected,
            "a like of comment {comment} by {uid}"
        );
    }

    async fn read_a_group(&self, user: &Actor) {
        let (uid, before) = (user.uid(), self.unread(user.uid()).await[2]);
        let viewer = user.own("notificationGroups(first: 1) { nodes { id unreadCount } }").await;
        let Some(group) = viewer["notificationGroups"]["nodes"].get(0) else {
            return assert_eq!(self.app.db.count(&inbox(uid)).await, 0);
        };
        println!("user {uid} reads {group}");
        user.mutate("markGroupRead", json!({ "groupId": group["id"] }), "").await.accepted();
        assert_eq!(before - self.unread(uid).await[2], group["unreadCount"]);
    }

    async fn compare_reposters(&self, viewer: &Actor, tid: i64) {
        let me = viewer.uid();
        if !self.app.db.listed(viewer.viewer).await.iter().any(|it| it.1 == tid) {
            return;
        }
        let sql = format!(
            "SELECT uid FROM posts WHERE src_tid = {tid} AND state = 0 AND {} AND {}
                AND uid IN (SELECT f.follow_uid FROM follows f WHERE f.uid = {me})
                GROUP BY uid ORDER BY MAX(timeline) DESC, MAX(tid) DESC",
            in_audience(Some(me)),
            is_seen("uid", me)
        );
        let post = viewer.fetch("post", tid, "followedReposters(first: 10) { uid }").await;
        assert_eq!(
            numbers(&post["followedReposters"], "uid"),
            self.app.db.ints(&sql).await,
            "{tid} for {me}"
        );
    }

    /// This is about what it holds. `for_you.rs` has the order.
    async fn compare_for_you(&self, viewer: &Actor) {
        let (db, me) = (&self.app.db, viewer.uid());
        let found = viewer.walk("viewer { forYou(first: 7, after: $after) $PAGE }", "tid").await;
        let (found, mut originals) = (numbers(&found.into(), "tid"), Vec::new());
        let (listed, muted) = (
            db.listed(viewer.viewer).await,
            db.ints(&format!("SELECT tid FROM posts WHERE tid IN {}", muted_for(me))).await,
        );
        for tid in found {
            let (author, source, _) = self.stored(tid).await;
            assert!(
                author != me && listed.iter().any(|it| it.1 == tid) && !muted.contains(&tid),
                "{tid} for {me}"
            );
            assert!(!originals.contains(&source.unwrap_or(tid)), "{tid} comes twice for {me}");
            originals.push(source.unwrap_or(tid));
        }
        // The imported ones are too old.
        let own = db
            .ints(&format!(
                "SELECT tid FROM posts WHERE tid > 20 AND uid <> {me} AND src_tid IS NULL"
            ))
            .await;
        for (_, tid) in db.feed(List::Home(me), viewer.viewer).await {
            assert!(!own.contains(&tid) || originals.contains(&tid), "{tid} is missing for {me}");
        }
    }
}
