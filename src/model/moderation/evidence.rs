use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{
    Attachment, AttachmentKind, Comment, Data, Poll, Post, PostId, Proposal, Revision, User,
};

/// What was shown at the time. Only moderators may have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Set if it shows a post.
    pub post: Option<PostId>,
    pub author_name: String,
    pub content: String,
    pub attachments: Vec<Attachment>,
    pub data: Option<Data>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub poll_options: Vec<String>,
    /// A post's earlier versions, newest first.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub revisions: Arc<[Revision]>,
    /// For a repost, the repost that it was made from, and then the original.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quoted: Vec<Evidence>,
}

impl Evidence {
    pub fn of_post(post: &Post, author: &User) -> Self {
        let (attachments, data) = (post.attachments.clone(), post.data.clone());
        let poll_options = Poll::options_of(post.poll.as_deref()).to_vec();
        Self {
            post: Some(post.id),
            attachments,
            data,
            poll_options,
            ..Self::text(&post.content, author)
        }
    }

    pub fn of_comment(comment: &Comment, author: &User) -> Self {
        Self { data: comment.data.clone(), ..Self::text(&comment.content, author) }
    }

    pub fn of_proposal(proposal: &Proposal, author: &User) -> Self {
        let (attachments, data) = (proposal.attachments().to_vec(), proposal.data().cloned());
        let poll_options = proposal.poll_options().to_vec();
        Self { attachments, data, poll_options, ..Self::text(proposal.content(), author) }
    }

    /// The display name, then the bio, with the avatar.
    pub fn of_profile(user: &User) -> Self {
        let avatar = user.avatar_url.clone().map(|url| Attachment::new(AttachmentKind::Image, url));
        let text = format!("{}\n{}", user.display_name, user.bio);
        Self {
            attachments: Vec::from_iter(avatar),
            data: user.data.clone(),
            ..Self::text(text.trim_end(), user)
        }
    }

    /// The attachments of all that it shows.
    pub fn all_attachments(&self) -> impl Iterator<Item = &Attachment> {
        let earlier = self.revisions.iter().flat_map(|it| &it.attachments);
        let quoted = self.quoted.iter().flat_map(|it| &it.attachments);
        self.attachments.iter().chain(earlier).chain(quoted)
    }

    fn text(content: &str, author: &User) -> Self {
        Self { author_name: author.name.clone(), content: content.to_owned(), ..Self::default() }
    }
}
