use serde::{Deserialize, Serialize};

use crate::model::{FileName, Picture, PictureKey};

pub const MAX_ATTACHMENTS: usize = 18;

/// An upload, or a picture or video that lives elsewhere and is never fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: AttachmentKind,
    /// For an upload it is only a path, so that the server can move.
    pub url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<i32>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub alt: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<Box<Preview>>,
}

/// What an upload has. One that lives elsewhere may have been given a thumbnail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preview {
    pub thumbnail_url: String,
    /// Empty unless the thumbnail is an upload's.
    pub blurhash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AttachmentKind {
    Image,
    Video,
}

impl Attachment {
    pub fn new(kind: AttachmentKind, url: String) -> Self {
        Self { kind, url, width: None, height: None, alt: String::new(), preview: None }
    }

    /// None unless it is an upload, or has one for its thumbnail.
    pub fn picture(&self) -> Option<PictureKey> {
        Some(FileName::at_path(&self.url).or_else(|| FileName::at_path(self.thumbnail_url()?))?.key)
    }

    pub fn thumbnail_url(&self) -> Option<&String> {
        Some(&self.preview.as_ref()?.thumbnail_url)
    }

    /// One that lives elsewhere, or has yet to be looked up.
    pub fn with_thumbnail(self, url: Option<String>) -> Self {
        let preview = |thumbnail_url| {
            Preview { thumbnail_url, blurhash: String::new(), duration_ms: None }.into()
        };
        Self { preview: url.map(preview), ..self }
    }

    /// The uploads among them.
    pub fn pictures(attachments: &[Self]) -> Vec<PictureKey> {
        attachments.iter().filter_map(Self::picture).collect()
    }
}

impl From<&Picture> for Attachment {
    fn from(picture: &Picture) -> Self {
        let kind =
            if picture.format.is_video() { AttachmentKind::Video } else { AttachmentKind::Image };
        let [url, thumbnail_url] = picture.files().map(FileName::path);
        Self {
            width: Some(picture.width),
            height: Some(picture.height),
            preview: Some(
                Preview {
                    thumbnail_url,
                    blurhash: picture.blurhash.clone(),
                    duration_ms: picture.duration_ms,
                }
                .into(),
            ),
            ..Self::new(kind, url)
        }
    }
}
