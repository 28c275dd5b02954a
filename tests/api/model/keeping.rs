//! The random bookmarks, pins, followed topics, groups and likes of comments, and what is found through them.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::World;
use super::responses::{inbox, is_seen};
use crate::support::{Actor, numbers};

impl World {
    pub async fn keep(&mut self) {
        let (user, present) = (self.any_user(), self.rng.random_bool(0.7));
        let un = if present { "" } else { "un" };
        println!("user {} keeps: {present}", user.uid());
        match self.rng.random_range(0..10) {
            0..2 => self.set_post_edge(&user, "bookmark", present).await,
            2 => self.set_post_edge(&user, "pin", present).await,
            3..5 => {
                let kid = self.any_of("SELECT kid FROM topics ORDER BY kid").await;
                user.on_topic(&format!("{un}followTopic"), kid).await;
                let rows = format!("topic_follows WHERE uid = {} AND kid = {kid}", user.uid());
                assert_eq!(self.app.db.count(&rows).await, i64::from(present));
            }
            5..7 => self.edit_group(&user, present).await,
            _ => {
                let comments =
                    self.app.db.ints("SELECT id FROM comments ORDER BY id DESC LIMIT 4").await;
                let Some(&row) = comments.choose(&mut self.rng) else { return };
                let rows =
                    format!("comment_likes WHERE uid = {} AND comment_id = {row}", user.uid());
                let before = self.app.db.count(&rows).await;
                let outcome =
                    user.try_on_comment(&format!("{un}likeComment"), &self.comment_ids[&row]).await;
                let expected =
                    if outcome.0["userErrors"] == json!([]) { i64::from(present) } else { before };
                assert_eq!(self.app.db.count(&rows).await, expected);
                if expected != before {
                    self.expect_told_of_like(user.uid(), row, present).await;
                }
            }
        }
    }

    async fn set_post_edge(&mut self, user: &Actor, verb: &str, present: bool) {
        let tid = self.any_post().await;
        let user = if verb == "pin" {
            &self.active_author(tid).await.unwrap_or(user.clone())
        } else {
            user
        };
        let uid = user.uid();
        let rows = format!("{verb}s WHERE uid = {uid} AND tid = {tid}");
        let is_new = present && self.app.db.count(&rows).await == 0;
        let is_full =
            verb == "pin" && self.app.db.count(&format!("pins WHERE uid = {uid}")).await == 5;
        let outcome =
            user.try_on_post(&format!("{}{verb}Post", if present { "" } else { "un" }), tid).await;
        if present && !self.knows(Some(uid), tid).await || is_new && self.is_gone(tid).await {
            outcome.refused("NOT_FOUND");
        } else if is_new && is_full {
            outcome.refused("NOT_ALLOWED");
        } else {
            outcome.accepted();
            assert_eq!(self.app.db.count(&rows).await, i64::from(present));
        }
    }

    async fn active_author(&self, tid: i64) -> Option<Actor> {
        let (uid, ..) = self.stored(tid).await;
        self.active_users().into_iter().find(|user| user.uid() == uid)
    }

    async fn edit_group(&mut self, owner: &Actor, adds: bool) {
        let member = self.any_uid(None);
        let Some(&id) = self
            .app
            .db
            .ints(&format!("SELECT id FROM user_lists WHERE uid = {}", owner.uid()))
            .await
            .first()
        else {
            owner.group("friends", &[member]).await;
            return;
        };
        owner
            .try_update_group(id, json!({ (if adds { "add" } else { "remove" }): [member] }))
            .await
            .accepted();
        let rows = format!("list_members WHERE list_id = {id} AND uid = {member}");
        assert_eq!(self.app.db.count(&rows).await, i64::from(adds));
    }

    pub async fn compare_some_finds(&mut self, tid: i64) {
        let (viewer, uid) = (self.any_user(), self.any_uid(None));
        match self.rng.random_range(0..3) {
            0 => self.compare_threads(&viewer, tid).await,
            1 => self.compare_hot_posts(&viewer).await,
            _ => self.compare_person(&viewer, uid).await,
        }
    }

    async fn compare_threads(&self, viewer: &Actor, tid: i64) {
        let (db, me) = (&self.app.db, viewer.uid());
        if self.is_gone(tid).await || !self.knows(Some(me), tid).await {
            return;
        }
        let saved = db.count(&format!("bookmarks WHERE uid = {me} AND tid = {tid}")).await == 1;
        assert_eq!(
            viewer.fetch("post", tid, "viewerHasBookmarked").await["viewerHasBookmarked"],
            saved
        );
        let likes = "SELECT COUNT(*) FROM comment_likes l WHERE l.comment_id = c.id";
        let (in_tree, is_shown) =
            (self.in_tree().await, format!("state = 0 AND {}", is_seen("uid", me)));
        for (order, sort) in
            [("OLDEST", "id"), ("MOST_LIKED", &*format!("({likes}) DESC, id DESC"))]
        {
            let sql = format!(
                "SELECT id, ({likes} AND {shown}) AS likes, ({likes} AND l.uid = {me} AND {shown}) AS own,
                        (SELECT COUNT(*) FROM comments r WHERE r.parent_id = c.id AND r.id IN {in_tree}) AS replies
                 FROM comments c WHERE tid = {tid} AND parent_id IS NULL AND {} ORDER BY {sort}",
                self.is_in_their_tree(me).await,
                shown = format_args!("c.id IN (SELECT id FROM comments WHERE {is_shown})"),
            );
            let expected = Vec::from_iter(db.rows(&sql).await.iter().map(|row| {
                let (id, likes, own, replies): (i64, i64, i64, i64) = row.try_get_many_by_index().unwrap();
                json!({ "id": self.comment_ids[&id], "likeCount": likes, "viewerHasLiked": own == 1, "replyCount": replies })
            }));
            let query = format!(
                "post(id: {tid}) {{ threads(order: {order}, first: 2, after: $after) $PAGE }}"
            );
            assert_eq!(
                viewer.walk(&query, "id likeCount viewerHasLiked replyCount").await,
                expected,
                "{order} under {tid}"
            );
        }
    }

    /// The ranking may lag, so this is about who can be in it. `hot_posts.rs` has the order.
    async fn compare_hot_posts(&self, viewer: &Actor) {
        let hot = numbers(
            &viewer.walk("hotPosts(first: 2, after: $after) $PAGE", "tid").await.into(),
            "tid",
        );
        let listed = self.app.db.listed(viewer.viewer).await;
        for (place, tid) in hot.iter().enumerate() {
            assert!(listed.iter().any(|(_, it)| it == tid) && !hot[..place].contains(tid));
            assert_eq!(
                self.app
                    .db
                    .count(&format!("posts WHERE tid = {tid} AND audience = 0 AND src_tid IS NULL"))
                    .await,
                1
            );
        }
    }

    async fn compare_person(&self, viewer: &Actor, uid: i64) {
        let (db, me) = (&self.app.db, viewer.uid());
        let listed = db.listed(viewer.viewer).await;
        let mut pins =
            db.ints(&format!("SELECT tid FROM pins WHERE uid = {uid} ORDER BY id DESC")).await;
        pins.retain(|pin| listed.iter().any(|(_, tid)| tid == pin));
        assert_eq!(
            numbers(&viewer.fetch("user", uid, "pinnedPosts { tid }").await["pinnedPosts"], "tid"),
            pins
        );

        let theirs = db.ints(&format!("SELECT tid FROM posts WHERE uid = {uid} AND src_tid IS NULL AND content LIKE '%note%'")).await;
        let expected =
            Vec::from_iter(listed.iter().map(|it| it.1).filter(|tid| theirs.contains(tid)));
        let search = format!(
            r#"searchPosts(query: "note", authorId: {uid}, filter: {{ includeReposts: false }}, first: 3, after: $after) $PAGE"#
        );
        assert_eq!(numbers(&viewer.walk(&search, "tid").await.into(), "tid"), expected);

        let groups = viewer
            .walk("viewer { notificationGroups(first: 2, after: $after) $PAGE }", "count isRead")
            .await;
        let sum = |groups: &mut dyn Iterator<Item = &Value>| {
            groups.map(|it| it["count"].as_i64().unwrap()).sum::<i64>()
        };
        assert_eq!(sum(&mut groups.iter()), db.count(&inbox(me)).await);
        assert_eq!(
            sum(&mut groups.iter().filter(|it| it["isRead"] == false)),
            self.unread(me).await[2] as i64
        );
        let likes = viewer
            .walk(
                "viewer { notifications(kinds: [LIKE, REPLY], first: 2, after: $after) $PAGE }",
                "id",
            )
            .await;
        assert_eq!(
            likes.len() as i64,
            db.count(&format!("{} AND kind IN (3, 4)", inbox(me))).await
        );

        let strangers = format!(
            "SELECT uid FROM users WHERE uid <> {me} AND {} AND uid NOT IN (SELECT f.follow_uid FROM follows f WHERE f.uid = {me})",
            is_seen("uid", me)
        );
        let (strangers, suggested) =
            (db.ints(&strangers).await, viewer.query("{ suggestedUsers { uid } }").await);
        assert!(
            numbers(&suggested["suggestedUsers"], "uid").iter().all(|it| strangers.contains(it))
        );
    }
}
