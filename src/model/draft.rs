use super::{Attachment, Audience, Data, PostId};

/// A post as its author gave it.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub content: String,
    /// The post to repost.
    pub parent: Option<PostId>,
    pub attachments: Vec<Attachment>,
    pub audience: Audience,
    pub kind: Option<String>,
    pub data: Option<Data>,
}
