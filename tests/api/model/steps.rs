//! The random writes. Each checks the rows that it should leave, so that SQL is a sound oracle.

use rand::RngExt;

use super::{Draft, World};
use crate::support::Actor;

/// Half of all picks go to the newest posts, since those are the ones in the windows.
const RECENT_POSTS: &str = "SELECT tid FROM posts ORDER BY tid DESC LIMIT 6";
const ALL_POSTS: &str = "SELECT tid FROM posts ORDER BY tid";

impl World {
    pub async fn step(&mut self) {
        match self.rng.random_range(0..100) {
            0..30 => self.post().await,
            30..52 => self.repost().await,
            52..74 => self.delete().await,
            74..89 => self.set_follow(true).await,
            _ => self.set_follow(false).await,
        }
    }

    pub async fn any_post(&mut self) -> i64 {
        let recent = self.rng.random_bool(0.5);
        self.any_of(if recent { RECENT_POSTS } else { ALL_POSTS }).await
    }

    async fn post(&mut self) {
        let (author, draft) = (self.any_user(), Draft::random(&mut self.rng));
        let tid = author.post(&draft.text).await;
        println!("user {} posts {tid}: {}", author.uid(), draft.text);
        self.expect_stored(tid, &author, &draft, (None, None)).await;
    }

    async fn repost(&mut self) {
        let (author, draft) = (self.any_user(), Draft::random(&mut self.rng));
        let target = self.any_post().await;
        let (_, source, _) = self.stored(target).await;
        let original = source.unwrap_or(target);
        let gone = format!("posts WHERE tid IN ({target}, {original}) AND state <> 0");
        if self.app.db.count(&gone).await > 0 {
            println!("user {} cannot repost {target}", author.uid());
            author.try_repost(target, &draft.text).await.refused("NOT_FOUND");
            return;
        }
        let tid = author.repost(target, &draft.text).await;
        println!("user {} reposts {target} as {tid}: {}", author.uid(), draft.text);
        self.expect_stored(tid, &author, &draft, (Some(original), source.map(|_| target))).await;
    }

    /// The post may be deleted already.
    async fn delete(&mut self) {
        let tid = self.any_post().await;
        let (uid, ..) = self.stored(tid).await;
        println!("user {uid} deletes {tid}");
        self.users.iter().find(|user| user.uid() == uid).unwrap().delete(tid).await;
        let erased = format!("posts WHERE tid = {tid} AND state <> 0 AND content = ''");
        assert_eq!(self.app.db.count(&erased).await, 1);
    }

    /// The follow may be in that state already.
    async fn set_follow(&mut self, follows: bool) {
        let user = self.any_user();
        let uid = user.uid();
        let target =
            self.any_of(&format!("SELECT uid FROM users WHERE uid <> {uid} ORDER BY uid")).await;
        println!("user {uid} follows {target}: {follows}");
        if follows {
            user.follow(target).await;
        } else {
            user.unfollow(target).await;
        }
        let rows = format!("follows WHERE uid = {uid} AND follow_uid = {target}");
        assert_eq!(self.app.db.count(&rows).await, i64::from(follows));
    }

    /// A post's `uid`, `src_tid` and `via_tid`.
    async fn stored(&self, tid: i64) -> (i64, Option<i64>, Option<i64>) {
        let sql = format!("SELECT uid, src_tid, via_tid FROM posts WHERE tid = {tid}");
        self.app.db.rows(&sql).await[0].try_get_many_by_index().unwrap()
    }

    async fn expect_stored(
        &self,
        tid: i64,
        author: &Actor,
        draft: &Draft,
        (source, via): (Option<i64>, Option<i64>),
    ) {
        assert_eq!(self.stored(tid).await, (author.uid(), source, via));
        let titles =
            format!("SELECT title FROM topics JOIN post_topics USING (kid) WHERE tid = {tid}");
        assert_eq!(self.sorted_texts(&titles).await, sorted(&draft.titles));
        let names = format!("SELECT name FROM users JOIN mentions USING (uid) WHERE tid = {tid}");
        assert_eq!(self.sorted_texts(&names).await, sorted(&draft.names));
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
