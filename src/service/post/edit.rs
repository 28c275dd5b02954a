//! Editing a post, and reading its earlier versions.

use super::poll::checked_options;
use std::sync::Arc;

use crate::model::{
    Attachment, Audience, Data, Edit, Post, PostId, Reach, Result, Revision, Seen, TopicId,
};
use crate::service::{Caller, input};
use crate::writer::post::edit::DeleteRevision;
use crate::writer::publish::Published;

/// As it was typed. None leaves a part as it is.
pub struct EditInput {
    pub post: PostId,
    pub content: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    pub poll_options: Option<Vec<String>>,
    pub data: Option<Option<Data>>,
}

impl Caller {
    /// Also returns the topics that the post was in.
    pub async fn edit_post(
        &self,
        input: EditInput,
        idempotency_key: Option<String>,
    ) -> Result<(Published<Seen<Post>>, Vec<TopicId>)> {
        self.signed_in()?;
        let (EditInput { post, content, attachments, poll_options, data }, max) =
            (input, self.policy().max_post_length);
        let before = self.post(post, Reach::Asked).await?;
        let has_kind = before.as_ref().is_some_and(|it| it.kind.is_some());
        self.leave_to_the_app(has_kind, Some("postId"))?;
        let edit = Edit {
            post,
            content: content.map(|it| input::optional("content", &it, max)).transpose()?,
            attachments: match attachments {
                Some(given) => Some(self.checked_attachments(given).await?),
                None => None,
            },
            poll_options: poll_options.map(|it| checked_options("pollOptions", &it)).transpose()?,
            replaces_data: data.is_some(),
            data: data.flatten(),
            is_by_key: self.is_vouched_for(),
            // Only an import widens an audience, and the app answers for that text.
            is_private: before.as_ref().is_some_and(|it| it.audience == Audience::OnlyMe),
            written_at: None,
        };
        Ok((
            self.propose(edit, None, idempotency_key).await?,
            before.map(|it| it.topics()).unwrap_or_default(),
        ))
    }

    pub async fn delete_revision(&self, post: PostId, number: i64) -> Result<()> {
        self.write(DeleteRevision { user: self.signed_in()?.user, post, number }).await
    }

    /// Newest first.
    pub async fn revisions(&self, post: &Seen<Post>) -> Result<Arc<[Revision]>> {
        match post.edits {
            Some(_) => self.loaders().uncached.revisions(post.id).await,
            None => Ok(Arc::default()),
        }
    }
}
