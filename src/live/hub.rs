//! Hands each change to the listeners who asked for it, and costs the others nothing.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::ResetReason;
use super::mailbox::{Mailbox, Notice};
use crate::changelog::News;
use crate::model::{Change, Edge, EdgeKind, ListId, LogBatch, PostId, Relation, TokenHash, UserId};
use crate::service::Services;

const PRELOAD_TIMEOUT: std::time::Duration = std::time::Duration::from_millis(50);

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

fn channels(change: &Change) -> Vec<Channel> {
    match *change {
        Change::PostAdded { ref lists, .. } => lists.iter().copied().map(Channel::List).collect(),
        Change::PostRemoved { entry, ref lists }
        | Change::PostNarrowed { entry, ref lists, .. } => lists
            .iter()
            .copied()
            .map(Channel::List)
            .chain([Channel::Post(PostId(entry.key.id))])
            .collect(),
        Change::PostCounted(post, _) => vec![Channel::Post(post)],
        // Asking changes nothing that anyone sees.
        Change::Edge(Edge { kind: EdgeKind::Tie(Relation::Request), .. }, _) => Vec::new(),
        Change::Edge(Edge { kind: EdgeKind::Tie(_), owner, .. }, _) => {
            vec![Channel::Sources(owner)]
        }
        Change::Mutual(a, b, _) => vec![Channel::Sources(a), Channel::Sources(b)],
        Change::Notified(user, _) | Change::Unnotified(user) | Change::Marked(user, _) => {
            vec![Channel::Inbox(user)]
        }
        Change::Barred(user, _) => vec![Channel::Standing(user)],
        Change::TokenRevoked(hash) => vec![Channel::Token(hash)],
        _ => Vec::new(),
    }
}

#[derive(Default)]
pub struct Hub(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    last_listener: u64,
    mailboxes: HashMap<u64, Arc<Mailbox>>,
    channels: HashMap<Channel, HashSet<u64>>,
}

impl Hub {
    pub fn start(services: &Arc<Services>) -> Arc<Self> {
        let hub = Arc::new(Self::default());
        tokio::spawn(hub.clone().route(services.log.subscribe(), services.clone()));
        hub
    }

    /// A change is routed after the mark has passed it. So whoever listens first and takes a mark
    /// second hears of everything beyond that mark.
    pub(super) fn listen(&self, channels: Vec<Channel>) -> Listener<'_> {
        let mut routes = self.0.lock();
        routes.last_listener += 1;
        let (id, mailbox) = (routes.last_listener, Arc::<Mailbox>::default());
        routes.mailboxes.insert(id, mailbox.clone());
        for &channel in &channels {
            routes.channels.entry(channel).or_default().insert(id);
        }
        Listener { hub: self, id, channels: channels.into(), mailbox }
    }

    async fn route(self: Arc<Self>, mut news: Receiver<News>, services: Arc<Services>) {
        loop {
            match news.recv().await {
                Ok(News::Batch(batch)) => {
                    // Or ten thousand listeners would each wait for the same cache miss.
                    let wanted = self.wanted_posts(&batch);
                    tokio::time::timeout(PRELOAD_TIMEOUT, services.loaders.posts.many(&wanted))
                        .await
                        .ok();
                    self.deliver(&batch);
                }
                Ok(News::Pruned) => self.interrupt(Some(ResetReason::TooFarBehind)),
                Ok(News::Rewound) => self.interrupt(Some(ResetReason::HistoryChanged)),
                Err(RecvError::Lagged(_)) => self.interrupt(None),
                Err(RecvError::Closed) => return,
            }
        }
    }

    fn wanted_posts(&self, batch: &LogBatch) -> Vec<PostId> {
        let routes = self.0.lock();
        let is_heard = |lists: &[ListId]| {
            lists.iter().any(|&list| routes.channels.contains_key(&Channel::List(list)))
        };
        let wanted = batch.changes.iter().filter_map(|change| match change {
            Change::PostAdded { entry, lists }
            | Change::PostRemoved { entry, lists }
            | Change::PostNarrowed { entry, lists, .. }
                if is_heard(lists) =>
            {
                Some(PostId(entry.key.id))
            }
            _ => None,
        });
        wanted.collect()
    }

    fn deliver(&self, batch: &LogBatch) {
        if batch.changes.iter().any(Change::rewrites_history) {
            return self.interrupt(None);
        }
        let routes = self.0.lock();
        for (position, newest, change) in batch.events() {
            let mut notice = None;
            for listener in
                channels(change).iter().filter_map(|channel| routes.channels.get(channel)).flatten()
            {
                let notice = notice.get_or_insert_with(|| {
                    Arc::new(Notice { position, newest, change: change.clone() })
                });
                routes.mailboxes[listener].deliver(notice);
            }
        }
    }

    fn interrupt(&self, reason: Option<ResetReason>) {
        self.0.lock().mailboxes.values().for_each(|mailbox| mailbox.interrupt(reason));
    }
}

pub(super) struct Listener<'a> {
    hub: &'a Hub,
    id: u64,
    channels: Box<[Channel]>,
    pub mailbox: Arc<Mailbox>,
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        let mut routes = self.hub.0.lock();
        routes.mailboxes.remove(&self.id);
        for channel in &self.channels {
            if let Some(listeners) = routes.channels.get_mut(channel) {
                listeners.remove(&self.id);
                if listeners.is_empty() {
                    routes.channels.remove(channel);
                }
            }
        }
    }
}
