use entity::picture::{Column, Entity, Model};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbBackend, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::{Store, Transaction};
use crate::model::{Error, Format, Picture, PictureKey, PictureState, Result, Timestamp, UserId};

impl Store {
    pub async fn pictures(&self, keys: &[PictureKey]) -> Result<Vec<Picture>> {
        let keys = keys.iter().map(|key| key.0.to_vec());
        self.rows_with::<Entity>(Column::PictureKey, keys).await?.into_iter().map(picture).collect()
    }

    /// In the order of their keys.
    pub async fn pictures_after(
        &self,
        after: Option<PictureKey>,
        limit: u64,
    ) -> Result<Vec<Picture>> {
        let rest = Column::PictureKey.gt(after.map_or(Vec::new(), |key| key.0.to_vec()));
        self.some_pictures(Entity::find().filter(rest).order_by_asc(Column::PictureKey), limit)
            .await
    }

    pub async fn due_pictures(&self, now: Timestamp, limit: u64) -> Result<Vec<Picture>> {
        let due = Entity::find().filter(Column::DueAt.lte(now.0));
        self.some_pictures(due.order_by_asc(Column::DueAt), limit).await
    }

    pub(super) async fn open_pictures_of(&self, owner: UserId, limit: u64) -> Result<Vec<Picture>> {
        let is_open =
            Column::State.between(PictureState::Unused as i16, PictureState::Shown as i16);
        self.some_pictures(Entity::find().filter(Column::Uid.eq(owner.0)).filter(is_open), limit)
            .await
    }

    /// How much of their quota each has used, if any.
    pub async fn picture_charges(&self, owners: &[UserId]) -> Result<Vec<(UserId, i64)>> {
        if owners.is_empty() {
            return Ok(Vec::new());
        }
        let integer = if self.backend() == DbBackend::MySql { "SIGNED" } else { "BIGINT" };
        let theirs = self.id_in(Column::Uid.into_expr(), owners);
        let sums = Entity::find()
            .select_only()
            .column(Column::Uid)
            .column_as(Expr::cust(format!("CAST(SUM(charge) AS {integer})")), "charge")
            .filter(theirs)
            .filter(Column::State.between(PictureState::Unused as i16, PictureState::Shown as i16))
            .group_by(Column::Uid);
        let sums: Vec<(i64, i64)> = sums.into_tuple().all(&self.sql).await?;
        Ok(sums.into_iter().map(|(owner, sum)| (UserId(owner), sum)).collect())
    }

    async fn some_pictures(&self, rows: Select<Entity>, limit: u64) -> Result<Vec<Picture>> {
        rows.limit(limit).all(&self.sql).await?.into_iter().map(picture).collect()
    }
}

impl Transaction {
    pub async fn save_pictures(&self, pictures: Vec<Picture>) -> Result<()> {
        let row = |it: Picture| Model {
            picture_key: it.key.0.to_vec(),
            uid: it.owner.0,
            state: it.state as i16,
            format: it.format as i16,
            thumbnail_format: it.thumbnail_format as i16,
            width: it.width.into(),
            height: it.height.into(),
            blurhash: it.blurhash,
            duration_ms: it.duration_ms,
            progress: it.progress,
            failure: it.failure,
            charge: it.charge,
            digest: it.digest,
            created_at: it.created_at.0,
            due_at: it.due_at.map(|time| time.0),
        };
        self.save(pictures.into_iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn delete_pictures(&self, keys: &[PictureKey]) -> Result<()> {
        self.delete_with::<Entity>(Column::PictureKey, keys.iter().map(|key| key.0.to_vec())).await
    }
}

pub(super) fn key(stored: &[u8]) -> Result<PictureKey> {
    stored.try_into().map(PictureKey).map_err(Error::internal)
}

fn picture(row: Model) -> Result<Picture> {
    let key = key(&row.picture_key)?;
    let read = || {
        Some(Picture {
            key,
            owner: UserId(row.uid),
            state: PictureState::from_repr(row.state)?,
            format: Format::from_repr(row.format)?,
            thumbnail_format: Format::from_repr(row.thumbnail_format)?,
            width: row.width.try_into().ok()?,
            height: row.height.try_into().ok()?,
            blurhash: row.blurhash,
            duration_ms: row.duration_ms,
            progress: row.progress,
            failure: row.failure,
            charge: row.charge,
            digest: row.digest,
            created_at: Timestamp(row.created_at),
            due_at: row.due_at.map(Timestamp),
        })
    };
    read().ok_or_else(|| Error::internal(format!("the row of picture {key} is unreadable")))
}
