//! The random writes. Each checks the rows that it should leave, so that SQL is a sound oracle.

use rand::RngExt;
use serde_json::json;

use super::{Draft, World};
use crate::support::{Actor, eventually};

/// Half of all picks go to the newest posts, since those are the ones in the windows.
const RECENT_POSTS: &str = "SELECT tid FROM posts ORDER BY tid DESC LIMIT 6";
const ALL_POSTS: &str = "SELECT tid FROM posts ORDER BY tid";

impl World {
    pub async fn step(&mut self) {
        match self.rng.random_range(0..138) {
            0..24 => self.post().await,
            24..44 => self.repost().await,
            44..57 => self.delete().await,
            57..69 => self.set_follow(true).await,
            69..75 => self.set_follow(false).await,
            75..83 => self.toggle_hiding("block").await,
            83..91 => self.toggle_hiding("mute").await,
            91..97 => self.toggle_suspension().await,
            97..106 => self.restrict().await,
            106..109 => self.remove_follower().await,
            109..127 => self.edit().await,
            127..135 => self.toggle_privacy().await,
            _ => self.remove_post().await,
        }
    }

    pub async fn any_post(&mut self) -> i64 {
        let recent = self.rng.random_bool(0.5);
        self.any_of(if recent { RECENT_POSTS } else { ALL_POSTS }).await
    }

    pub async fn post(&mut self) {
        let (author, draft) = (self.any_user(), Draft::random(&mut self.rng));
        let tid = author.post_for(self.any_audience(), &draft.text).await;
        println!("user {} posts {tid}: {}", author.uid(), draft.text);
        self.expect_stored(tid, &author, &draft, (None, None)).await;
    }

    async fn repost(&mut self) {
        let (draft, target) = (Draft::random(&mut self.rng), self.any_post().await);
        self.repost_as(draft, target).await;
    }

    pub async fn repost_as(&mut self, draft: Draft, target: i64) {
        let author = self.any_user();
        let (_, source, _) = self.stored(target).await;
        let original = source.unwrap_or(target);
        if let Some(code) = self.obstacle_to_repost(author.uid(), target, original).await {
            println!("user {} cannot repost {target}", author.uid());
            author.try_repost(target, &draft.text).await.refused(code);
            return;
        }
        let tid = author.repost_for(self.any_audience(), target, &draft.text).await;
        println!("user {} reposts {target} as {tid}: {}", author.uid(), draft.text);
        self.expect_stored(tid, &author, &draft, (Some(original), source.map(|_| target))).await;
    }

    async fn edit(&mut self) {
        let (tid, mut draft) = (self.any_post().await, Draft::random(&mut self.rng));
        let (uid, source, via) = self.stored(tid).await;
        let Some(author) = self.active_users().into_iter().find(|user| user.uid() == uid) else {
            return;
        };
        println!("user {uid} edits {tid}: {}", draft.text);
        // A name in the text with no row is one that a block silenced.
        let silenced = format!(
            "SELECT u.name, p.content FROM users u, posts p WHERE p.tid = {tid} AND u.status < 2
                AND u.uid NOT IN (SELECT m.uid FROM mentions m WHERE m.tid = {tid})"
        );
        for row in self.app.db.rows(&silenced).await {
            let (name, content): (String, String) = row.try_get_many_by_index().unwrap();
            draft.names.retain(|&it| it != name || !content.contains(&format!("@{name}")));
        }
        let outcome = author.try_edit(tid, json!({ "content": draft.text })).await;
        if self.is_gone(tid).await {
            outcome.refused("NOT_FOUND");
            return;
        }
        let has_votes = self.app.db.count(&format!("votes WHERE tid = {tid}")).await > 0;
        if has_votes || self.is_shut_out(uid, tid).await {
            outcome.refused("NOT_ALLOWED");
            return;
        }
        outcome.accepted();
        eventually("reposters are told", async || {
            self.app.db.count("errands WHERE kind = 1").await == 0
        })
        .await;
        // SQL can show the last step before the node has applied it; a later write cannot.
        author.mark_read("MENTIONS", None).await;
        self.expect_stored(tid, &author, &draft, (source, via)).await;
        let listed = format!("SELECT m.uid FROM mentions m WHERE m.tid = {tid}");
        let told = format!(
            "notifications WHERE kind = 0 AND tid = {tid} AND comment_id IS NULL AND withdrawn_at IS NULL"
        );
        assert_eq!(self.app.db.count(&format!("{told} AND uid NOT IN ({listed})")).await, 0);
    }

    async fn obstacle_to_repost(
        &self,
        uid: i64,
        target: i64,
        original: i64,
    ) -> Option<&'static str> {
        if self.is_gone(target).await || !self.knows(Some(uid), target).await {
            return Some("NOT_FOUND");
        }
        if self.is_gone(original).await || !self.knows(Some(uid), original).await {
            return Some("NOT_FOUND");
        }
        (!self.is_public(target).await || !self.is_public(original).await).then_some("NOT_ALLOWED")
    }

    pub async fn is_gone(&self, tid: i64) -> bool {
        let shown =
            format!("posts JOIN users USING (uid) WHERE tid = {tid} AND state = 0 AND status = 0");
        self.app.db.count(&shown).await == 0
    }

    /// The post may be deleted already.
    async fn delete(&mut self) {
        let tid = self.any_post().await;
        let (uid, ..) = self.stored(tid).await;
        let Some(author) = self.active_users().into_iter().find(|user| user.uid() == uid) else {
            return;
        };
        println!("user {uid} deletes {tid}");
        author.delete(tid).await;
        let erased = format!("posts WHERE tid = {tid} AND state <> 0 AND content = ''");
        assert_eq!(self.app.db.count(&erased).await, 1);
    }

    /// The follow may be in that state already.
    pub async fn set_follow(&mut self, follows: bool) {
        let user = self.any_user();
        let uid = user.uid();
        let target = self.any_uid(Some(uid));
        let rows = format!("follows WHERE uid = {uid} AND follow_uid = {target}");
        let is_new = self.app.db.count(&rows).await == 0;
        let blocked = self.has_block(uid, target).await || is_new && self.suspended == Some(target);
        println!("user {uid} follows {target}: {follows}");
        if follows && blocked {
            user.try_follow(target).await.refused("NOT_ALLOWED");
        } else if follows {
            user.follow(target).await;
            if self.app.db.count("follow_requests").await > 0 {
                self.user(target).on_user("acceptFollowRequest", uid).await;
            }
        } else {
            user.unfollow(target).await;
        }
        assert_eq!(self.app.db.count(&rows).await, i64::from(follows && !blocked));
    }

    /// A post's `uid`, `src_tid` and `via_tid`.
    pub async fn stored(&self, tid: i64) -> (i64, Option<i64>, Option<i64>) {
        let sql = format!("SELECT uid, src_tid, via_tid FROM posts WHERE tid = {tid}");
        self.app.db.rows(&sql).await[0].try_get_many_by_index().unwrap()
    }

    pub async fn expect_stored(
        &self,
        tid: i64,
        author: &Actor,
        draft: &Draft,
        (source, via): (Option<i64>, Option<i64>),
    ) {
        assert_eq!(self.stored(tid).await, (author.uid(), source, via));
        let titles =
            format!("SELECT title FROM topics JOIN post_topics USING (kid) WHERE tid = {tid}");
        let is_for_all =
            self.app.db.count(&format!("posts WHERE tid = {tid} AND audience = 0")).await == 1;
        let joined = if is_for_all { &draft.titles[..] } else { &[] };
        assert_eq!(self.sorted_texts(&titles).await, sorted(joined));
        let names = format!("SELECT name FROM users JOIN mentions USING (uid) WHERE tid = {tid}");
        let mut known = draft.names.clone();
        let blocked = format!(
            "SELECT name FROM users u JOIN blocks b ON b.target_uid = u.uid WHERE b.uid = {}",
            author.uid()
        );
        let blocked = self.sorted_texts(&blocked).await;
        known.retain(|&name| {
            Some(name) != self.deleted_name && !blocked.iter().any(|it| it == name)
        });
        assert_eq!(self.sorted_texts(&names).await, sorted(&known));
    }

    async fn sorted_texts(&self, sql: &str) -> Vec<String> {
        let rows = self.app.db.rows(sql).await;
        sorted(&rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect::<Vec<String>>())
    }
}

fn sorted(texts: &[impl ToString]) -> Vec<String> {
    let mut texts: Vec<_> = texts.iter().map(ToString::to_string).collect();
    texts.sort();
    texts
}
