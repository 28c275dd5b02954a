//! Notifications, read markers and badges.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::sync::OnceCell;

use super::{Caller, Feed, FeedOptions, NewCount, Sources, filtered_page, scan_kept};
use crate::loader::Batches;
use crate::model::{
    Cursor, ListId, MarkedList, Notification, NotificationId, NotificationKind, Page, PageRequest,
    Reach, Result, Scan, SortKey, Span, UserId,
};
use crate::writer::reader::MarkRead;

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
        filtered_page(self, request, |scan| self.scan_notifications(feed, scan)).await
    }

    /// The newest in the span. A request that asks again, as under many aliases, reads them once.
    pub(super) async fn notifications_in(
        &self,
        owner: UserId,
        span: Span,
        limit: usize,
    ) -> Result<Arc<[(SortKey, Notification)]>> {
        let feed = &self.marked_feed(owner, MarkedList::Notifications).await?;
        let key = (owner, span, limit);
        let shared = Batches::kept(|it: &(_, _)| it.0 == key, || (key, OnceCell::new()));
        let read = || async move {
            let scan = Scan { span, ..Scan::newest(limit) };
            scan_kept(self, scan, |scan| self.scan_notifications(feed, scan)).await.map(Arc::from)
        };
        shared.1.get_or_try_init(|| Box::pin(read())).await.cloned()
    }

    /// None for one about a post that has been deleted, or that its recipient has lost or mutes.
    async fn scan_notifications(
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
        let known = posts.into_iter().flatten().filter(|it| it.is_live());
        let mut known = Vec::from_iter(known.map(|it| sight.post(it, Reach::Asked)));
        let muting = self.own_muting().await?;
        self.drop_muted(muting.as_deref(), &mut known).await?;
        let known = BTreeSet::from_iter(known.iter().flatten().map(|it| it.id));
        let comments = notifications
            .iter()
            .flatten()
            .filter(|_| muting.is_some())
            .filter_map(|it| it.cause.comment);
        let comments = self.loaders().comments.many(&Vec::from_iter(comments)).await?;
        let muted = comments
            .iter()
            .flatten()
            .filter(|it| muting.as_ref().is_some_and(|muting| muting.hides_comment(it)));
        let muted = BTreeSet::from_iter(muted.map(|it| it.id));
        let is_kept = |Notification { cause, .. }: &Notification| {
            cause.post.is_none_or(|it| known.contains(&it))
                && cause.comment.is_none_or(|it| !muted.contains(&it))
        };
        Ok(keys.into_iter().zip(notifications.into_iter().map(|it| it.filter(is_kept))).collect())
    }

    /// How far the owner has read.
    pub async fn marker(&self, owner: UserId, list: MarkedList) -> Result<SortKey> {
        self.must_be(owner)?;
        let markers = self.loaders().markers.one(owner).await?;
        Ok(markers.map_or(SortKey::MIN, |markers| markers.0[list as usize]))
    }

    pub async fn has_read(&self, notification: &Notification) -> Result<bool> {
        let marker = self.marker(notification.recipient, MarkedList::Notifications).await?;
        Ok(notification.is_read || notification.entry().key <= marker)
    }

    /// The same scan as the list's, so the two cannot disagree. `narrowed` collapses the
    /// reposts of home, and leaves out of the notifications what `mentions` counts.
    pub async fn count_unread(
        &self,
        owner: UserId,
        list: MarkedList,
        marker: SortKey,
        narrowed: bool,
    ) -> Result<NewCount> {
        if list != MarkedList::Notifications {
            let mut feed = self.marked_feed(owner, list).await?;
            if narrowed {
                let options = FeedOptions { collapses: true, ..FeedOptions::default() };
                feed = self.feed(feed.sources, options).await?.by_others();
            }
            return self.count_new(&feed, Some(Cursor::Item(marker))).await;
        }
        let (Scan { mut span, limit, .. }, mut unread) = (NewCount::scan(marker), Vec::new());
        while unread.len() < limit && !span.is_empty() {
            let run = self.notifications_in(owner, span, limit).await?;
            span.up_to = run.get(limit - 1).map_or(span.above, |(last, _)| last.previous());
            unread.extend(
                run.iter().map(|it| it.1).filter(|it| !it.is_read).take(limit - unread.len()),
            );
        }
        let all = NewCount::of(unread.len());
        if !narrowed {
            return Ok(all);
        }
        // Whoever is both reposted and mentioned is notified of the repost alone.
        let is_new_post = |it: &&Notification| {
            matches!(it.kind, NotificationKind::Mention | NotificationKind::Repost)
                && it.cause.comment.is_none()
        };
        let posts = unread.iter().filter(is_new_post).filter_map(|it| it.cause.post);
        let posts = self.loaders().posts.many(&Vec::from_iter(posts)).await?;
        let feed = self.marked_feed(owner, MarkedList::Mentions).await?;
        let mentions = posts.iter().flatten().filter(|it| feed.keeps(it)).count();
        Ok(NewCount { capped: all.capped, ..NewCount::of(unread.len() - mentions) })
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
