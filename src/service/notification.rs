//! Notifications, read markers and badges.

use std::collections::BTreeSet;

use super::{Caller, Feed, FeedOptions, NewCount, Sources, filtered_page, scan_kept};
use crate::model::{
    Cursor, ListId, MarkedList, Notification, NotificationId, NotificationKind, Page, PageRequest,
    Result, Scan, SortKey, UserId,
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
        kinds: Option<Vec<NotificationKind>>,
        request: PageRequest,
    ) -> Result<Page<Notification>> {
        self.must_be(owner)?;
        let kinds = kinds.map(|kinds| {
            BTreeSet::from_iter(kinds.iter().map(|it| it.facets().kind)).into_iter().collect()
        });
        let feed = &self
            .feed(
                sources(owner, MarkedList::Notifications),
                FeedOptions { kinds, ..FeedOptions::default() },
            )
            .await?;
        filtered_page(request, |scan| self.scan_notifications(feed, scan)).await
    }

    /// None for one about a post that has been deleted, or that its recipient has lost since.
    pub(super) async fn scan_notifications(
        &self,
        feed: &Feed,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Option<Notification>)>> {
        let keys: Vec<SortKey> =
            self.scan(feed, scan).await?.iter().map(|entry| entry.key).collect();
        let ids: Vec<_> = keys.iter().map(|key| NotificationId(key.id)).collect();
        let notifications = self.loaders().notifications.many(&ids).await?;
        let posts: BTreeSet<_> =
            notifications.iter().flatten().filter_map(|it| it.cause.post).collect();
        let (posts, sight) =
            (self.loaders().posts.many(&Vec::from_iter(posts)).await?, self.sight().await?);
        let known: BTreeSet<_> = posts
            .iter()
            .flatten()
            .filter(|it| it.is_live() && sight.knows(it))
            .map(|it| it.id)
            .collect();
        let is_kept = |it: &Notification| it.cause.post.is_none_or(|post| known.contains(&post));
        Ok(keys.into_iter().zip(notifications.into_iter().map(|it| it.filter(is_kept))).collect())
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

    pub async fn has_read(&self, notification: &Notification) -> Result<bool> {
        let marker = self.marker(notification.recipient, MarkedList::Notifications).await?;
        Ok(notification.entry().key <= marker)
    }

    /// The same scan as the list's, so the two cannot disagree.
    pub async fn count_unread(
        &self,
        owner: UserId,
        list: MarkedList,
        marker: SortKey,
    ) -> Result<NewCount> {
        let feed = &self.marked_feed(owner, list).await?;
        if list != MarkedList::Notifications {
            return self.count_new(feed, Some(Cursor::Item(marker))).await;
        }
        let unread = scan_kept(NewCount::scan(marker), |scan| self.scan_notifications(feed, scan));
        Ok(NewCount::of(unread.await?.len()))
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
    pub(super) async fn marked_feed(&self, owner: UserId, list: MarkedList) -> Result<Feed> {
        self.must_be(owner)?;
        self.feed(
            sources(owner, list),
            FeedOptions { include_own: false, ..FeedOptions::default() },
        )
        .await
    }
}
