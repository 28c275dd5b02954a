//! What a batch's commands leave for its end.

use std::collections::BTreeSet;

use crate::model::{
    Accused, Audience, CommentId, Entry, Event, Evidence, Holder, ListId, ModerationAction,
    Notification, NotificationId, Pair, PictureKey, Post, PostId, Removal, Timestamp, UserId,
};
use crate::store::PostLink;

/// Writes that are not to a row with a key that commands read.
#[derive(Default)]
pub struct Appended {
    pub unlinked: Vec<PostId>,
    pub links: Vec<PostLink>,
    pub removals: Vec<(ListId, Removal)>,
    pub notifications: Vec<Notification>,
    /// The notifications that have been marked read.
    pub read: Vec<NotificationId>,
    /// Whose reports are resolved.
    pub settled: Vec<Accused>,
    pub actions: Vec<ModerationAction>,
    /// With its id, and the time at which it was settled.
    pub evidence: Vec<(i64, Evidence, Option<Timestamp>)>,
}

/// What removals and edits leave to do in SQL, once for the whole batch.
#[derive(Default)]
pub struct DeferredWork {
    pub removed_comments: Vec<CommentId>,
    pub removed_posts: Vec<PostId>,
    /// Whose reposters, if they have any, are to be told.
    pub edited_posts: Vec<Post>,
    /// Posts as they were before they were narrowed, with their new audiences.
    pub narrowed_posts: Vec<(Entry, Audience)>,
    /// Posts as they were before they were removed, stopped being public, or left a topic.
    pub unlisted_posts: Vec<Post>,
    pub pictures: PictureUses,
}

#[derive(Default)]
pub struct PictureUses {
    pub held: BTreeSet<(Holder, PictureKey)>,
    /// Holders that let go of all that they held before the batch.
    pub released: Vec<Holder>,
    /// Holders that have become public, or stopped being.
    pub exposed: Vec<Holder>,
    /// The pictures whose state may have to change.
    pub touched: BTreeSet<PictureKey>,
}

#[derive(Default)]
pub struct Events {
    /// On whose behalf the running command acts.
    pub actor: Option<UserId>,
    /// With the blocks and mutes that would suppress the event.
    pub pending: Vec<(Event, Vec<Pair>)>,
}
