//! What someone wants to publish, as they gave it. One that is held is stored in this form.

use serde::{Deserialize, Serialize};

use crate::model::{
    Attachment, Audience, CommentId, CommentPolicy, CommunityId, Data, Poll, Post, PostId,
    Timestamp,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Draft {
    pub content: String,
    /// The post to repost.
    pub parent: Option<PostId>,
    pub community: Option<CommunityId>,
    pub attachments: Vec<Attachment>,
    pub audience: Audience,
    pub comment_policy: CommentPolicy,
    pub kind: Option<String>,
    pub external_id: Option<String>,
    pub data: Option<Data>,
    pub poll: Option<Poll>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommentDraft {
    pub post: PostId,
    /// The comment to answer.
    pub parent: Option<CommentId>,
    pub content: String,
    pub data: Option<Data>,
    pub external_id: Option<String>,
}

/// A change to a post. None leaves a part as it is, but one that is held has every part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub post: PostId,
    pub content: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    pub poll_options: Option<Vec<String>>,
    pub replaces_data: bool,
    pub data: Option<Data>,
    pub is_by_key: bool,
    pub is_private: bool,
    /// Set on one that is held.
    pub written_at: Option<Timestamp>,
}

impl Edit {
    pub fn applied_to(&self, before: &Post) -> Post {
        let mut after = Post {
            content: self.content.as_deref().map_or_else(|| before.content.clone(), Into::into),
            attachments: self.attachments.as_ref().unwrap_or(&before.attachments).clone(),
            data: if self.replaces_data { &self.data } else { &before.data }.clone(),
            ..before.clone()
        };
        if let Some((poll, options)) = after.poll.as_mut().zip(self.poll_options.as_ref()) {
            poll.options.clone_from(options);
            poll.max_choices = poll.max_choices.min(options.len());
        }
        after
    }

    /// Whether it was held, and an edit that was written after it has been published.
    pub fn is_overtaken(&self, post: &Post) -> bool {
        self.written_at.zip(post.edits).is_some_and(|(at, edits)| at < edits.last_at)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Proposal {
    Post(Draft),
    Comment(CommentDraft),
    Edit(Edit),
}

impl Proposal {
    pub fn content(&self) -> &str {
        match self {
            Self::Post(draft) => &draft.content,
            Self::Comment(draft) => &draft.content,
            Self::Edit(edit) => edit.content.as_deref().unwrap_or_default(),
        }
    }

    pub fn attachments(&self) -> &[Attachment] {
        match self {
            Self::Post(draft) => &draft.attachments,
            Self::Comment(_) => &[],
            Self::Edit(edit) => edit.attachments.as_deref().unwrap_or_default(),
        }
    }

    pub fn data(&self) -> Option<&Data> {
        match self {
            Self::Post(draft) => draft.data.as_ref(),
            Self::Comment(draft) => draft.data.as_ref(),
            Self::Edit(edit) => edit.data.as_ref(),
        }
    }

    pub fn poll_options(&self) -> &[String] {
        match self {
            Self::Post(draft) => Poll::options_of(draft.poll.as_ref()),
            Self::Comment(_) => &[],
            Self::Edit(edit) => edit.poll_options.as_deref().unwrap_or_default(),
        }
    }

    /// The post that it would repost, change or be under.
    pub fn target(&self) -> Option<PostId> {
        match self {
            Self::Post(draft) => draft.parent,
            Self::Comment(draft) => Some(draft.post),
            Self::Edit(edit) => Some(edit.post),
        }
    }
}
