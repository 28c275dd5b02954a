//! Editing a post. It keeps its id, its time and its place.

use serde::Serialize;

use crate::model::RejectionCode::{Blank, NotAllowed, NotFound};
use crate::model::{
    About, Aspect, Attachment, Cause, Change, Edit, Edits, EventKind, HolderKind, NotificationKind,
    Occasion, Post, PostId, Proposal, Result, Revision, Seen, Timestamp, Touched, UserId,
};
use crate::text;
use crate::writer::publish::Publishable;
use crate::writer::{Batch, Command};

impl Publishable for Edit {
    type Made = Seen<Post>;

    fn fingerprint(&self) -> impl Serialize {
        let sort =
            self.poll_options.iter().flatten().fold("edit".to_owned(), |all, it| all + "\n" + it);
        (sort, self.post, &self.content, &self.attachments, self.replaces_data, &self.data)
    }

    fn is_private(&self) -> bool {
        self.is_private
    }

    async fn is_idle(&self, author: UserId, batch: &mut Batch) -> Result<bool> {
        versions(self, author, batch).await.map(|(before, after)| before == after)
    }

    /// With every part, so that what is approved is what the reviewer saw.
    async fn proposal(&self, author: UserId, batch: &mut Batch) -> Result<Proposal> {
        let (_, Post { content, attachments, data, poll, .. }) =
            versions(self, author, batch).await?;
        let (content, attachments) = (Some(content.to_string()), Some(attachments));
        let written_at = Some(batch.now());
        Ok(Proposal::Edit(Self {
            content,
            attachments,
            poll_options: poll.map(|it| it.options),
            replaces_data: true,
            data,
            written_at,
            ..*self
        }))
    }

    async fn make(&self, author: UserId, batch: &mut Batch) -> Result<i64> {
        let (before, after) = versions(self, author, batch).await?;
        if after != before {
            batch.revise(&before, after, self.written_at.unwrap_or(batch.now())).await?;
        }
        Ok(self.post.0)
    }

    async fn recall(id: i64, author: UserId, batch: &mut Batch) -> Result<Seen<Post>> {
        batch.known_post(author, PostId(id)).await
    }
}

impl Batch {
    /// Makes `after` the next version of a live post that has an author.
    pub async fn revise(&mut self, before: &Post, mut after: Post, at: Timestamp) -> Result<()> {
        if after.content != before.content {
            after.links = self.link_again(before, &after.content).await?;
        }
        let revision = Revision {
            post: before.id,
            author: before.entry().author(),
            number: before.edits.map_or(0, |edits| edits.count),
            content: before.content.to_string(),
            attachments: before.attachments.clone(),
            created_at: before.edits.map_or(before.created_at, |edits| edits.last_at),
        };
        after.edits = Some(Edits { count: revision.number + 1, last_at: at });
        self.rows.revisions.set((revision.post, revision.slot()), revision);
        self.amend(before, after.clone()).await?;
        self.emit_as(before.author, EventKind::PostEdited, About::post(before.id, before.author));
        if !self.is_quiet && !after.asks_the_same_as(before) {
            self.deferred.edited_posts.push(after.clone());
        }
        mention_anew(self, before, &after).await
    }

    /// Replaces a live post, and marks no edit.
    pub async fn amend(&mut self, before: &Post, mut after: Post) -> Result<()> {
        after.facets = after.true_facets();
        let is_the_same = after.asks_the_same_as(before);
        match &mut after.poll {
            Some(_) if before.poll.is_none() => self.await_poll(&after),
            Some(poll) if !is_the_same => poll.version += 1,
            _ => {}
        }
        self.edit_post(before.id).await?.clone_from(&after);
        self.hold_pictures(
            (HolderKind::Post, before.id.0),
            Attachment::pictures(&after.attachments),
        );
        self.log(Change::PostEdited(before.id));
        self.relist(before, &after).await?;
        self.touch(Touched::post(before.author, before.id, Aspect::Text));
        Ok(())
    }
}

/// Doing it twice changes nothing.
pub struct DeleteRevision {
    pub user: UserId,
    pub post: PostId,
    pub number: i64,
}

impl Command for DeleteRevision {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let post = batch.own_post(self.user, self.post, "delete a post's revision").await?;
        if !(0..post.edits.map_or(0, |it| it.count)).contains(&self.number) {
            return Err(
                NotFound.on("number", format!("this post has had no revision {}", self.number))
            );
        }
        batch.load(|it| &mut it.revisions_of, &[post.id]).await?;
        let all = batch.rows.revisions.values().filter(|it| it.post == post.id).cloned();
        let (doomed, kept): (Vec<_>, Vec<_>) = all.partition(|it| it.number == self.number);
        let Some(doomed) = doomed.first() else { return Ok(()) };
        batch.rows.revisions.set((post.id, doomed.slot()), None);
        let shown = kept.iter().flat_map(|it| &it.attachments).chain(&post.attachments);
        batch.release_pictures((HolderKind::Post, post.id.0));
        batch.hold_pictures((HolderKind::Post, post.id.0), shown.filter_map(Attachment::picture));
        batch.log(Change::PostEdited(post.id));
        batch.emit(EventKind::PostEdited, About::post(post.id, post.author));
        Ok(())
    }
}

/// The post as it is, and with the parts that the edit gives. It refuses one that may not be made.
async fn versions(edit: &Edit, author: UserId, batch: &mut Batch) -> Result<(Post, Post)> {
    let before = Post::clone(&*batch.own_post(author, edit.post, "edit a post").await?);
    batch.refuse_if_shut_out(author, &before).await?;
    if edit.is_overtaken(&before) {
        return Err(NotAllowed.on("postId", "its author has made a later edit"));
    }
    let after = edit.applied_to(&before);
    if edit.poll_options.is_some() && before.poll.is_none() {
        return Err(NotAllowed.on("pollOptions", "this post has no poll, and cannot be given one"));
    }
    if before.has_votes() && !after.asks_the_same_as(&before) {
        return Err(NotAllowed.on(
            "postId",
            "its poll has votes, so its text, pictures and options can no longer change",
        ));
    }
    if after.data != before.data && before.kind.is_some() && !edit.is_by_key {
        return Err(NotAllowed
            .on("data", "only a service key can change the data of a post that has a kind"));
    }
    let has_more_than_text =
        !after.attachments.is_empty() || after.data.is_some() || after.poll.is_some();
    if after.source.is_some()
        && (after.data.is_some()
            || !after.attachments.is_empty() && after.attachments != before.attachments)
    {
        return Err(NotAllowed.on(None, "a repost has only its text"));
    }
    if after.source.is_none() && !has_more_than_text && text::is_blank(&after.content) {
        return Err(Blank.on("content", "content is blank, and the post would have nothing else"));
    }
    if let Some(attachments) = &edit.attachments {
        batch.confirm_attachments(author, attachments).await?;
    }
    Ok((before, after))
}

/// Taking a mention out and putting it back is not news.
async fn mention_anew(batch: &mut Batch, before: &Post, after: &Post) -> Result<()> {
    let mention = |user| Occasion::of_post(NotificationKind::Mention, after, user);
    let (mut dropped, mut added) = (before.mentioned(), after.mentioned());
    let kept = Vec::from_iter(dropped.extract_if(.., |user| added.contains(user)));
    added.retain(|user| !kept.contains(user));
    for user in dropped {
        batch.withdraw(mention(user)).await?;
    }

    for user in batch.those_who_know(after, added).await? {
        batch.announce(mention(user), Cause::of_post(after)).await?;
    }
    Ok(())
}
