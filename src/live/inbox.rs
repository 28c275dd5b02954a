//! Says when a user's notifications may have changed. The client reads their present state each
//! time, and once at the start, so there is nothing to miss or to resume from.

use async_stream::stream;
use futures_util::Stream;

use super::PAUSE;
use super::channel::Channel;
use super::hub::Hub;
use crate::model::UserId;

pub fn inbox(hub: &Hub, user: UserId) -> impl Stream<Item = ()> + '_ {
    stream! {
        let listener = hub.listen(vec![Channel::Inbox(user), Channel::Sources(user)]);
        loop {
            yield;
            tokio::time::sleep(PAUSE).await;
            listener.mailbox.next().await;
            while listener.mailbox.try_next().is_some() {}
        }
    }
}
