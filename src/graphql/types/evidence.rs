use async_graphql::Object;

use super::{Attachment, Json, Revision};
use crate::graphql::Nullable;
use crate::model::{self, Result};
use crate::service::Viewers;

#[derive(derive_more::From)]
pub struct Evidence(model::Evidence);

impl Evidence {
    pub async fn read(
        read: impl Future<Output = Result<Option<model::Evidence>>>,
    ) -> Nullable<Self> {
        Some(Box::pin(read).await.transpose()?.map(Self))
    }
}

/// What was shown at the time. Only admins see it, until `--evidence-retention` after it is settled.
#[Object(crate = "crate::engine::bridge")]
impl Evidence {
    /// Its author's `name`.
    fn author_name(&self) -> &str {
        &self.0.author_name
    }

    /// Plain text. For a profile, the display name and, on the next line, the bio.
    fn content(&self) -> &str {
        &self.0.content
    }

    /// For a profile, the avatar. The addresses of uploads work for an hour, even after a removal.
    fn attachments(&self) -> Vec<Attachment<'_>> {
        Attachment::list(&self.0.attachments, Viewers::Moderators)
    }

    /// The options of its poll, if it had one.
    fn poll_options(&self) -> &Vec<String> {
        &self.0.poll_options
    }

    /// The app's own data.
    fn data(&self) -> Option<Json> {
        self.0.data.as_ref().map(Json::from)
    }

    /// A post's earlier versions, newest first.
    fn revisions(&self) -> Vec<Revision> {
        Revision::list(&self.0.revisions, Viewers::Moderators)
    }

    /// What a repost showed of its `viaPost` and then of its `srcPost`.
    fn quoted(&self) -> Vec<Quotation<'_>> {
        self.0.quoted.iter().map(Quotation).collect()
    }
}

struct Quotation<'a>(&'a model::Evidence);

/// A post that a repost showed at the time.
#[Object(crate = "crate::engine::bridge")]
impl Quotation<'_> {
    /// Its author's `name`.
    fn author_name(&self) -> &str {
        &self.0.author_name
    }

    /// Plain text.
    fn content(&self) -> &str {
        &self.0.content
    }

    /// The options of its poll, if it had one.
    fn poll_options(&self) -> &Vec<String> {
        &self.0.poll_options
    }

    /// As in `Evidence`.
    fn attachments(&self) -> Vec<Attachment<'_>> {
        Attachment::list(&self.0.attachments, Viewers::Moderators)
    }
}
