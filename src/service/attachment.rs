//! Checks the addresses that people attach, and knows our own among them.

use std::sync::Arc;

use futures_util::future::try_join_all;

use super::{Caller, input};
use crate::model::RejectionCode::{Invalid, TooLong};
use crate::model::{Attachment, FileName, MAX_ATTACHMENTS, Picture, Result};
use crate::writer::no_such_picture;

const FIELD: &str = "attachments";
const MAX_ALT: usize = 1_000;

impl Caller {
    pub(super) async fn checked_attachments(
        &self,
        given: Vec<Attachment>,
    ) -> Result<Vec<Attachment>> {
        if given.len() > MAX_ATTACHMENTS {
            return Err(TooLong.on(
                FIELD,
                format!("there are {} attachments; the limit is {MAX_ATTACHMENTS}", given.len()),
            ));
        }
        try_join_all(Vec::from_iter(given.into_iter().map(|it| self.checked_attachment(it)))).await
    }

    async fn checked_attachment(&self, given: Attachment) -> Result<Attachment> {
        if [given.width, given.height].into_iter().flatten().any(|pixels| pixels < 1) {
            return Err(Invalid.on(FIELD, "an attachment's width and height must be above zero"));
        }
        let url = input::url("attachments.url", &given.url)?;
        let alt = input::optional("attachments.alt", &given.alt, MAX_ALT)?;
        Ok(match self.upload_at(&url, FIELD).await? {
            Some((picture, _)) => Attachment { alt, ..Attachment::from(&*picture) },
            None => Attachment { url, alt, ..given },
        })
    }

    /// None for an outside address. Any host may be one of ours, so the name decides.
    pub(super) async fn upload_at(
        &self,
        url: &str,
        field: &'static str,
    ) -> Result<Option<(Arc<Picture>, FileName)>> {
        let path = url.split(['?', '#']).next().unwrap_or_default();
        let Some(name) = path.rsplit('/').next().and_then(FileName::parse) else { return Ok(None) };
        match self.loaders().pictures.one(name.key).await?.filter(|it| it.files().contains(&name)) {
            None if self.address_of(name) == path => Err(no_such_picture(field)),
            picture => Ok(picture.zip(Some(name))),
        }
    }
}
