//! A picture's row is stored before its files and deleted after them, so that a crash at any point
//! leaves a record of what there is to erase.

use std::time::Duration;

use super::{Batch, Command, Writer};
use crate::media::{Files, Prepared};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    Change, Error, Format, Picture, PictureKey, PictureState, Result, Timestamp, UserId,
};

/// Far longer than storing its files can take.
pub const UPLOADING_LIFETIME: Duration = Duration::from_hours(1);
/// So that a quota bounds rows and files too.
const MIN_CHARGE: u64 = 64 << 10;
const PICTURES_PER_STEP: u64 = 64;

/// Whose an upload is, and on what terms it is kept.
#[derive(Clone, Copy)]
pub struct Terms {
    pub owner: UserId,
    /// It is erased after this, unless it is attached.
    pub lifetime: Duration,
    /// None for an import, which neither a quota nor a suspension stops.
    pub quota: Option<u64>,
}

impl Writer {
    /// Returns once its files and its row are durable.
    pub async fn store_picture(
        &self,
        files: &Files,
        prepared: Prepared,
        terms: Terms,
    ) -> Result<Picture> {
        let [(format, full), (thumbnail_format, _)] = &prepared.files;
        let begun = self.begin_upload([*format, *thumbnail_format], full.size, terms).await?;
        let key = begun.key;
        let outcome = self.finish_upload(files, begun, prepared, terms).await;
        if outcome.is_err() {
            self.run(AbandonUpload(key)).await.ok();
        }
        outcome
    }

    /// Stores a row that names its files, if the quota has room for this many bytes.
    pub async fn begin_upload(
        &self,
        [format, thumbnail_format]: [Format; 2],
        bytes: u64,
        terms: Terms,
    ) -> Result<Picture> {
        let picture = Picture {
            key: PictureKey(rand::random()),
            owner: terms.owner,
            state: PictureState::Uploading,
            format,
            thumbnail_format,
            width: 0,
            height: 0,
            blurhash: String::new(),
            duration_ms: None,
            progress: 0,
            failure: String::new(),
            charge: MIN_CHARGE.max(bytes) as i64,
            digest: Vec::new(),
            created_at: Timestamp::now(),
            due_at: None,
        };
        self.run(BeginUpload { picture, quota: terms.quota }).await
    }

    pub async fn finish_upload(
        &self,
        files: &Files,
        begun: Picture,
        prepared: Prepared,
        terms: Terms,
    ) -> Result<Picture> {
        let Prepared {
            files: [(_, full), (_, small)],
            width,
            height,
            duration_ms,
            blurhash,
            digest,
        } = prepared;
        let (width, height, charge) =
            (width as i32, height as i32, MIN_CHARGE.max(full.size + small.size) as i64);
        let [full_name, small_name] = begun.files();
        let (full, small) =
            tokio::join!(files.put(full_name, &full), files.put(small_name, &small));
        full.and(small)?;
        self.run(FinishUpload(
            Picture { width, height, duration_ms, blurhash, charge, digest, ..begun },
            terms,
        ))
        .await
    }
}

struct BeginUpload {
    pub picture: Picture,
    /// None for an import, which neither a quota nor a suspension stops.
    pub quota: Option<u64>,
}

impl Command for BeginUpload {
    type Output = Picture;

    fn actor(&self) -> Option<UserId> {
        self.quota.and(Some(self.picture.owner))
    }

    async fn run(&self, batch: &mut Batch) -> Result<Picture> {
        let Picture { key, owner, charge, .. } = self.picture;
        quota_after(batch, owner, charge, self.quota).await?;
        let (created_at, due_at) = (batch.now(), Some(batch.now().plus(UPLOADING_LIFETIME)));
        let picture = Picture { created_at, due_at, ..self.picture.clone() };
        batch.rows.pictures.set(key, picture.clone());
        Ok(picture)
    }
}

/// Says how a video's conversion goes, in percent and with what stopped it, and that its node is alive.
pub struct ReportUpload(pub PictureKey, pub i16, pub String);

impl Command for ReportUpload {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if let Some(picture) = under_way(batch, self.0).await? {
            let due_at = Some(batch.now().plus(UPLOADING_LIFETIME));
            batch.set_picture(Picture {
                progress: self.1,
                failure: self.2.clone(),
                due_at,
                ..picture
            });
        }
        Ok(())
    }
}

async fn under_way(batch: &mut Batch, key: PictureKey) -> Result<Option<Picture>> {
    Ok(batch
        .get(|it| &mut it.pictures, &key)
        .await?
        .filter(|it| it.state == PictureState::Uploading)
        .cloned())
}

/// How much of the quota would be in use with one more picture, if it has room for that.
async fn quota_after(
    batch: &mut Batch,
    owner: UserId,
    charge: i64,
    quota: Option<u64>,
) -> Result<i64> {
    let used = batch.get(|it| &mut it.charges, &owner).await?.unwrap_or(&0) + charge;
    if let Some(quota) = quota.filter(|&quota| used as u64 > quota) {
        let problem = format!(
            "your uploads would take {used} bytes, so delete some posts or wait for unused uploads to expire; the limit is {quota}"
        );
        return Err(Error::OverLimit("media-quota", problem.into()));
    }
    Ok(used)
}

/// Its files are stored. Only now does it count, so an upload that fails costs nothing.
struct FinishUpload(Picture, Terms);

impl Command for FinishUpload {
    type Output = Picture;

    fn actor(&self) -> Option<UserId> {
        self.1.quota.and(Some(self.1.owner))
    }

    async fn run(&self, batch: &mut Batch) -> Result<Picture> {
        let Self(picture, Terms { owner, lifetime, quota }) = self;
        under_way(batch, picture.key)
            .await?
            .ok_or(Error::Unavailable("the upload took too long; retry", None))?;
        let used = quota_after(batch, *owner, picture.charge, *quota).await?;
        batch.rows.charges.set(*owner, used);
        let picture = Picture {
            state: PictureState::Unused,
            due_at: Some(batch.now().plus(*lifetime)),
            ..picture.clone()
        };
        batch.set_picture(picture.clone());
        Ok(picture)
    }
}

/// Has what was stored of a failed upload erased now, and not when its time is up.
pub struct AbandonUpload(pub PictureKey);

impl Command for AbandonUpload {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if let Some(picture) = batch.get(|it| &mut it.pictures, &self.0).await?.cloned() {
            let (state, due_at) = (PictureState::Doomed, Some(batch.now()));
            batch.set_picture(Picture { state, due_at, ..picture });
        }
        Ok(())
    }
}

/// One that is gone, or is someone else's, is no error: the answer must not say which.
pub struct DeleteUpload(pub UserId, pub PictureKey);

impl Command for DeleteUpload {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let picture = batch.get(|it| &mut it.pictures, &self.1).await?;
        let state = picture.filter(|it| it.owner == self.0).map(|it| it.state);
        let is_being_attached = batch.deferred.pictures.held.iter().any(|it| it.1 == self.1);
        match state {
            Some(PictureState::Unused) if !is_being_attached => {
                AbandonUpload(self.1).run(batch).await
            }
            Some(PictureState::Unused | PictureState::Shown) => Err(NotAllowed
                .on("url", "a post, a revision, a submission or your profile shows this picture")),
            _ => Ok(()),
        }
    }
}

/// Returns some of those whose time has come, which can then no longer be attached.
pub struct DoomPictures;

impl Command for DoomPictures {
    type Output = Vec<Picture>;
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<Vec<Picture>> {
        let now = batch.now();
        let due = batch.read().await?.due_pictures(now, PICTURES_PER_STEP).await?;
        for picture in due.iter().filter(|it| it.state != PictureState::Doomed) {
            batch.set_picture(Picture { state: PictureState::Doomed, ..picture.clone() });
        }
        Ok(due)
    }
}

/// Their files are gone.
pub struct ForgetPictures(pub Vec<PictureKey>);

impl Command for ForgetPictures {
    type Output = ();
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        for &key in &self.0 {
            batch.rows.pictures.set(key, None);
            batch.log(Change::Picture(key, PictureState::Doomed));
        }
        Ok(())
    }
}
