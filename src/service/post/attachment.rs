//! Checks the addresses that people attach, and knows our own among them.

use std::sync::Arc;

use futures_util::TryFutureExt;
use futures_util::future::try_join_all;

use crate::model::RejectionCode::Invalid;
use crate::model::{Attachment, Exposure, FileName, MAX_ATTACHMENTS, Result};
use crate::service::{Caller, input};
use crate::writer::no_such_picture;
use crate::writer::picture::DeleteUpload;

const FIELD: &str = "attachments";
const MAX_ALT: usize = 1_000;

/// The address without its query, and the file that it names, if it could be one of ours.
fn file_at(url: &str) -> (&str, Option<FileName>) {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    (path, path.rsplit('/').next().and_then(FileName::parse))
}

impl Caller {
    pub(super) async fn checked_attachments(
        &self,
        given: Vec<Attachment>,
    ) -> Result<Vec<Attachment>> {
        input::list(FIELD, &given, MAX_ATTACHMENTS)?;
        let check = |(at, it)| self.checked_attachment(it).map_err(move |it| it.of_item(at));
        try_join_all(Vec::from_iter(given.into_iter().enumerate().map(check))).await
    }

    async fn checked_attachment(&self, given: Attachment) -> Result<Attachment> {
        let sizes = [("attachments.width", given.width), ("attachments.height", given.height)];
        if let Some((field, _)) = sizes.into_iter().find(|it| it.1.is_some_and(|it| it < 1)) {
            return Err(Invalid.on(field, "an attachment's width and height must be above zero"));
        }
        let url = input::url("attachments.url", &given.url)?;
        let alt = input::optional("attachments.alt", &given.alt, MAX_ALT)?;
        Ok(match self.upload_at(&url, FIELD).await? {
            Some((picture, _)) => {
                let is_another = |it: &&String| {
                    !it.is_empty() && file_at(it).1.is_none_or(|it| it.key != picture.key)
                };
                if given.thumbnail_url().filter(is_another).is_some() {
                    return Err(Invalid.on(
                        "attachments.thumbnailUrl",
                        "an upload has its own thumbnail, and takes no other",
                    ));
                }
                Attachment { alt, ..Attachment::from(&picture.picture) }
            }
            None => Box::pin(self.with_poster(Attachment { url, alt, ..given })).await?,
        })
    }

    async fn with_poster(&self, outside: Attachment) -> Result<Attachment> {
        const FIELD: &str = "attachments.thumbnailUrl";
        let given = outside.thumbnail_url().filter(|it| !it.is_empty());
        let Some(url) = given.map(|it| input::url(FIELD, it)).transpose()? else {
            return Ok(outside.with_thumbnail(None));
        };
        Ok(match self.picture_at(&url, FIELD).await? {
            Some((picture, _)) => {
                Attachment { preview: Attachment::from(&picture.picture).preview, ..outside }
            }
            None => outside.with_thumbnail(Some(url)),
        })
    }

    /// `upload_at`, where a video will not do. Its poster would give it away too.
    pub(in crate::service) async fn picture_at(
        &self,
        url: &str,
        field: &'static str,
    ) -> Result<Option<(Arc<Exposure>, FileName)>> {
        match self.upload_at(url, field).await? {
            Some((it, _)) if it.format.is_video() => {
                Err(Invalid.on(field, "that is a video; give a picture"))
            }
            picture => Ok(picture),
        }
    }

    pub async fn delete_upload(&self, url: &str) -> Result<()> {
        let user = self.signed_in()?.user;
        let name =
            file_at(url).1.ok_or_else(|| Invalid.on("url", "that is not an upload's address"))?;
        self.write(DeleteUpload(user, name.key)).await
    }

    /// None for an outside address. Any host may be one of ours, so the name decides.
    async fn upload_at(
        &self,
        url: &str,
        field: &'static str,
    ) -> Result<Option<(Arc<Exposure>, FileName)>> {
        let (path, Some(name)) = file_at(url) else { return Ok(None) };
        match self.loaders().pictures.one(name.key).await?.filter(|it| it.files().contains(&name)) {
            None if self.address_of(name) == path => Err(no_such_picture(field)),
            picture => Ok(picture.zip(Some(name))),
        }
    }
}
