//! A picture's row is stored before its files and deleted after them, so that a crash at any point
//! leaves a record of what there is to erase.

use std::time::Duration;

use super::{Batch, Command, Needs};
use crate::model::{Change, Error, Picture, PictureKey, PictureState, Result, UserId};

/// Far longer than storing its files can take.
const UPLOADING_LIFETIME: Duration = Duration::from_hours(1);
const PICTURES_PER_STEP: u64 = 64;

pub struct BeginUpload {
    pub picture: Picture,
    pub quota: u64,
}

impl Command for BeginUpload {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.picture.owner)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.uploaders.push(self.picture.owner);
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Picture { key, owner, charge, .. } = self.picture;
        batch.load_charges(&[owner]).await?;
        let (created_at, used) = (batch.now(), batch.ledgers.charges.entry(owner).or_default());
        if (*used + charge) as u64 > self.quota {
            let problem = format!(
                "your pictures would take {} bytes, so delete some posts or wait for unused uploads to expire; the limit is {}",
                *used + charge,
                self.quota
            );
            return Err(Error::OverLimit("media-quota", problem.into()));
        }
        *used += charge;
        let (state, due_at) = (PictureState::Uploading, Some(created_at.plus(UPLOADING_LIFETIME)));
        batch
            .ledgers
            .pictures
            .set(key, Picture { state, created_at, due_at, ..self.picture.clone() });
        Ok(())
    }
}

/// Its files are stored.
pub struct FinishUpload {
    pub owner: UserId,
    pub key: PictureKey,
    /// Unless it is attached.
    pub lifetime: Duration,
}

impl Command for FinishUpload {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.owner)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.pictures.push(self.key);
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.load_pictures(&[self.key]).await?;
        let picture =
            batch.ledgers.pictures.get(self.key).filter(|it| it.state == PictureState::Uploading);
        let picture = picture.ok_or(Error::Unavailable("the upload took too long; retry", None))?;
        let due_at = Some(batch.now().plus(self.lifetime));
        batch.set_picture(Picture { state: PictureState::Unused, due_at, ..picture.clone() });
        Ok(())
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
            batch.ledgers.pictures.set(key, None);
            batch.log(Change::Picture(key, PictureState::Doomed));
        }
        Ok(())
    }
}
