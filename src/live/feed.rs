//! A feed as a stream.
//!
//! What a client missed is read from the list itself and from its removals, not from the log. So
//! resuming costs the same after a minute or a month, and the same steps serve a first
//! connection, a listener that fell behind, and the start after a reset.

use async_stream::try_stream;
use futures_util::Stream;

use super::channel::Channel;
use super::hub::Hub;
use super::mailbox::{Notice, Signal};
use crate::model::{
    Change, Cursor, Direction, Mark, Position, Post, PostId, Reach, Removal, Result, Scan, Seen,
    SortKey, Span,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetReason {
    TooFarBehind,
    SourcesChanged,
    HistoryChanged,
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

impl From<Mark> for Told {
    fn from(mark: Mark) -> Self {
        Self { newest: mark.newest, position: mark.position }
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
        let (mut told, mut reset) = Box::pin(start(caller, since)).await?;
        let mut caught_up = false;
        loop {
            if let Some(reason) = reset.take() {
                told = caller.catch_up().await?.into();
                yield told.tell(Happening::Reset(reason));
            }
            let feed = caller.feed(sources, options.clone()).await?;
            let channels = feed.lists().into_iter().map(Channel::List).chain(caller.viewer().map(Channel::Sources));
            let listener = hub.listen_for(caller, channels.collect())?;
            let mark = caller.advance();

            match Box::pin(missed_removals(caller, &feed, told, mark)).await? {
                Ok(removals) => for (position, key) in removals {
                    told.position = position;
                    if let Some(removed) = removed(caller, &feed, key).await? {
                        yield told.tell(removed);
                    }
                },
                Err(reason) => {
                    reset = Some(reason);
                    continue;
                }
            }
            told.position = mark.position;
            while told.newest < mark.newest {
                let span = Span { above: told.newest, up_to: mark.newest };
                let scan = Scan::new(span, Direction::Newer, POSTS_PER_READ);
                let posts = Box::pin(caller.scan_posts(&feed, scan)).await?;
                let is_last = posts.len() < POSTS_PER_READ;
                for (key, _) in posts {
                    told.newest = key;
                    if let Some(added) = added(caller, key).await? {
                        yield told.tell(added);
                    }
                }
                if is_last {
                    told.newest = mark.newest;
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
                if feed.is_changed_by(&notice.change) {
                    break Some(ResetReason::SourcesChanged);
                }
                if let Change::PostShifted { entry, shift, .. } = notice.change
                    && feed.is_shaken_by(entry, shift)
                {
                    break Some(ResetReason::HistoryChanged);
                }
                told = Told { newest: notice.newest, position: notice.position };
                if let Some(happening) = happening(caller, &feed, &notice).await? {
                    yield told.tell(happening);
                }
            };
        }
    }
}

async fn start(caller: &Caller, since: Option<Cursor>) -> Result<(Told, Option<ResetReason>)> {
    Ok(match since {
        None => (caller.mark().into(), None),
        Some(Cursor::Sync { newest, position }) => {
            let is_ours = newest <= caller.mark().newest && caller.is_in_history(position).await?;
            (Told { newest, position }, (!is_ours).then_some(ResetReason::HistoryChanged))
        }
        // A post's cursor does not say when it was read, so assume the earliest that it could have been.
        Some(Cursor::Item(newest)) => {
            let position = Position(Position::at(newest.time).0.saturating_sub(1));
            (
                Told { newest, position },
                (newest > caller.mark().newest).then_some(ResetReason::HistoryChanged),
            )
        }
    })
}

/// The removals between `told` and `mark`, or why that gap cannot be replayed.
async fn missed_removals(
    caller: &Caller,
    feed: &Feed,
    told: Told,
    mark: Mark,
) -> Result<Result<Vec<(Position, SortKey)>, ResetReason>> {
    if told.position >= mark.position {
        return Ok(Ok(Vec::new()));
    }
    if mark.history > told.position {
        return Ok(Err(ResetReason::HistoryChanged));
    }
    if caller.sources_changed(feed).await? > told.position {
        return Ok(Err(ResetReason::SourcesChanged));
    }
    let removals = caller.removals(feed, told.position, mark.position, MAX_REMOVALS + 1).await?;
    if removals.len() > MAX_REMOVALS || caller.count_new(feed, Some(told.into())).await?.capped {
        return Ok(Err(ResetReason::TooFarBehind));
    }
    // The client never heard of a post that came and went while it was away.
    let known = removals.into_iter().filter(|&(_, key)| key <= told.newest);
    let left = |(removal, key): (Removal, _)| match removal.shift {
        None => Ok((removal.position, key)),
        Some(_) => Err(ResetReason::HistoryChanged),
    };
    Ok(known.map(left).collect())
}

async fn happening(caller: &Caller, feed: &Feed, notice: &Notice) -> Result<Option<Happening>> {
    match notice.change {
        Change::PostAdded { entry, .. } if feed.admits(&entry) => added(caller, entry.key).await,
        Change::PostRemoved { entry, .. } if feed.loses(entry, None) => {
            removed(caller, feed, entry.key).await
        }
        Change::PostNarrowed { entry, audience, .. } if feed.loses(entry, Some(audience)) => {
            removed(caller, feed, entry.key).await
        }
        _ => Ok(None),
    }
}

async fn added(caller: &Caller, key: SortKey) -> Result<Option<Happening>> {
    Ok(Box::pin(caller.post_now(PostId(key.id), Reach::Listed)).await?.map(Happening::Added))
}

async fn removed(caller: &Caller, feed: &Feed, key: SortKey) -> Result<Option<Happening>> {
    let post = Box::pin(caller.post_now(PostId(key.id), Reach::Linked)).await?;
    Ok(post.filter(|post| !feed.keeps(post)).map(Happening::Removed))
}
