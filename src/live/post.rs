//! The posts on a client's screen, as a stream.

use std::collections::BTreeSet;

use async_stream::try_stream;
use futures_util::Stream;

use super::PAUSE;
use super::channel::Channel;
use super::hub::Hub;
use super::mailbox::Signal;
use crate::model::{Change, Post, PostId, Reach, Result, Seen};
use crate::service::Caller;

pub fn posts<'a>(
    hub: &'a Hub,
    caller: &'a Caller,
    ids: BTreeSet<PostId>,
    resumes: bool,
) -> impl Stream<Item = Result<Seen<Post>>> + 'a {
    try_stream! {
        let channels = ids.iter().copied().map(Channel::Post);
        let listener = hub.listen_for(caller, channels.chain(caller.viewer().map(Channel::Sources)).collect())?;
        caller.advance();
        let mut known = known_among(caller, &ids).await?;
        // Whatever the cursor: sending only after a write would tell of hidden ones.
        let mut changed = if resumes { known.clone() } else { BTreeSet::new() };
        for &lost in ids.difference(&known).filter(|_| resumes) {
            yield Seen::<Post>::out_of_reach(lost);
        }
        loop {
            let mut has_sent = false;
            for id in std::mem::take(&mut changed) {
                if let Some(post) = Box::pin(news_of(caller, id, &mut known)).await? {
                    has_sent = true;
                    yield post;
                }
            }
            if has_sent {
                tokio::time::sleep(PAUSE).await;
            }
            let (first, mut ties_changed) = (listener.mailbox.next().await, false);
            for signal in std::iter::successors(Some(first), |_| listener.mailbox.try_next()) {
                match signal {
                    Signal::Gap(_) => changed.clone_from(&ids),
                    Signal::Notice(notice) => match notice.change {
                        Change::PostCounted(id, ..) | Change::PostEdited(id) => changed.extend([id]),
                        Change::PostRemoved { entry, .. } | Change::PostNarrowed { entry, .. } => {
                            changed.extend([PostId(entry.key.id)]);
                        }
                        _ => ties_changed = true,
                    },
                }
            }
            caller.advance();
            if ties_changed {
                changed.extend(known.symmetric_difference(&known_among(caller, &ids).await?));
            }
            // In one statement, rather than one for each.
            known_among(caller, &changed).await?;
        }
    }
}

async fn known_among(caller: &Caller, ids: &BTreeSet<PostId>) -> Result<BTreeSet<PostId>> {
    let ids = Vec::from_iter(ids.iter().copied());
    let posts = Box::pin(caller.posts(&ids, Reach::Asked)).await?;
    Ok(posts.iter().flatten().map(|post| post.id).collect())
}

async fn news_of(
    caller: &Caller,
    id: PostId,
    known: &mut BTreeSet<PostId>,
) -> Result<Option<Seen<Post>>> {
    match caller.post_now(id, Reach::Asked).await? {
        Some(post) => {
            known.insert(id);
            Ok(Some(post))
        }
        None if known.remove(&id) => caller.post(id, Reach::Linked).await,
        None => Ok(None),
    }
}
