use async_graphql::{Enum, InputObject, SimpleObject};

use crate::model;

/// How to show an attachment. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::AttachmentKind")]
enum AttachmentKind {
    /// A picture.
    Image,
    /// A video.
    Video,
}

/// A picture or video that lives elsewhere. The server never fetches it, so all of this is as its
/// author gave it.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct Attachment<'a> {
    /// How to show it.
    kind: AttachmentKind,
    /// An http or https address.
    url: &'a str,
    /// In pixels, if it is known.
    width: Option<i32>,
    /// In pixels, if it is known.
    height: Option<i32>,
    /// A description for those who cannot see it; plain text, and may be empty.
    alt: &'a str,
}

impl<'a> From<&'a model::Attachment> for Attachment<'a> {
    fn from(model::Attachment { kind, url, width, height, alt }: &'a model::Attachment) -> Self {
        Self { kind: (*kind).into(), url, width: *width, height: *height, alt }
    }
}

/// A picture or video that has already been uploaded somewhere.
#[derive(InputObject)]
pub struct AttachmentInput {
    /// How to show it.
    #[graphql(default_with = "AttachmentKind::Image")]
    kind: AttachmentKind,
    /// An http or https address of at most 2,048 bytes.
    url: String,
    /// In pixels.
    width: Option<i32>,
    /// In pixels.
    height: Option<i32>,
    /// A description for those who cannot see it, in at most 1,000 characters.
    alt: Option<String>,
}

impl From<AttachmentInput> for model::Attachment {
    fn from(AttachmentInput { kind, url, width, height, alt }: AttachmentInput) -> Self {
        Self { kind: kind.into(), url, width, height, alt: alt.unwrap_or_default() }
    }
}
