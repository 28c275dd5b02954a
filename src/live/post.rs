//! The posts on a client's screen, as a stream.

use std::collections::BTreeSet;

use async_stream::try_stream;
use futures_util::Stream;

use super::PAUSE;
use super::hub::{Channel, Hub};
use super::mailbox::Signal;
use crate::model::{Change, Cursor, Post, PostId, Reach, Result, Seen};
use crate::service::Caller;

pub fn posts<'a>(
    hub: &'a Hub,
    caller: &'a Caller,
    ids: BTreeSet<PostId>,
    since: Option<Cursor>,
) -> impl Stream<Item = Result<Seen<Post>>> + 'a {
    try_stream! {
        let listener = hub.listen(ids.iter().copied().map(Channel::Post).collect());
        let now = Cursor::from(caller.advance());
        let mut changed = if since.is_some_and(|since| since != now) { ids.clone() } else { BTreeSet::new() };
        loop {
            if !changed.is_empty() {
                caller.advance();
                for post in Box::pin(caller.posts(&Vec::from_iter(std::mem::take(&mut changed)), Reach::Asked)).await?.into_iter().flatten() {
                    yield post;
                }
                tokio::time::sleep(PAUSE).await;
            }
            let first = listener.mailbox.next().await;
            for signal in std::iter::successors(Some(first), |_| listener.mailbox.try_next()) {
                match signal {
                    Signal::Gap(_) => changed.clone_from(&ids),
                    Signal::Notice(notice) => changed.extend(match notice.change {
                        Change::PostCounted(id, _) => Some(id),
                        Change::PostRemoved { entry, .. } => Some(PostId(entry.key.id)),
                        _ => None,
                    }),
                }
            }
        }
    }
}
