//! What can be listened to, and which of those each change touches.

use std::time::Duration;

use crate::model::{
    Change, CommentId, Edge, EdgeKind, ListId, LogBatch, PostId, Relation, TokenHash, UserId,
};
use crate::service::Services;

/// Every stream waits meanwhile.
const APPEARANCES_TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Channel {
    List(ListId),
    /// Whose posts this user sees.
    Sources(UserId),
    /// This user's notifications and read markers.
    Inbox(UserId),
    Post(PostId),
    Comment(CommentId),
    Token(TokenHash),
    /// Whether this user may still act.
    Standing(UserId),
}

pub(super) fn channels(change: &Change) -> Vec<Channel> {
    match *change {
        Change::PostAdded { ref lists, .. } | Change::PostShifted { ref lists, .. } => {
            lists.iter().copied().map(Channel::List).collect()
        }
        Change::PostRemoved { entry, ref lists }
        | Change::PostNarrowed { entry, ref lists, .. } => lists
            .iter()
            .copied()
            .map(Channel::List)
            .chain([Channel::Post(PostId(entry.key.id))])
            .collect(),
        Change::PostCounted(post, ..) | Change::PostEdited(post) => vec![Channel::Post(post)],
        Change::CommentCounted(comment, ..) => vec![Channel::Comment(comment)],
        Change::Edge(Edge { kind: EdgeKind::Comment, id, .. }, _) => {
            vec![Channel::Comment(CommentId(id))]
        }
        // A request is counted even if it makes no notification.
        Change::Edge(Edge { kind: EdgeKind::Tie(Relation::Request), target, .. }, _) => {
            vec![Channel::Inbox(UserId(target))]
        }
        Change::Edge(Edge { kind: EdgeKind::Tie(Relation::Block), owner, target, .. }, _) => {
            vec![Channel::Sources(owner), Channel::Sources(UserId(target))]
        }
        Change::Edge(Edge { kind: EdgeKind::Tie(_) | EdgeKind::TopicFollow, owner, .. }, _)
        | Change::GroupEdited(owner, _)
        | Change::Filtered(owner)
        | Change::Seated((owner, _), true) => {
            vec![Channel::Sources(owner)]
        }
        Change::Mutual(a, b, _) => vec![Channel::Sources(a), Channel::Sources(b)],
        Change::Notified(user, _)
        | Change::Unnotified(user, _)
        | Change::Marked(user, _)
        | Change::Read(user, _) => {
            vec![Channel::Inbox(user)]
        }
        Change::Barred(user, _) => vec![Channel::Standing(user)],
        Change::TokenRevoked(hash) => vec![Channel::Token(hash)],
        _ => Vec::new(),
    }
}

/// The channels whose history the batch changed. None if that may be any of them.
pub(super) async fn rewritten(services: &Services, batch: &LogBatch) -> Option<Vec<Channel>> {
    if batch.changes.contains(&Change::Reset) {
        return None;
    }
    let mut channels = Vec::new();
    let is_rewritten = batch.changes.contains(&Change::HistoryChanged);
    for change in &batch.changes {
        let user = match *change {
            Change::Barred(user, _) if is_rewritten => user,
            Change::Privacy(user, _) => user,
            _ => continue,
        };
        let found =
            tokio::time::timeout(APPEARANCES_TIMEOUT, services.database.reads.appearances_of(user));
        let found = found.await.ok()?.ok()??;
        // Muted words go by the originals that a viewer can see.
        let quoted = found.lists.first().map(|_| ListId::QUOTED);
        channels.extend(found.lists.into_iter().chain(quoted).map(Channel::List));
        channels.extend(found.posts.into_iter().map(Channel::Post));
        channels.extend(found.notified.into_iter().map(Channel::Inbox));
    }
    (!is_rewritten || !channels.is_empty()).then_some(channels)
}
