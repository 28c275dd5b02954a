//! A picture lives for as long as something holds it. Its state follows from its holders, once for
//! the whole batch.

use std::collections::BTreeSet;

use super::Batch;
use crate::model::RejectionCode::NotFound;
use crate::model::{Change, Error, Holder, Picture, PictureKey, PictureState, Result, UserId};

#[derive(Default)]
pub(super) struct Uses {
    held: BTreeSet<(Holder, PictureKey)>,
    /// They let go of all that they held before the batch.
    released: Vec<Holder>,
    /// Those whose state may have to change.
    touched: BTreeSet<PictureKey>,
}

pub fn no_such_picture(field: &'static str) -> Error {
    NotFound.on(field, "that picture is gone, or someone else uploaded it; upload it again")
}

impl Batch {
    /// Refuses those that this user cannot attach.
    pub(super) async fn confirm_pictures(
        &mut self,
        user: UserId,
        keys: &[PictureKey],
        field: &'static str,
    ) -> Result<()> {
        self.load_pictures(keys).await?;
        for &key in keys {
            let picture = self.ledgers.pictures.get(key);
            if !picture.is_some_and(|it| it.state.is_open() && it.owner == user) {
                return Err(no_such_picture(field));
            }
        }
        Ok(())
    }

    /// Beside those that it holds already.
    pub fn hold_pictures(&mut self, holder: Holder, keys: impl IntoIterator<Item = PictureKey>) {
        let uses = &mut self.loose_ends.pictures;
        for key in keys {
            uses.held.insert((holder, key));
            uses.touched.insert(key);
        }
    }

    pub fn release_pictures(&mut self, holder: Holder) {
        let uses = &mut self.loose_ends.pictures;
        uses.held.retain(|it| it.0 != holder);
        uses.released.push(holder);
    }

    /// Works its state out again.
    pub fn touch_picture(&mut self, key: PictureKey) {
        self.loose_ends.pictures.touched.insert(key);
    }

    /// For a deleted account. Only evidence goes on holding them.
    pub(super) async fn abandon_pictures(&mut self, keys: Vec<PictureKey>) -> Result<()> {
        self.write().await?.delete_uses_of(&keys).await?;
        self.loose_ends.pictures.touched.extend(keys);
        Ok(())
    }

    pub(super) async fn settle_pictures(&mut self, uses: Uses) -> Result<()> {
        let Uses { mut held, released, mut touched } = uses;
        let holders =
            BTreeSet::from_iter(held.iter().map(|it| it.0).chain(released.iter().copied()));
        for (holder, key) in self.saved().pictures_held_by(&Vec::from_iter(holders)).await? {
            if released.contains(&holder) {
                touched.insert(key);
            } else {
                held.remove(&(holder, key));
            }
        }
        if touched.is_empty() {
            return Ok(());
        }
        let (touched, now, transaction) =
            (Vec::from_iter(touched), self.now(), self.write().await?);
        transaction.delete_picture_uses(&released).await?;
        transaction.insert_picture_uses(held.into_iter()).await?;
        let holders = transaction.holder_kinds(&touched).await?;
        for picture in transaction.pictures(&touched).await? {
            let state = PictureState::held_by(holders.get(&picture.key).map_or(&[], Vec::as_slice));
            if state != picture.state {
                let due_at = (state == PictureState::Doomed).then_some(now);
                self.set_picture(Picture { state, due_at, ..picture });
            }
        }
        Ok(())
    }

    pub(super) fn set_picture(&mut self, picture: Picture) {
        self.log(Change::Picture(picture.key, picture.state));
        self.ledgers.pictures.set(picture.key, picture);
    }
}
