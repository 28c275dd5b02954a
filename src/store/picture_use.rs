//! What holds each picture.

use std::collections::{HashMap, HashSet};

use entity::picture_use::{Column, Entity, Model};
use entity::{community, evidence, post, submission, user};
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, EntityTrait, IdenStatic, QueryFilter, QuerySelect, QueryTrait};
use strum::VariantArray;

use super::picture::key;
use super::sql::bulk::{KEYS_PER_STATEMENT, by_kind};
use super::{Store, Transaction};
use crate::model::{
    Audience, Exposure, Holder, HolderKind, Picture, PictureKey, PictureState, Result,
};

impl Store {
    pub async fn pictures_held_by(&self, holders: &[Holder]) -> Result<Vec<(Holder, PictureKey)>> {
        let mut found = Vec::new();
        for condition in self.are_held_by(holders) {
            for row in Entity::find().filter(condition).all(&self.sql).await? {
                let holder = HolderKind::from_repr(row.kind).map(|kind| (kind, row.holder_id));
                found.extend(holder.zip(Some(key(&row.picture_key)?)));
            }
        }
        Ok(found)
    }

    /// The kinds that hold each of these, if any do. However often a picture is used, each kind
    /// takes one look at the index.
    pub async fn holder_kinds(
        &self,
        keys: &[PictureKey],
    ) -> Result<HashMap<PictureKey, Vec<HolderKind>>> {
        use entity::picture::{Column::PictureKey as Key, Entity as Pictures};
        let mut found = HashMap::new();
        for keys in keys.chunks(KEYS_PER_STATEMENT) {
            let mut select = Pictures::find().select_only().column(Key).filter(self.are(Key, keys));
            for &kind in HolderKind::VARIANTS {
                let uses = Entity::find().select_only().column(Column::Kind);
                let uses = uses.filter(Column::PictureKey.into_expr().eq(Key.into_expr()));
                let uses = uses.filter(ColumnTrait::eq(&Column::Kind, kind as i16));
                select = select.column_as(Expr::exists(uses.into_query()), format!("{kind:?}"));
            }
            let rows: Vec<(Vec<u8>, bool, bool, bool, bool, bool)> =
                select.into_tuple().all(&self.sql).await?;
            for (picture, a, b, c, d, e) in rows {
                let kinds = HolderKind::VARIANTS.iter().zip([a, b, c, d, e]).filter(|it| it.1);
                found.insert(key(&picture)?, kinds.map(|it| *it.0).collect());
            }
        }
        Ok(found)
    }

    pub async fn exposures(&self, keys: &[PictureKey]) -> Result<Vec<Exposure>> {
        let pictures = self.pictures(keys).await?;
        let shown = pictures.iter().filter(|it| it.state == PictureState::Shown);
        let (mut avatars, mut posted) = (HashSet::new(), HashSet::new());
        for keys in Vec::from_iter(shown.map(|it| it.key)).chunks(KEYS_PER_STATEMENT) {
            let is = |kind: HolderKind| ColumnTrait::eq(&Column::Kind, kind as i16);
            let mut audience = Query::select();
            audience.column(post::Column::Audience).from(post::Entity);
            audience.and_where(post::Column::Tid.into_expr().eq(Column::HolderId.into_expr()));
            let is_public =
                is(HolderKind::Post).and(Expr::from(audience).eq(Audience::Public as i16));
            let uses = Entity::find().filter(self.are(Column::PictureKey, keys));
            let uses = uses
                .filter(is(HolderKind::Profile).or(is(HolderKind::Community)).or(is_public))
                .distinct();
            let uses = uses.select_only().columns([Column::PictureKey, Column::Kind]);
            for (picture, kind) in uses.into_tuple::<(Vec<u8>, i16)>().all(&self.sql).await? {
                let set = if kind == HolderKind::Post as i16 { &mut posted } else { &mut avatars };
                set.insert(key(&picture)?);
            }
        }
        let exposure = |picture: Picture| Exposure {
            is_avatar: avatars.contains(&picture.key),
            is_in_public_post: posted.contains(&picture.key),
            picture,
        };
        Ok(pictures.into_iter().map(exposure).collect())
    }

    /// Those that hold one of these pictures, though they are gone or settled.
    pub async fn stale_holders(&self, keys: &[PictureKey]) -> Result<Vec<Holder>> {
        let mut stale = Vec::new();
        for &kind in HolderKind::VARIANTS.iter().filter(|_| !keys.is_empty()) {
            let (table, id, condition) = match kind {
                HolderKind::Post => (post::Entity.as_str(), "tid", "state = 0"),
                HolderKind::Profile => (user::Entity.as_str(), "uid", "avatar_url LIKE '/%'"),
                HolderKind::Submission => (submission::Entity.as_str(), "id", "settled_at IS NULL"),
                HolderKind::Community => {
                    (community::Entity.as_str(), "id", "picture_url LIKE '/%'")
                }
                HolderKind::Evidence => (evidence::Entity.as_str(), "id", "true"),
            };
            let mut holder = Query::select();
            holder.column(id).from(table).and_where(Expr::cust(condition));
            holder.and_where(Expr::col(id).eq(Column::HolderId.into_expr()));
            let uses = Entity::find().filter(self.are(Column::PictureKey, keys));
            let uses = uses
                .filter(ColumnTrait::eq(&Column::Kind, kind as i16))
                .filter(Expr::exists(holder).not());
            let ids = uses.select_only().column(Column::HolderId).into_tuple::<i64>();
            stale.extend(ids.all(&self.sql).await?.into_iter().map(|id| (kind, id)));
        }
        Ok(stale)
    }

    fn are(&self, column: impl ColumnTrait, keys: &[PictureKey]) -> Expr {
        self.one_of(column.into_expr(), keys.iter().map(|key| key.0.to_vec().into()).collect())
    }

    /// A condition for each statement.
    fn are_held_by(&self, holders: &[Holder]) -> Vec<Expr> {
        let mut conditions = Vec::new();
        for (kind, ids) in by_kind(holders.iter().map(|&(kind, id)| (kind, id.into()))) {
            conditions.extend(ids.chunks(KEYS_PER_STATEMENT).map(|ids| {
                let is_theirs = self.one_of(Column::HolderId.into_expr(), ids.to_vec());
                ColumnTrait::eq(&Column::Kind, kind as i16).and(is_theirs)
            }));
        }
        conditions
    }
}

impl Transaction {
    pub async fn insert_picture_uses(
        &self,
        uses: impl Iterator<Item = (Holder, PictureKey)>,
    ) -> Result<()> {
        let row = |((kind, holder_id), key): (Holder, PictureKey)| Model {
            kind: kind as i16,
            holder_id,
            picture_key: key.0.to_vec(),
        };
        self.insert(uses.map(row).collect::<Vec<_>>()).await
    }

    pub async fn delete_picture_uses(&self, holders: &[Holder]) -> Result<()> {
        for condition in self.are_held_by(holders) {
            self.sql
                .send(Entity.as_str(), &Entity::delete_many().filter(condition).into_query())
                .await?;
        }
        Ok(())
    }

    /// But for those of evidence.
    pub async fn delete_uses_of(&self, keys: &[PictureKey]) -> Result<()> {
        let uses = Entity::delete_many().filter(self.are(Column::PictureKey, keys));
        uses.filter(ColumnTrait::ne(&Column::Kind, HolderKind::Evidence as i16))
            .exec(&self.sql)
            .await?;
        Ok(())
    }
}
