//! Who is suspended, removing what they wrote, and the ending of suspensions that have run out.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::model::{
    ActionKind, Audience, Authority, Deed, Error, ListId, Page, PageRequest, PostId, Result, Scan,
    Shared, SortKey, Timestamp, User, UserId,
};
use crate::service::{Caller, Services, filtered_page, input};
use crate::writer::moderation::suspension::{EndSuspensions, RemoveSome};

const REMOVALS_PER_STEP: usize = 64;

impl Services {
    pub(in crate::service) async fn end_suspensions(&self) -> Result<Option<Timestamp>> {
        let next = self.database.reads.suspension_ends(1).await?.pop().map(|(_, end)| end);
        if next.is_some_and(|end| end <= Timestamp::now()) {
            self.writer.run(EndSuspensions).await?;
        }
        Ok(next)
    }

    /// It leaves the posts that only their author can see, unless they were reported.
    async fn remove_content(
        self: Arc<Self>,
        by: Authority,
        user: UserId,
        deed: Deed,
    ) -> Result<()> {
        let (store, mut scan) = (&self.database.reads, Scan::newest(REMOVALS_PER_STEP));
        let mut unlogged = Some(deed);
        loop {
            let entries = store.scan_merged(&[ListId::Authored(user)], scan).await?;
            let shared = entries.iter().filter(|it| it.audience != Audience::OnlyMe);
            let mut posts = BTreeSet::from_iter(shared.map(|it| PostId(it.key.id)));
            let comments = store.comments_by(user, REMOVALS_PER_STEP).await?;
            let mut comments = BTreeSet::from_iter(comments.iter().map(|it| it.id));
            for report in store.open_reports_of_writings(user, REMOVALS_PER_STEP).await? {
                comments.extend(report.comment);
                posts.extend(report.post.filter(|_| report.comment.is_none()));
            }
            let is_idle = posts.is_empty() && comments.is_empty();
            let (posts, comments) = (Vec::from_iter(posts), Vec::from_iter(comments));
            let deed = unlogged.take_if(|_| !is_idle);
            self.writer.step(RemoveSome { by, deed, user, posts, comments }).await?;
            match entries.last() {
                Some(last) => scan.span = scan.span.past(last.key, scan.direction),
                None if is_idle => return Ok(()),
                None => {}
            }
        }
    }
}

impl Caller {
    pub async fn remove_user_content(
        &self,
        user: UserId,
        note: Option<&str>,
        reason: Option<&str>,
    ) -> Result<()> {
        let by = self.moderator().await?;
        let (note, reason) = (input::note("note", note)?, input::note("reason", reason)?);
        let deed = Deed { note, reason, ..Deed::new(ActionKind::RemoveUserContent, user) };
        self.writes.fetch_add(1, Ordering::Relaxed);
        // It goes on even if this request runs out of time.
        let removal = self.services.clone().remove_content(by, user, deed);
        tokio::spawn(removal).await.map_err(Error::internal)??;
        self.advance();
        Ok(())
    }

    /// The newest account first.
    pub async fn suspended_users(&self, request: PageRequest) -> Result<Page<Shared<User>>> {
        self.moderator().await?;
        let barred = &self.sight().await?.barred;
        filtered_page(self, request, |scan| async move {
            let (span, key) = (scan.span.by_id(), |user: &UserId| SortKey::by_id(user.0));
            let is_within = |it: &&UserId| span.above < key(it) && key(it) <= span.up_to;
            let within = barred.as_slice().iter().rev().filter(is_within);
            let ids = Vec::from_iter(within.take(scan.limit).copied());
            Ok(ids.iter().map(key).zip(self.users(&ids).await?).collect())
        })
        .await
    }
}
