//! What each list holds, in plain SQL that trusts no stored counter or repeated column.

use std::collections::HashMap;

use super::{Feed, List, TestDatabase, eventually};

/// A post's place in every list: `(timeline, tid)`.
pub type PostKey = (i64, i64);

/// For `IN`: those who block the viewer, or whom the viewer blocks.
pub fn cut_off_from(viewer: i64) -> String {
    format!(
        "(SELECT b.target_uid FROM blocks b WHERE b.uid = {viewer}
            UNION SELECT b.uid FROM blocks b WHERE b.target_uid = {viewer})"
    )
}

/// For `IN`: the communities in which the user is a member, and whose membership meets a condition.
fn joined_by(uid: i64, condition: &str) -> String {
    format!(
        "(SELECT s.community_id FROM memberships s WHERE s.uid = {uid} AND s.standing = 0 AND {condition})"
    )
}

/// The condition that the account in `column` is open to `viewer`.
pub fn is_open(column: &str, viewer: Option<i64>) -> String {
    let (me, user) = (viewer.unwrap_or(0), format!("COALESCE({column}, 0)"));
    format!(
        "({user} NOT IN {} AND ({user} NOT IN (SELECT u.uid FROM users u WHERE u.is_private = 1)
            OR {user} = {me} OR {user} IN (SELECT f.follow_uid FROM follows f WHERE f.uid = {me})))",
        cut_off_from(me)
    )
}

/// The condition that `viewer` is in the audience of a row of `posts`.
pub fn in_audience(viewer: Option<i64>) -> String {
    let public = format!("audience = 0 AND {}", is_open("uid", viewer));
    let Some(me) = viewer else { return public };
    let follows = format!("uid IN (SELECT f.follow_uid FROM follows f WHERE f.uid = {me})");
    let followed = format!("uid IN (SELECT f.uid FROM follows f WHERE f.follow_uid = {me})");
    format!(
        "({public} OR uid = {me} OR audience = 1 AND {follows}
            OR audience = 2 AND {follows} AND {followed}
          OR audience = 4 AND community_id IN {} AND uid NOT IN {})",
        joined_by(me, "1 = 1"),
        cut_off_from(me)
    )
}

/// The only word that these queries know that a user may have muted.
pub const MUTED_WORD: &str = "spoiler";

/// The condition that `viewer` mutes a word in a row of `posts` or `comments`.
pub fn has_muted_word(viewer: i64) -> String {
    format!(
        "content LIKE '%{MUTED_WORD}%' AND uid <> {viewer} AND {viewer} IN (SELECT w.uid FROM muted_words w)"
    )
}

/// For `IN`: the posts that show `viewer` a word that they mute.
pub fn muted_for(viewer: i64) -> String {
    let quoted = format!(
        "(SELECT tid FROM posts WHERE {} AND {} AND uid IN (SELECT u.uid FROM users u WHERE u.status = 0)
            AND uid NOT IN (SELECT m.target_uid FROM mutes m WHERE m.uid = {viewer}))",
        has_muted_word(viewer),
        in_audience(Some(viewer)),
    );
    format!(
        "(SELECT tid FROM posts WHERE {} OR uid <> {viewer} AND (src_tid IN {quoted} OR via_tid IN {quoted}))",
        has_muted_word(viewer)
    )
}

impl TestDatabase {
    /// The whole feed as `viewer` should see it, newest first.
    pub async fn feed(&self, feed: impl Into<Feed>, viewer: Option<i64>) -> Vec<PostKey> {
        let feed = feed.into();
        let condition = match feed.list {
            List::Public => "audience = 0".into(),
            List::Home(owner) => is_open(&owner.to_string(), viewer),
            _ => "1 = 1".into(),
        };
        let muted = match (feed.list, viewer) {
            (List::Authored(_) | List::Reposts(_), _) | (_, None) => "(0)".into(),
            (_, Some(viewer)) => muted_for(viewer),
        };
        let condition = format!("{condition} AND {} AND tid NOT IN {muted}", in_audience(viewer));
        let keys = self.feed_for(feed, viewer, &condition).await;
        if feed.collapses { self.collapsed(keys, viewer).await } else { keys }
    }

    /// Goes from the oldest to the newest, noting when each original was last shown.
    async fn collapsed(&self, mut keys: Vec<PostKey>, viewer: Option<i64>) -> Vec<PostKey> {
        let rows = self
            .rows("SELECT tid, src_tid FROM posts WHERE src_tid IS NOT NULL AND content = ''")
            .await;
        let sources: HashMap<i64, i64> =
            rows.iter().map(|row| row.try_get_many_by_index::<(i64, i64)>().unwrap()).collect();
        let own =
            self.ints(&format!("SELECT tid FROM posts WHERE uid = {}", viewer.unwrap_or(0))).await;
        let mut shown = HashMap::new();
        keys.reverse();
        keys.retain(|&(time, tid)| {
            let original = sources.get(&tid).copied().unwrap_or(tid);
            let is_repeat = original != tid
                && shown.get(&original).is_some_and(|last| time - last <= 7 * 86_400_000);
            shown.extend((!is_repeat).then_some((original, time)));
            !is_repeat || own.contains(&tid)
        });
        keys.reverse();
        keys
    }

    /// Every post that some list may show to `viewer`.
    pub async fn listed(&self, viewer: Option<i64>) -> Vec<PostKey> {
        self.feed_for(List::Public.into(), viewer, &in_audience(viewer)).await
    }

    async fn feed_for(&self, feed: Feed, viewer: Option<i64>, audience: &str) -> Vec<PostKey> {
        let mut seen =
            format!("{audience} AND uid IN (SELECT u.uid FROM users u WHERE u.status = 0)");
        if let Some(viewer) = viewer {
            let muted = format!("(SELECT m.target_uid FROM mutes m WHERE m.uid = {viewer})");
            for hidden in [cut_off_from(viewer), muted] {
                seen += &format!(
                    " AND uid NOT IN {hidden} AND (src_tid IS NULL
                        OR src_tid NOT IN (SELECT s.tid FROM posts s WHERE s.uid IN {hidden}))"
                );
            }
        }
        self.feed_where(feed, viewer, &seen).await
    }

    /// What a list's stored counters cover, which no block, mute or suspension changes.
    pub async fn counted(&self, list: List) -> Vec<PostKey> {
        self.feed_where(list.into(), None, "audience = 0").await
    }

    async fn feed_where(&self, feed: Feed, viewer: Option<i64>, seen: &str) -> Vec<PostKey> {
        let (mut condition, own) = match feed.list {
            List::Public => ("1 = 1".to_owned(), None),
            List::Home(uid) => {
                // Only its owner sees what their communities bring to it, or keep out.
                let [merged, kept_out] = [1, 0].map(|it| {
                    joined_by(
                        uid,
                        &format!("s.is_in_home = {it} AND s.uid = {}", viewer.unwrap_or(0)),
                    )
                });
                (format!(
"(uid = {uid} OR COALESCE(community_id, 0) NOT IN {kept_out} AND (community_id IN {merged}
                      OR uid IN (SELECT f.follow_uid FROM follows f WHERE f.uid = {uid})
                      OR tid IN (SELECT t.tid FROM post_topics t JOIN topic_follows k ON k.kid = t.kid WHERE k.uid = {uid})))"), Some(uid))
            }
            List::Community(id) => {
                let is_let_in = format!(
                    "(c.is_private = 0 OR c.id IN {})",
                    joined_by(viewer.unwrap_or(0), "1 = 1")
                );
                (
                    format!(
                        "community_id IN (SELECT c.id FROM communities c WHERE c.id = {id} AND {is_let_in})"
                    ),
                    viewer,
                )
            }
            List::Group(id) => (
                format!("uid IN (SELECT m.uid FROM list_members m WHERE m.list_id = {id})"),
                viewer,
            ),
            List::Authored(uid) => (format!("uid = {uid}"), Some(uid)),
            List::Mentions(uid) => {
                (format!("tid IN (SELECT m.tid FROM mentions m WHERE m.uid = {uid})"), Some(uid))
            }
            List::Topic(kid) => {
                (format!("tid IN (SELECT t.tid FROM post_topics t WHERE t.kid = {kid})"), viewer)
            }
            List::Reposts(tid) => (format!("(src_tid = {tid} OR via_tid = {tid})"), None),
        };
        if !feed.include_reposts {
            condition += " AND src_tid IS NULL";
        }
        if let (false, Some(uid)) = (feed.include_own, own) {
            condition += &format!(" AND uid <> {uid}");
        }
        self.post_keys(&format!("state = 0 AND {condition} AND {seen}")).await
    }

    /// The ids in a feed, for an anonymous viewer.
    pub async fn tids(&self, feed: impl Into<Feed>) -> Vec<i64> {
        self.feed(feed, None).await.into_iter().map(|(_, tid)| tid).collect()
    }

    /// The posts that meet an SQL condition, newest first.
    pub async fn post_keys(&self, condition: &str) -> Vec<PostKey> {
        let sql = format!(
            "SELECT timeline, tid FROM posts WHERE {condition} ORDER BY timeline DESC, tid DESC"
        );
        let rows = self.rows(&sql).await;
        rows.iter().map(|row| row.try_get_many_by_index().unwrap()).collect()
    }

    pub async fn kid(&self, title: &str) -> i64 {
        self.int(&format!("SELECT kid FROM topics WHERE title = '{title}'")).await
    }

    pub async fn wait_until_erased(&self, uid: i64) {
        eventually("the account is erased", async || self.is_erased(uid).await).await;
    }

    pub async fn is_erased(&self, uid: i64) -> bool {
        self.count(&format!("users WHERE uid = {uid} AND status = 3")).await == 1
    }

    /// Expects `tidings check` to find nothing wrong.
    pub async fn assert_consistent(&self) {
        self.run(&["check"]).await.succeeds();
    }
}
