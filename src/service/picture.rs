//! The addresses of uploaded pictures, who is served at them, and their erasure.

use std::borrow::Cow;
use std::time::Duration;

use futures_util::future::try_join_all;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Caller, Services};
use crate::model::{Change, FileName, Picture, PictureKey, PictureState, Result, Timestamp};
use crate::writer::picture::{DoomPictures, ForgetPictures};

const HOUR: i64 = 3_600_000;
const LONGEST_WAIT: Duration = Duration::from_mins(1);

/// Whom an address is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Viewers {
    Anyone,
    /// It works for an hour or two, and even when the picture is no longer served to others. An
    /// `<img>` can send no token, so the proof is in the address.
    Moderators,
}

/// Signs moderators' addresses with a secret of the database's.
pub struct Passes(Hmac<Sha256>);

impl Passes {
    pub fn new(database_id: i64) -> Self {
        let secret = format!("{database_id} pictures");
        Self(Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length"))
    }

    fn signer(&self, key: PictureKey, hour: i64) -> Hmac<Sha256> {
        self.0.clone().chain_update(key.0).chain_update(hour.to_be_bytes())
    }

    fn issue(&self, key: PictureKey) -> String {
        hex::encode(self.signer(key, Timestamp::now().0 / HOUR).finalize().into_bytes())
    }

    fn admits(&self, key: PictureKey, pass: &str) -> bool {
        let (hour, pass) = (Timestamp::now().0 / HOUR, hex::decode(pass).unwrap_or_default());
        // The next hour too, since another node's clock may be ahead.
        (hour - 1..=hour + 1).any(|hour| self.signer(key, hour).verify_slice(&pass).is_ok())
    }
}

impl Caller {
    /// What to show for an address that was stored.
    pub fn address<'a>(&self, stored: &'a str, viewers: Viewers) -> Cow<'a, str> {
        let Some(name) = FileName::at_path(stored) else { return stored.into() };
        let mut address = self.address_of(name);
        if viewers == Viewers::Moderators {
            address += &format!("?pass={}", self.services.passes.issue(name.key));
        }
        address.into()
    }

    pub(super) fn address_of(&self, name: FileName) -> String {
        match &self.policy().uploads.media_public_url {
            Some(base) => format!("{base}{name}"),
            None => format!("{}{}", self.origin, name.path()),
        }
    }
}

impl Services {
    /// Whom this file is served to, if it is to the bearer of this address.
    pub async fn viewers_of(&self, name: FileName, pass: Option<&str>) -> Result<Option<Viewers>> {
        // First, so that a removal acknowledged on another node has been applied.
        self.log.current_mark().await?;
        let picture = self.loaders.pictures.one(name.key).await?;
        let Some(picture) = picture.filter(|it| it.files().contains(&name)) else {
            return Ok(None);
        };
        if pass.is_some_and(|pass| self.passes.admits(name.key, pass)) {
            return Ok(picture.state.has_files().then_some(Viewers::Moderators));
        }
        let is_barred =
            self.loaders.barred.one(()).await?.is_some_and(|it| it.contains(picture.owner));
        Ok((picture.state.is_open() && !is_barred).then_some(Viewers::Anyone))
    }

    /// Every node does, harmlessly.
    pub async fn keep_erasing_pictures(&self) {
        let (mut news, wait) =
            (self.log.watch(), self.policy.uploads.unused_media_lifetime.min(LONGEST_WAIT));
        loop {
            if let Err(error) = self.erase_due_pictures().await {
                tracing::debug!(error = error.detail(), "cannot erase pictures");
                tokio::time::sleep(Duration::from_secs(5)).await;
                continue;
            }
            news.wait_for(wait, |it| matches!(it, Change::Picture(_, PictureState::Doomed))).await;
        }
    }

    async fn erase_due_pictures(&self) -> Result<()> {
        // The database's clock decides, and may be a little ahead of this one.
        let soon = Timestamp::now().max(self.log.mark().newest.time);
        while !self.database.reads.due_pictures(soon, 1).await?.is_empty() {
            let (doomed, _) = self.writer.step(DoomPictures).await?;
            if doomed.is_empty() {
                break;
            }
            try_join_all(Vec::from_iter(
                doomed.iter().flat_map(Picture::files).map(|it| self.files.delete(it)),
            ))
            .await?;
            self.writer.step(ForgetPictures(doomed.iter().map(|it| it.key).collect())).await?;
        }
        Ok(())
    }
}
