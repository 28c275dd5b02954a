//! What can be listened to, and which of those each change touches.

use std::time::Duration;

use crate::model::{Change, Edge, EdgeKind, ListId, LogBatch, PostId, Relation, TokenHash, UserId};
use crate::service::Services;

/// Every stream waits meanwhile.
const TRACES_TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Channel {
    List(ListId),
    /// Whose posts this user sees.
    Sources(UserId),
    /// This user's notifications and read markers.
    Inbox(UserId),
    Post(PostId),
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
        Change::PostCounted(post, _) | Change::PostEdited(post) => vec![Channel::Post(post)],
        // Asking changes nothing that anyone sees.
        Change::Edge(Edge { kind: EdgeKind::Tie(Relation::Request), .. }, _) => Vec::new(),
        Change::Edge(Edge { kind: EdgeKind::Tie(_) | EdgeKind::TopicFollow, owner, .. }, _)
        | Change::GroupEdited(owner, _) => {
            vec![Channel::Sources(owner)]
        }
        Change::Mutual(a, b, _) => vec![Channel::Sources(a), Channel::Sources(b)],
        Change::Notified(user, _) | Change::Unnotified(user, _) | Change::Marked(user, _) => {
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
    for change in batch.changes.iter().filter(|_| is_rewritten) {
        let &Change::Barred(user, _) = change else { continue };
        let traces = tokio::time::timeout(TRACES_TIMEOUT, services.database.reads.traces_of(user));
        let traces = traces.await.ok()?.ok()??;
        channels.extend(traces.lists.into_iter().map(Channel::List));
        channels.extend(traces.posts.into_iter().map(Channel::Post));
        channels.extend(traces.notified.into_iter().map(Channel::Inbox));
    }
    (!is_rewritten || !channels.is_empty()).then_some(channels)
}
