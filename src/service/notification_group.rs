//! Notifications of one kind about one thing, as one item.
//!
//! They are gathered within a run: a stretch of the list that is all read or all unread. A cursor
//! carries its run, so that neither news nor `markRead` regroups what is being paged.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::paging::scan_kept;
use super::{Caller, Feed};
use crate::model::{
    Cursor, MarkedList, Notification, NotificationKind, Page, PageRequest, PostId, Result, Scan,
    SortKey, Span, UserId,
};

/// More than a badge counts.
const RUN: usize = 1000;
const RUNS_PER_PAGE: usize = 3;
const NAMED: usize = 3;

#[derive(Clone)]
pub struct NotificationGroup {
    pub latest: Notification,
    pub post: Option<PostId>,
    pub count: usize,
    /// The latest few.
    pub actors: Vec<UserId>,
    pub actor_count: usize,
}

impl Caller {
    pub async fn notification_groups(
        &self,
        owner: UserId,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Page<NotificationGroup>> {
        let feed = &self.marked_feed(owner, MarkedList::Notifications).await?;
        let marker = self.marker(owner, MarkedList::Notifications).await?;
        let (after, mut resumed) = Cursor::split_note(after, decode)?;
        let request = PageRequest::forward(first, after)?;
        let (mut found, mut notes) = (Vec::new(), Vec::new());
        let mut top = self.mark().newest_notification();
        for _ in 0..RUNS_PER_PAGE {
            let above = if top > marker { marker } else { SortKey::MIN };
            let span = resumed.take().unwrap_or(Span { above, up_to: top });
            let members = self.notifications_in(feed, span, RUN).await?;
            top = members.get(RUN - 1).map_or(span.above, |(last, _)| last.previous());
            found.extend(
                self.grouped(&members)
                    .await?
                    .into_iter()
                    .filter(|&(key, _)| key <= request.span.up_to),
            );
            notes.resize(found.len(), encode(Span { above: top, ..span }));
            if found.len() > request.size || top == SortKey::MIN {
                break;
            }
        }
        let any_behind = !self.notifications_in(feed, request.behind(), 1).await?.is_empty();
        let mut page = Page { notes, ..Page::new(&request, found, any_behind) };
        page.has_next = page.has_next
            || !self.notifications_in(feed, Span { up_to: top, ..Span::ALL }, 1).await?.is_empty();
        Ok(page)
    }

    async fn notifications_in(
        &self,
        feed: &Feed,
        span: Span,
        limit: usize,
    ) -> Result<Vec<(SortKey, Notification)>> {
        scan_kept(Scan { span, ..Scan::newest(limit) }, |scan| self.scan_notifications(feed, scan))
            .await
    }

    /// Each has the key of its latest member, and they are in that order.
    async fn grouped(
        &self,
        members: &[(SortKey, Notification)],
    ) -> Result<Vec<(SortKey, NotificationGroup)>> {
        use NotificationKind::{Comment, Follow, FollowAccepted, FollowRequest, Like, Repost};
        let reposted = self.reposted(members).await?;
        let (mut groups, mut places, mut actors) =
            (Vec::new(), HashMap::default(), HashSet::default());
        for &(key, latest @ Notification { id, kind, cause, .. }) in members {
            let post = if kind == Repost {
                cause.post.and_then(|it| reposted.get(&it).copied())
            } else {
                cause.post
            };
            // The others are each something to read.
            let alone = (!matches!(
                kind,
                Like | Repost | Comment | Follow | FollowRequest | FollowAccepted
            ))
            .then_some(id);
            let place = *places.entry((kind, post, alone)).or_insert_with(|| {
                groups.push((
                    key,
                    NotificationGroup {
                        latest,
                        post,
                        count: 0,
                        actors: Vec::new(),
                        actor_count: 0,
                    },
                ));
                groups.len() - 1
            });
            let (_, group) = &mut groups[place];
            group.count += 1;
            if cause.actor != UserId::NOBODY && actors.insert((place, cause.actor)) {
                group.actor_count += 1;
                group.actors.extend(Some(cause.actor).filter(|_| group.actor_count <= NAMED));
            }
        }
        Ok(groups)
    }

    /// For each repost among the causes, the recipient's post that it was made from.
    async fn reposted(
        &self,
        members: &[(SortKey, Notification)],
    ) -> Result<HashMap<PostId, PostId>> {
        let reposts =
            members.iter().map(|it| it.1).filter(|it| it.kind == NotificationKind::Repost);
        let (ids, recipients): (Vec<_>, Vec<_>) =
            reposts.filter_map(|it| Some((it.cause.post?, it.recipient))).unzip();
        let reposts = self.loaders().posts.many(&ids).await?.into_iter().zip(recipients);
        Ok(reposts
            .filter_map(|(repost, recipient)| {
                let repost = repost?;
                let own = if repost.source_author == Some(recipient) {
                    repost.source
                } else {
                    repost.via
                };
                Some((repost.id, own?))
            })
            .collect())
    }
}

fn encode(run: Span) -> Arc<str> {
    [run.above, run.up_to].map(|key| Cursor::Item(key).encode()).join(".").into()
}

fn decode(note: &str) -> Option<Span> {
    let (above, up_to) = note.split_once('.')?;
    Some(Span { above: Cursor::decode(above)?.key(), up_to: Cursor::decode(up_to)?.key() })
}
