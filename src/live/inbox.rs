//! Says when a user's notifications may have changed. The client reads their present state each
//! time, and once at the start, so there is nothing to miss or to resume from.

use async_stream::try_stream;
use futures_util::Stream;

use super::PAUSE;
use super::channel::Channel;
use super::hub::Hub;
use super::mailbox::Signal;
use crate::model::{Change, Reach, Result, UserId};
use crate::service::Caller;

pub fn inbox<'a>(
    hub: &'a Hub,
    caller: &'a Caller,
    user: UserId,
) -> impl Stream<Item = Result<()>> + 'a {
    try_stream! {
        let listener = hub.listen(vec![Channel::Inbox(user), Channel::Sources(user)]);
        loop {
            yield;
            tokio::time::sleep(PAUSE).await;
            while is_secret(caller, &listener.mailbox.next().await).await? {}
            while listener.mailbox.try_next().is_some() {}
        }
    }
}

/// What becomes of a post that the user has lost is not theirs to know.
async fn is_secret(caller: &Caller, signal: &Signal) -> Result<bool> {
    let Signal::Notice(notice) = signal else { return Ok(false) };
    let Change::Unnotified(_, Some(post)) = notice.change else { return Ok(false) };
    caller.advance();
    Ok(Box::pin(caller.post(post, Reach::Asked)).await?.is_none())
}
