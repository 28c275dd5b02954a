//! What someone wants to publish, as they gave it. One that is held is stored in this form.

use serde::{Deserialize, Serialize};

use super::{Attachment, Audience, CommentId, CommentPolicy, Data, PostId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Draft {
    pub content: String,
    /// The post to repost.
    pub parent: Option<PostId>,
    pub attachments: Vec<Attachment>,
    pub audience: Audience,
    pub comment_policy: CommentPolicy,
    pub kind: Option<String>,
    pub data: Option<Data>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommentDraft {
    pub post: PostId,
    /// The comment to answer.
    pub parent: Option<CommentId>,
    pub content: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, derive_more::From)]
#[serde(rename_all = "lowercase")]
pub enum Proposal {
    Post(Draft),
    Comment(CommentDraft),
}

impl Proposal {
    pub fn content(&self) -> &str {
        match self {
            Self::Post(draft) => &draft.content,
            Self::Comment(draft) => &draft.content,
        }
    }

    pub fn attachments(&self) -> &[Attachment] {
        match self {
            Self::Post(draft) => &draft.attachments,
            Self::Comment(_) => &[],
        }
    }

    pub fn data(&self) -> Option<&Data> {
        match self {
            Self::Post(draft) => draft.data.as_ref(),
            Self::Comment(_) => None,
        }
    }

    /// The post that it would repost or be under.
    pub fn target(&self) -> Option<PostId> {
        match self {
            Self::Post(draft) => draft.parent,
            Self::Comment(draft) => Some(draft.post),
        }
    }
}
