use std::borrow::Cow;

use async_graphql::{Enum, InputObject, Object};

use crate::graphql::{Context, Nullable, caller};
use crate::model::{self, Result};
use crate::service::Viewers;

/// How to show an attachment. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::AttachmentKind")]
enum AttachmentKind {
    /// A picture.
    Image,
    /// A video.
    Video,
}

pub struct Attachment<'a>(&'a model::Attachment, Viewers);

impl<'a> Attachment<'a> {
    pub fn list(attachments: &'a [model::Attachment], viewers: Viewers) -> Vec<Self> {
        attachments.iter().map(|it| Self(it, viewers)).collect()
    }
}

/// An upload, or a picture or video that lives elsewhere. The server never fetches the
/// latter, so all of it is as its author gave it.
#[Object(crate = "crate::engine::bridge")]
impl Attachment<'_> {
    /// How to show it.
    fn kind(&self) -> AttachmentKind {
        self.0.kind.into()
    }

    /// An http or https address. That of an upload which is not public works for an hour at least, and at most two.
    async fn url(&self, ctx: &Context<'_>) -> Result<Cow<'_, str>> {
        caller(ctx).address(&self.0.url, self.1).await
    }

    /// In pixels, if it is known.
    fn width(&self) -> Option<i32> {
        self.0.width
    }

    /// In pixels, if it is known.
    fn height(&self) -> Option<i32> {
        self.0.height
    }

    /// A description for those who cannot see it; plain text, and may be empty.
    fn alt(&self) -> &str {
        &self.0.alt
    }

    /// For an upload: a still copy in the same proportions, of about 640 by 480 pixels at most. For a video it is the poster.
    async fn thumbnail_url(&self, ctx: &Context<'_>) -> Nullable<Cow<'_, str>> {
        Some(caller(ctx).address(&self.0.preview.as_ref()?.thumbnail_url, self.1).await)
    }

    /// For an upload: a BlurHash, to show while it loads.
    fn blurhash(&self) -> Option<&str> {
        Some(&*self.0.preview.as_ref()?.blurhash).filter(|it| !it.is_empty())
    }

    /// For an uploaded video: how long it plays.
    fn duration_seconds(&self) -> Option<f64> {
        Some(self.0.preview.as_ref()?.duration_ms? as f64 / 1000.0)
    }
}

/// What the viewer sent to `POST /media`, which needs only its `url`, or a picture or
/// video that lives elsewhere.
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
    /// A poster for one that lives elsewhere: a picture that the viewer sent, or an http or https address.
    thumbnail_url: Option<String>,
}

impl From<AttachmentInput> for model::Attachment {
    fn from(
        AttachmentInput { kind, url, width, height, alt, thumbnail_url }: AttachmentInput,
    ) -> Self {
        Self { width, height, alt: alt.unwrap_or_default(), ..Self::new(kind.into(), url) }
            .with_thumbnail(thumbnail_url)
    }
}
