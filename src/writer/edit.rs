//! Editing a post. It keeps its id, its time and its place.

use serde::Serialize;

use super::publish::Publishable;
use super::{Batch, Needs};
use crate::model::RejectionCode::{Blank, NotAllowed};
use crate::model::{
    About, Attachment, Cause, Change, Edit, Edits, EventKind, HolderKind, NotificationKind,
    Occasion, Pair, Post, PostId, Proposal, Relation, Result, Revision, Seen, UserId,
};
use crate::text;

impl Publishable for Edit {
    type Made = Seen<Post>;

    fn fingerprint(&self) -> impl Serialize {
        ("edit", self.post, &self.content, &self.attachments, self.replaces_data, &self.data)
    }

    fn is_private(&self) -> bool {
        self.is_private
    }

    fn foresee<'a>(&'a self, author: UserId, needs: &mut Needs<'a>) {
        needs.posts.push((author, self.post));
        needs.unlisted_posts.push(self.post);
        needs.edits.push((self.post, self.content.as_deref()));
        needs.texts.extend(self.content.as_deref().map(|text| (author, None, text)));
        needs.pictures.extend(self.attachments.iter().flat_map(|it| Attachment::pictures(it)));
    }

    async fn is_idle(&self, author: UserId, batch: &mut Batch) -> Result<bool> {
        versions(self, author, batch).await.map(|(before, after)| before == after)
    }

    /// With every part, so that what is approved is what the reviewer saw.
    async fn proposal(&self, author: UserId, batch: &mut Batch) -> Result<Proposal> {
        let (_, Post { content, attachments, data, .. }) = versions(self, author, batch).await?;
        let (content, attachments) = (Some(content.to_string()), Some(attachments));
        let written_at = Some(batch.now());
        Ok(Proposal::Edit(Self {
            content,
            attachments,
            replaces_data: true,
            data,
            written_at,
            ..*self
        }))
    }

    async fn make(&self, author: UserId, batch: &mut Batch) -> Result<i64> {
        let (before, mut after) = versions(self, author, batch).await?;
        if after == before {
            return Ok(self.post.0);
        }
        if after.content != before.content {
            after.links = batch.link_again(&before, &after.content).await?;
        }
        let revision = Revision {
            post: before.id,
            author,
            number: before.edits.map_or(0, |edits| edits.count),
            content: before.content.to_string(),
            attachments: before.attachments.clone(),
            created_at: before.edits.map_or(before.created_at, |edits| edits.last_at),
        };
        let last_at = self.written_at.unwrap_or(batch.now());
        after.edits = Some(Edits { count: revision.number + 1, last_at });
        after.facets = after.true_facets();
        batch.ledgers.revisions.set((revision.post, revision.slot()), revision);
        batch.edit_post(self.post).await?.clone_from(&after);
        batch.hold_pictures(
            (HolderKind::Post, self.post.0),
            Attachment::pictures(&after.attachments),
        );
        batch.log(Change::PostEdited(self.post));
        batch.relist(&before, &after).await?;
        batch.emit_as(Some(author), EventKind::PostEdited, About::post(self.post, Some(author)));
        mention_anew(batch, &before, &after).await?;
        Ok(self.post.0)
    }

    async fn recall(id: i64, author: UserId, batch: &mut Batch) -> Result<Seen<Post>> {
        batch.known_post(author, PostId(id)).await
    }
}

/// The post as it is, and with the parts that the edit gives. It refuses one that may not be made.
async fn versions(edit: &Edit, author: UserId, batch: &mut Batch) -> Result<(Post, Post)> {
    let before = Post::clone(&*batch.live_post(author, edit.post).await?);
    if before.author != Some(author) {
        return Err(NotAllowed.on("postId", "only its author can edit a post"));
    }
    if edit.written_at.zip(before.edits).is_some_and(|(at, edits)| at < edits.last_at) {
        return Err(NotAllowed.on("postId", "its author has made a later edit"));
    }
    let after = Post {
        content: edit.content.as_deref().map_or_else(|| before.content.clone(), Into::into),
        attachments: edit.attachments.as_ref().unwrap_or(&before.attachments).clone(),
        data: if edit.replaces_data { &edit.data } else { &before.data }.clone(),
        ..before.clone()
    };
    if after.data != before.data && before.kind.is_some() && !edit.is_by_key {
        return Err(NotAllowed
            .on("data", "only a service key can change the data of a post that has a kind"));
    }
    let has_more_than_text = !after.attachments.is_empty() || after.data.is_some();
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
        batch.confirm_pictures(author, &Attachment::pictures(attachments), "attachments").await?;
    }
    Ok((before, after))
}

fn mention(post: &Post, recipient: UserId) -> Occasion {
    let actor = post.entry().author;
    Occasion { kind: NotificationKind::Mention, actor, recipient, post: Some(post.id) }
}

/// Taking a mention out and putting it back is not news.
async fn mention_anew(batch: &mut Batch, before: &Post, after: &Post) -> Result<()> {
    let (mut dropped, mut added) = (before.mentioned(), after.mentioned());
    let kept = Vec::from_iter(dropped.extract_if(.., |user| added.contains(user)));
    added.retain(|user| !kept.contains(user));
    for user in dropped {
        batch.withdraw(mention(after, user)).await?;
    }
    let cause = Cause {
        source_author: after.source_author,
        ..Cause::by(after.entry().author, Some(after.id))
    };
    for user in batch.those_who_know(after, added).await? {
        batch.announce(mention(after, user), cause).await?;
    }
    Ok(())
}

impl Batch {
    /// Reads what telling the mentioned will need. The posts and the names must have been read.
    pub(super) async fn prepare_edits(&mut self, edits: &[(PostId, Option<&str>)]) -> Result<()> {
        let (mut occasions, mut ties) = (Vec::new(), Vec::new());
        for &(id, text) in edits {
            let Some((post, text)) = self.posts.get(id).cloned().zip(text) else { continue };
            let named = self.load_link_targets(&[text], &[]).await?.concat();
            for user in named.into_iter().chain(post.mentioned()) {
                occasions.push(mention(&post, user));
                if !post.audience.is_public() {
                    ties.extend(Pair::both_ways(Relation::Follow, user, post.entry().author));
                }
            }
        }
        self.load_edges(&ties).await?;
        self.load_occasions(&occasions).await
    }
}
