//! Compares likes, comments, notifications, badges and search with SQL.

use std::collections::HashMap;

use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::World;
use crate::support::{Actor, Feed, List, has_muted_word, in_audience, is_open, muted_for, numbers};

const KINDS: [&str; 15] = [
    "MENTION",
    "REPOST",
    "COMMENT",
    "REPLY",
    "LIKE",
    "FOLLOW",
    "FOLLOW_REQUEST",
    "FOLLOW_ACCEPTED",
    "MODERATED",
    "JOIN_REQUEST",
    "INVITATION",
    "POLL_CLOSED",
    "NOT_SENT",
    "COMMENT_LIKE",
    "EDIT",
];
const WORDS: [&str; 9] = ["note", "ote", "us", "1", "上海", "天", "张三", "海天", "@ann"];

impl World {
    pub async fn compare_some_responses(&mut self, tid: i64) {
        let (viewer, user, uid) = (self.any_viewer(), self.any_user(), self.any_uid(None));
        let word = *WORDS.choose(&mut self.rng).unwrap();
        self.compare_responses_to(&viewer, tid).await;
        self.compare_inbox(&user).await;
        self.compare_liked_posts(&viewer, uid).await;
        self.compare_search(&viewer, word).await;
    }

    pub async fn compare_all_responses(&mut self) {
        for tid in self.app.db.ints("SELECT tid FROM posts ORDER BY tid").await {
            let viewer = self.any_viewer();
            self.compare_responses_to(&viewer, tid).await;
        }
        for word in WORDS {
            let viewer = self.any_viewer();
            self.compare_search(&viewer, word).await;
        }
        for user in &self.active_users() {
            self.compare_inbox(user).await;
            self.compare_liked_posts(user, user.uid()).await;
        }
    }

    async fn compare_responses_to(&self, viewer: &Actor, tid: i64) {
        let (db, me) = (&self.app.db, viewer.viewer.unwrap_or(0));
        if !self.knows(viewer.viewer, tid).await {
            return assert_eq!(viewer.fetch("post", tid, "likeCount").await, Value::Null);
        }
        let likes = format!("likes WHERE tid = {tid}");
        let comments = format!("comments WHERE tid = {tid} AND state = 0");
        let seen = format!("AND {} ORDER BY id DESC", is_seen("uid", me));
        let likers =
            db.ints(&format!("SELECT uid FROM {likes} AND {} {seen}", shows_like(tid, me))).await;
        let shown = db.ints(&format!("SELECT id FROM {comments} {seen}")).await;
        let likers: Value = likers.iter().map(|uid| json!({ "uid": uid.to_string() })).collect();
        let shown: Value = shown.iter().map(|row| json!({ "id": self.comment_ids[row] })).collect();
        let (like_count, comment_count) = (db.count(&likes).await, db.count(&comments).await);
        let has_liked = db.count(&format!("{likes} AND uid = {me}")).await == 1;

        // A tombstone shows nothing, though a suspended author's post keeps its rows.
        let expected = if self.is_gone(tid).await {
            json!({ "comments": { "nodes": [] } })
        } else {
            json!({
                "likeCount": like_count, "commentCount": comment_count, "viewerHasLiked": has_liked,
                "likers": { "nodes": likers }, "comments": { "nodes": shown },
            })
        };
        let fields = "likeCount commentCount viewerHasLiked likers { nodes { uid } }
            comments(first: 100) { nodes { id } }";
        let post = viewer.fetch("post", tid, fields).await;
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&post[field], value, "{field} of post {tid} for viewer {me}");
        }
        if db.count(&format!("posts WHERE tid = {tid} AND state = 0")).await == 0 {
            assert_eq!((like_count, comment_count), (0, 0), "rows under tombstone {tid}");
            assert_eq!((&post["likeCount"], &post["commentCount"]), (&json!(0), &json!(0)));
        }
    }

    async fn compare_liked_posts(&self, viewer: &Actor, uid: i64) {
        let (db, me) = (&self.app.db, viewer.viewer.unwrap_or(0));
        let listed = db.listed(viewer.viewer).await;
        let seen = format!("{} AND {}", is_seen("uid", me), is_open("uid", viewer.viewer));
        let sql = format!("SELECT tid FROM likes WHERE uid = {uid} AND {seen} ORDER BY id DESC");
        let mut expected = db.ints(&sql).await;
        expected.retain(|&liked| listed.iter().any(|&(_, tid)| tid == liked));
        expected.truncate(100);
        let user = viewer.fetch("user", uid, "likedPosts(first: 100) { nodes { tid } }").await;
        let found = numbers(&user["likedPosts"]["nodes"], "tid");
        assert_eq!(found, expected, "what user {uid} likes, for viewer {me}");
    }

    async fn compare_search(&self, viewer: &Actor, word: &str) {
        let rows = self.app.db.rows("SELECT tid, content FROM posts").await;
        let texts: HashMap<i64, String> =
            rows.iter().map(|row| row.try_get_many_by_index::<(i64, String)>().unwrap()).collect();
        let listed = self.app.db.listed(viewer.viewer).await;
        let tids = listed.into_iter().map(|(_, tid)| tid);
        let expected: Vec<_> = tids.filter(|tid| texts[tid].contains(word)).take(100).collect();
        let query =
            format!(r#"{{ searchPosts(query: "{word}", first: 100) {{ nodes {{ tid }} }} }}"#);
        let found = numbers(&viewer.query(&query).await["searchPosts"]["nodes"], "tid");
        assert_eq!(found, expected, "{word:?} for viewer {:?}", viewer.viewer);
    }

    async fn compare_inbox(&self, user: &Actor) {
        let uid = user.uid();
        let judged = "(SELECT a.tid FROM moderation_actions a WHERE a.id = action_id)";
        let sql = format!(
            "SELECT kind, actor_uid, COALESCE(tid, {judged}) FROM {} ORDER BY id DESC LIMIT 100",
            inbox(uid)
        );
        let mut expected = Vec::new();
        for row in self.app.db.rows(&sql).await {
            let (kind, actor, tid): (i16, i64, Option<i64>) = row.try_get_many_by_index().unwrap();
            let (kind, post) =
                (KINDS[kind as usize], tid.map(|tid| json!({ "tid": tid.to_string() })));
            let actor = (actor != 0).then(|| json!({ "uid": actor.to_string() }));
            expected.push(json!({ "kind": kind, "actor": actor, "post": post }));
        }
        let data = user
            .own("notifications(first: 100) { nodes { kind actor { uid } post { tid } } }")
            .await;
        assert_eq!(data["notifications"]["nodes"], json!(expected), "the inbox of user {uid}");
        assert_eq!(user.badges().await, self.unread(uid).await, "the badges of user {uid}");
    }

    /// What home, mentions and notifications hold above the stored markers.
    pub async fn unread(&self, uid: i64) -> [usize; 3] {
        let db = &self.app.db;
        let sql = format!(
            "SELECT home_time, home_id, mentions_time, mentions_id, notifications_id
                FROM read_markers WHERE uid = {uid}"
        );
        let (home_time, home_id, mentions_time, mentions_id, read): (i64, i64, i64, i64, i64) =
            db.rows(&sql).await[0].try_get_many_by_index().unwrap();
        let above = async |list: List, marker: (i64, i64)| {
            let feed = Feed { include_own: false, ..list.into() };
            db.feed(feed, Some(uid)).await.partition_point(|&key| key > marker)
        };
        [
            above(List::Home(uid), (home_time, home_id)).await,
            above(List::Mentions(uid), (mentions_time, mentions_id)).await,
            db.count(&format!("{} AND id > {read} AND is_read = 0", inbox(uid))).await as usize,
        ]
        .map(|count| count.min(999))
    }
}

fn hidden_by(viewer: i64) -> String {
    format!(
        "(SELECT b.target_uid FROM blocks b WHERE b.uid = {viewer}
            UNION SELECT b.uid FROM blocks b WHERE b.target_uid = {viewer}
            UNION SELECT m.target_uid FROM mutes m WHERE m.uid = {viewer})"
    )
}

/// The condition that `viewer` sees the user in `column`.
pub fn is_seen(column: &str, viewer: i64) -> String {
    let active = "(SELECT u.uid FROM users u WHERE u.status = 0)";
    format!("{column} IN {active} AND {column} NOT IN {}", hidden_by(viewer))
}

/// The condition that the liker's privacy lets `viewer` see a row of `likes`.
pub fn shows_like(tid: i64, viewer: i64) -> String {
    let author = format!("(SELECT p.uid FROM posts p WHERE p.tid = {tid})");
    format!("({} OR {viewer} = {author})", is_open("uid", Some(viewer)))
}

/// The notifications that a user sees. One that a repost caused is hidden along with that repost.
pub fn inbox(uid: i64) -> String {
    format!(
        "notifications WHERE uid = {uid} AND withdrawn_at IS NULL AND (actor_uid = 0 OR {})
            AND (kind > 1 OR comment_id IS NOT NULL
            OR tid NOT IN (SELECT r.tid FROM posts r JOIN posts s ON s.tid = r.src_tid
                WHERE s.uid IN {}))
            AND (tid IS NULL OR tid IN (SELECT tid FROM posts WHERE {}))
            AND COALESCE(tid, 0) NOT IN {}
            AND COALESCE(comment_id, 0) NOT IN (SELECT id FROM comments WHERE {})",
        is_seen("actor_uid", uid),
        hidden_by(uid),
        in_audience(Some(uid)),
        muted_for(uid),
        has_muted_word(uid),
    )
}
