//! Notifications, read markers and badges.

use super::{Caller, Feed, FeedOptions, NewCount, Sources, filtered_page};
use crate::model::{
    Cursor, ListId, MarkedList, Notification, NotificationId, Page, PageRequest, Result, SortKey,
    UserId,
};
use crate::writer::marker::MarkRead;

fn sources(user: UserId, list: MarkedList) -> Sources {
    match list {
        MarkedList::Home => Sources::Home(user),
        MarkedList::Mentions => Sources::List(ListId::Mentions(user)),
        MarkedList::Notifications => Sources::List(ListId::Notifications(user)),
    }
}

impl Caller {
    pub async fn notifications(
        &self,
        owner: UserId,
        request: PageRequest,
    ) -> Result<Page<Notification>> {
        let feed = &self.marked_feed(owner, MarkedList::Notifications).await?;
        filtered_page(request, |scan| async move {
            let keys: Vec<SortKey> =
                self.scan(feed, scan).await?.iter().map(|entry| entry.key).collect();
            let ids: Vec<_> = keys.iter().map(|key| NotificationId(key.id)).collect();
            Ok(keys.into_iter().zip(self.loaders().notifications.many(&ids).await?).collect())
        })
        .await
    }

    /// How far the owner has read.
    pub async fn marker(&self, owner: UserId, list: MarkedList) -> Result<SortKey> {
        self.must_be(owner)?;
        Ok(self
            .loaders()
            .markers
            .one(owner)
            .await?
            .map_or(SortKey::MIN, |markers| markers.0[list as usize]))
    }

    /// The same scan as the list's, so the two cannot disagree.
    pub async fn count_unread(
        &self,
        owner: UserId,
        list: MarkedList,
        marker: SortKey,
    ) -> Result<NewCount> {
        self.count_new(&self.marked_feed(owner, list).await?, Some(Cursor::Item(marker))).await
    }

    /// With no cursor, or one from the future, it marks up to now.
    pub async fn mark_read(&self, list: MarkedList, cursor: Option<Cursor>) -> Result<()> {
        let user = self.signed_in()?.user;
        let key = match cursor {
            Some(Cursor::Sync { newest, position }) if list == MarkedList::Notifications => {
                SortKey { id: position.0, ..newest }
            }
            cursor => cursor.map_or(SortKey::MAX, Cursor::key),
        };
        self.write(MarkRead { user, list, up_to: key.min(self.newest_in(sources(user, list))) })
            .await
    }

    /// One's own posts are never unread.
    async fn marked_feed(&self, owner: UserId, list: MarkedList) -> Result<Feed> {
        self.must_be(owner)?;
        self.feed(
            sources(owner, list),
            FeedOptions { include_own: false, ..FeedOptions::default() },
        )
        .await
    }
}
