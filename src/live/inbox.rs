//! Says when a user's notifications may have changed. The client reads their present state each
//! time, and once at the start, so there is nothing to miss or to resume from.

use async_stream::try_stream;
use futures_util::Stream;

use super::PAUSE;
use super::channel::Channel;
use super::hub::Hub;
use super::mailbox::Signal;
use crate::model::{Change, ListId, Reach, Result, Shift, UserId};
use crate::service::{Caller, FeedOptions, Sources};

pub fn inbox<'a>(
    hub: &'a Hub,
    caller: &'a Caller,
    user: UserId,
) -> impl Stream<Item = Result<()>> + 'a {
    try_stream! {
        let mentions = Channel::List(ListId::Mentions(user));
        let listener = hub.listen(vec![Channel::Inbox(user), Channel::Sources(user), mentions]);
        loop {
            yield;
            tokio::time::sleep(PAUSE).await;
            while !Box::pin(is_news(caller, user, &listener.mailbox.next().await)).await? {}
            while listener.mailbox.try_next().is_some() {}
        }
    }
}

async fn is_news(caller: &Caller, user: UserId, signal: &Signal) -> Result<bool> {
    let Signal::Notice(notice) = signal else { return Ok(true) };
    caller.advance();
    match notice.change {
        // What becomes of a post that the user has lost is not theirs to know.
        Change::Unnotified(_, Some(post)) => Ok(caller.post(post, Reach::Asked).await?.is_some()),
        Change::PostShifted { entry, shift: Shift::Reworded, .. } => {
            let mentions =
                caller.feed(Sources::List(ListId::Mentions(user)), FeedOptions::default()).await?;
            caller.is_shaken_by_words(&mentions, entry.key, entry.audience).await
        }
        // Their notifications tell of these.
        Change::PostAdded { .. }
        | Change::PostRemoved { .. }
        | Change::PostNarrowed { .. }
        | Change::PostShifted { .. } => Ok(false),
        _ => Ok(true),
    }
}
