//! A feed as a stream.
//!
//! What a client missed is read from the list itself and from its removals, not from the log. So
//! resuming costs the same after a minute or a month, and the same steps serve a first
//! connection, a listener that fell behind, and the start after a reset.

use async_stream::try_stream;
use futures_util::Stream;

use super::channel::Channel;
use super::hub::Hub;
use super::mailbox::{Notice, ResetReason, Signal};
use crate::model::{
    Change, Cursor, Direction, Position, Post, PostId, Reach, Result, Scan, Seen, Shift, SortKey,
    Span, Watermark,
};
use crate::service::{Caller, Feed, FeedOptions, Sources};

const MAX_REMOVALS: usize = 999;
const POSTS_PER_READ: usize = 100;

pub struct Event {
    pub cursor: Cursor,
    pub happening: Happening,
}

pub enum Happening {
    Added(Seen<Post>),
    Removed(Seen<Post>),
    CaughtUp,
    Reset(ResetReason),
}

/// How much the client has been told: the posts up to `newest`, and the removals up to `position`.
#[derive(Clone, Copy)]
struct Told {
    newest: SortKey,
    position: Position,
}

impl Told {
    fn tell(self, happening: Happening) -> Event {
        Event { cursor: self.into(), happening }
    }
}

impl From<Watermark> for Told {
    fn from(watermark: Watermark) -> Self {
        Self { newest: watermark.newest, position: watermark.position }
    }
}

impl From<Told> for Cursor {
    fn from(Told { newest, position }: Told) -> Self {
        Self::Sync { newest, position }
    }
}

pub fn feed<'a>(
    hub: &'a Hub,
    caller: &'a Caller,
    sources: Sources,
    options: FeedOptions,
    since: Option<Cursor>,
) -> impl Stream<Item = Result<Event>> + 'a {
    try_stream! {
        let subject = Subject { caller, sources, options };
        let (mut told, mut reset) = Box::pin(start(caller, since)).await?;
        let mut caught_up = false;
        loop {
            if let Some(reason) = reset.take() {
                told = caller.catch_up().await?.into();
                yield told.tell(Happening::Reset(reason));
            }
            let channels = subject.channels().await?;
            let listener = hub.listen_for(caller, channels)?;
            let watermark = caller.advance();

            match Box::pin(subject.missed_removals(told, watermark)).await? {
                Ok(removals) => for (position, key) in removals {
                    told.position = position;
                    if let Some(removed) = subject.removed(key).await? {
                        yield told.tell(removed);
                    }
                },
                Err(reason) => {
                    reset = Some(reason);
                    continue;
                }
            }
            told.position = watermark.position;
            while told.newest < watermark.newest {
                let span = Span { above: told.newest, up_to: watermark.newest };
                let posts = Box::pin(subject.missed_posts(span)).await?;
                let is_last = posts.len() < POSTS_PER_READ;
                for key in posts {
                    told.newest = key;
                    if let Some(added) = subject.added(key).await? {
                        yield told.tell(added);
                    }
                }
                if is_last {
                    told.newest = watermark.newest;
                }
            }
            if !std::mem::replace(&mut caught_up, true) {
                yield told.tell(Happening::CaughtUp);
            }

            reset = loop {
                let notice = match listener.mailbox.next().await {
                    Signal::Notice(notice) if notice.position <= told.position => continue,
                    Signal::Notice(notice) => notice,
                    Signal::Gap(reason) => break reason,
                };
                let happening = Box::pin(subject.happening(&notice)).await?;
                if let Some(Happening::Reset(reason)) = happening {
                    break Some(reason);
                }
                told = Told { newest: notice.newest, position: notice.position };
                if let Some(happening) = happening {
                    yield told.tell(happening);
                }
            };
        }
    }
}

async fn start(caller: &Caller, since: Option<Cursor>) -> Result<(Told, Option<ResetReason>)> {
    Ok(match since {
        None => (caller.watermark().into(), None),
        Some(Cursor::Sync { newest, position }) => {
            let is_ours =
                newest <= caller.watermark().newest && caller.is_in_history(position).await?;
            (Told { newest, position }, (!is_ours).then_some(ResetReason::HistoryChanged))
        }
        // A post's cursor does not say when it was read, so assume the earliest that it could have been.
        Some(Cursor::Item(newest)) => {
            let position = Position(Position::at(newest.time).0.saturating_sub(1));
            (
                Told { newest, position },
                (newest > caller.watermark().newest).then_some(ResetReason::HistoryChanged),
            )
        }
    })
}

/// Which feed a stream is of. A `Feed` holds a sight, which goes out of date, so every step makes
/// its own from the caches and none is kept while the stream waits.
struct Subject<'a> {
    caller: &'a Caller,
    sources: Sources,
    options: FeedOptions,
}

impl Subject<'_> {
    async fn present_feed(&self) -> Result<Feed> {
        self.caller.advance();
        Box::pin(self.caller.feed(self.sources, self.options.clone())).await
    }

    async fn channels(&self) -> Result<Vec<Channel>> {
        let lists = self.present_feed().await?.watched_lists().into_iter().map(Channel::List);
        Ok(lists.chain(self.caller.viewer().map(Channel::Sources)).collect())
    }

    /// The removals between `told` and `watermark`, or why that gap cannot be replayed.
    async fn missed_removals(
        &self,
        told: Told,
        watermark: Watermark,
    ) -> Result<Result<Vec<(Position, SortKey)>, ResetReason>> {
        if told.position >= watermark.position {
            return Ok(Ok(Vec::new()));
        }
        if watermark.history > told.position {
            return Ok(Err(ResetReason::HistoryChanged));
        }
        let (caller, feed) = (self.caller, &self.present_feed().await?);
        if caller.sources_changed(feed).await? > told.position {
            return Ok(Err(ResetReason::SourcesChanged));
        }
        if caller.privacy_changed(feed, told.position).await? {
            return Ok(Err(ResetReason::HistoryChanged));
        }
        let removals =
            caller.removals(feed, told.position, watermark.position, MAX_REMOVALS + 1).await?;
        if removals.len() > MAX_REMOVALS || caller.count_new(feed, Some(told.into())).await?.capped
        {
            return Ok(Err(ResetReason::TooFarBehind));
        }
        // The client never heard of a post that came and went while it was away.
        let mut left = Vec::new();
        for (removal, key) in removals.into_iter().filter(|&(_, key)| key <= told.newest) {
            if removal.shift.is_some() || caller.has_heir(feed, key).await? {
                return Ok(Err(ResetReason::HistoryChanged));
            }
            left.push((removal.position, key));
        }
        Ok(Ok(left))
    }

    /// The oldest posts in the span.
    async fn missed_posts(&self, span: Span) -> Result<Vec<SortKey>> {
        let scan = Scan::new(span, Direction::Newer, POSTS_PER_READ);
        let posts = self.caller.scan_posts(&self.present_feed().await?, scan).await?;
        Ok(posts.into_iter().map(|(key, _)| key).collect())
    }

    /// What a change means to the client.
    async fn happening(&self, notice: &Notice) -> Result<Option<Happening>> {
        let feed = self.present_feed().await?;
        let reset = |reason| Ok(Some(Happening::Reset(reason)));
        // The sight is newer than the notice, and may not be the one that the client was shown by.
        if let Change::PostRemoved { entry, .. } | Change::PostNarrowed { entry, .. } =
            notice.change
            && entry.audience.is_public()
            && self.caller.has_turned_since(entry.author(), notice.position).await?
        {
            return reset(ResetReason::HistoryChanged);
        }
        let (entry, is_lost) = match notice.change {
            ref change if feed.is_changed_by(change) => return reset(ResetReason::SourcesChanged),
            Change::PostAdded { entry, .. } if feed.admits(&entry) => {
                if feed.is_sifted() {
                    let mut post = [self.caller.post(PostId(entry.key.id), Reach::Listed).await?];
                    self.caller.sift(&feed, &mut post).await?;
                    let [Some(_)] = post else { return Ok(None) };
                }
                return self.added(entry.key).await;
            }
            Change::PostShifted { entry, shift: Shift::Reworded, .. } => {
                if !self.caller.is_shaken_by_words(&feed, entry.key, entry.audience).await? {
                    return Ok(None);
                }
                (entry, false)
            }
            Change::PostShifted { entry, shift, .. } if feed.is_shaken_by(entry, shift) => {
                (entry, false)
            }
            Change::PostRemoved { entry, .. } if feed.loses(entry, None) => {
                (entry, !self.caller.has_heir(&feed, entry.key).await?)
            }
            Change::PostNarrowed { entry, audience, .. } if feed.loses(entry, Some(audience)) => {
                (entry, !self.caller.has_heir(&feed, entry.key).await?)
            }
            _ => return Ok(None),
        };
        // The sight is newer than the entry. A viewer who has joined its audience since may never
        // have been able to see the post, and must not hear of it.
        if feed.is_restricted(&entry) {
            self.caller.catch_up().await?;
            if self.caller.sources_changed(&feed).await? > notice.position {
                return reset(ResetReason::SourcesChanged);
            }
        }
        if is_lost { self.removed(entry.key).await } else { reset(ResetReason::HistoryChanged) }
    }

    async fn added(&self, key: SortKey) -> Result<Option<Happening>> {
        let post = Box::pin(self.caller.post_now(PostId(key.id), Reach::Listed)).await?;
        Ok(post.map(Happening::Added))
    }

    async fn removed(&self, key: SortKey) -> Result<Option<Happening>> {
        let post = Box::pin(self.caller.post_now(PostId(key.id), Reach::Linked)).await?;
        let feed = self.present_feed().await?;
        Ok(post.filter(|post| !feed.keeps(post)).map(Happening::Removed))
    }
}
