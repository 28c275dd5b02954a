//! Notifications of one kind about one thing, as one item.
//!
//! They are gathered within a run: a stretch of the list that is all read or all unread. A cursor
//! carries its run, so that neither news nor `markRead` regroups what is being paged. It also names
//! the groups of that run that have been given, since a group moves when a member comes or goes.

use crate::writer::reader::MarkTheseRead;
use foldhash::{HashMap, HashSet};

use super::Caller;
use crate::model::{
    CommentId, Cursor, Given, MarkedList, Notification, NotificationId, NotificationKind, Page,
    PageRequest, PostId, Result, SortKey, Span, UserId,
};

/// More than a badge counts.
const RUN: usize = 1000;
const RUNS_PER_PAGE: usize = 3;
const NAMED: usize = 3;

#[derive(Clone)]
pub struct NotificationGroup {
    pub latest: Notification,
    pub post: Option<PostId>,
    /// Latest first.
    pub members: Vec<Notification>,
    /// The latest few.
    pub actors: Vec<UserId>,
    pub actor_count: usize,
    /// The latest few.
    pub comments: Vec<CommentId>,
}

impl NotificationGroup {
    /// What tells it from the others in its run. None if it stands alone, and so never moves.
    fn name(&self) -> Option<String> {
        let (kind, community) = (self.latest.kind, self.latest.cause.community);
        let comment = liked_comment(&self.latest).map(i64::from);
        let post = comment.or(self.post.map(i64::from)).or(community.map(i64::from)).unwrap_or(0);
        (!stands_alone(kind)).then(|| format!("{:x}{post:x}", kind as i16))
    }
}

fn liked_comment(notification: &Notification) -> Option<CommentId> {
    notification.cause.comment.filter(|_| notification.kind == NotificationKind::CommentLike)
}

/// Each of these is something to read.
fn stands_alone(kind: NotificationKind) -> bool {
    matches!(
        kind,
        NotificationKind::Mention
            | NotificationKind::Reply
            | NotificationKind::Moderated
            | NotificationKind::Invitation
            | NotificationKind::NotSent
    )
}

impl Caller {
    pub async fn notification_groups(
        &self,
        owner: UserId,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Page<NotificationGroup>> {
        let marker = self.marker(owner, MarkedList::Notifications).await?;
        let (after, mut resumed) = Cursor::split_note(after, decode)?;
        let request = PageRequest::forward(first, after)?;
        let (mut found, mut notes) = (Vec::new(), Vec::new());
        let mut top = self.watermark().newest_notification();
        for _ in 0..RUNS_PER_PAGE {
            let above = if top > marker { marker } else { SortKey::MIN };
            let (span, mut given) =
                resumed.take().unwrap_or((Span { above, up_to: top }, Given::default()));
            let members = self.notifications_in(owner, span, RUN).await?;
            top = members.get(RUN - 1).map_or(span.above, |(last, _)| last.previous());
            let run = encode(Span { above: top, ..span });
            for (key, group) in self.grouped(&members).await? {
                match group.name() {
                    _ if found.len() > request.size => break,
                    Some(name) if !given.has(&name) => given.add(name),
                    None if key <= request.span.up_to => {}
                    _ => continue,
                }
                // One that has risen past the cursor must not take the cursor back up.
                found.push((key.min(request.span.up_to.next()), group));
                notes.push(given.note_after(&run));
            }
            if found.len() > request.size || top == SortKey::MIN {
                break;
            }
        }
        let any_behind = !self.notifications_in(owner, request.behind(), 1).await?.is_empty();
        let mut page = Page { notes, ..Page::new(&request, found, any_behind) };
        page.has_next = page.has_next
            || !self.notifications_in(owner, Span { up_to: top, ..Span::ALL }, 1).await?.is_empty();
        Ok(page)
    }

    /// The group as it was when this notification was its latest, so that what has come since stays unread.
    pub async fn mark_group_read(&self, latest: NotificationId) -> Result<()> {
        let user = self.signed_in()?.user;
        let own = self.loaders().notifications.one(latest).await?.filter(|it| it.recipient == user);
        // One that is gone is no error, or its recipient would learn when a post that they have lost is deleted.
        let Some(latest) = own else { return self.write(MarkTheseRead(user, Vec::new())).await };
        let (above, key) =
            (self.marker(user, MarkedList::Notifications).await?, latest.entry().key);
        let older = self.notifications_in(user, Span { above, up_to: key.previous() }, RUN).await?;
        let groups = self.grouped(&[&[(key, latest)], &older[..]].concat()).await?;
        let unread = groups
            .iter()
            .take(1)
            .flat_map(|it| &it.1.members)
            .filter(|it| !it.is_read && key > above);
        self.write(MarkTheseRead(user, unread.map(|it| it.id).collect())).await
    }

    pub async fn count_unread_in(&self, group: &NotificationGroup) -> Result<usize> {
        let marker = self.marker(group.latest.recipient, MarkedList::Notifications).await?;
        Ok(group.members.iter().filter(|it| !it.is_read && it.entry().key > marker).count())
    }

    /// Each has the key of its latest member, and they are in that order.
    async fn grouped(
        &self,
        members: &[(SortKey, Notification)],
    ) -> Result<Vec<(SortKey, NotificationGroup)>> {
        let reposted = self.reposted(members).await?;
        let (mut groups, mut places, mut actors) =
            (Vec::new(), HashMap::default(), HashSet::default());
        for &(key, latest @ Notification { id, kind, cause, .. }) in members {
            let post = if kind == NotificationKind::Repost {
                cause.post.and_then(|it| reposted.get(&it).copied())
            } else {
                cause.post
            };
            let alone = stands_alone(kind).then_some(id);
            let place = *places
                .entry((kind, post, liked_comment(&latest), cause.community, alone))
                .or_insert_with(|| {
                    let group = NotificationGroup {
                        latest,
                        post,
                        members: Vec::new(),
                        actors: Vec::new(),
                        actor_count: 0,
                        comments: Vec::new(),
                    };
                    groups.push((key, group));
                    groups.len() - 1
                });
            let (_, group) = &mut groups[place];
            group.members.push(latest);
            group.comments.extend(
                cause
                    .comment
                    .filter(|_| group.members.len() <= NAMED)
                    .filter(|it| !group.comments.contains(it)),
            );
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
                let is_source = repost.source_author == Some(recipient);
                let own = if is_source { repost.source } else { repost.via };
                Some((repost.id, own?))
            })
            .collect())
    }
}

fn encode(run: Span) -> String {
    [run.above, run.up_to].map(|key| Cursor::Item(key).encode() + ".").concat()
}

fn decode(note: &str) -> Option<(Span, Given)> {
    let [above, up_to, given] = Vec::from_iter(note.splitn(3, '.')).try_into().ok()?;
    let key = |text| Cursor::decode(text).map(Cursor::key);
    Some((Span { above: key(above)?, up_to: key(up_to)? }, Given::read(given)?))
}
