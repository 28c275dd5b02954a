//! The queue of what is to be done about posts.

use std::ops::RangeInclusive;

use entity::errand::{Column, Entity, Model};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::model::{Errand, ErrandKind, PostId, Result, Timestamp};
use crate::store::sql::bulk::by_kind;
use crate::store::{Store, Transaction};

impl Store {
    /// And any others about the same posts.
    pub async fn errands(&self, keys: &[(PostId, ErrandKind)]) -> Result<Vec<Errand>> {
        self.rows_with::<Entity>(Column::Tid, keys.iter().map(|it| it.0.0)).await.map(errands)
    }

    /// The earliest due first.
    pub async fn next_errands(&self, limit: u64) -> Result<Vec<Errand>> {
        Ok(errands(Entity::find().order_by_asc(Column::DueAt).limit(limit).all(&self.sql).await?))
    }

    pub async fn errands_within(&self, ids: &RangeInclusive<i64>) -> Result<Vec<Errand>> {
        let rows = Entity::find().filter(Column::Tid.between(*ids.start(), *ids.end()));
        Ok(errands(rows.all(&self.sql).await?))
    }
}

impl Transaction {
    pub async fn save_errands(
        &self,
        (stored, ended): (Vec<Errand>, Vec<(PostId, ErrandKind)>),
    ) -> Result<()> {
        let row = |it: Errand| Model {
            tid: it.post.0,
            kind: it.kind as i16,
            due_at: it.due_at.0,
            told_id: it.told,
            last_id: it.last,
        };
        self.save(Vec::from_iter(stored.into_iter().map(row))).await?;
        for (kind, posts) in by_kind(ended.into_iter().map(|(post, kind)| (kind as i16, post))) {
            let rows = Entity::delete_many().filter(self.id_in(Column::Tid.into_expr(), &posts));
            rows.filter(ColumnTrait::eq(&Column::Kind, kind)).exec(&self.sql).await?;
        }
        Ok(())
    }
}

fn errands(rows: Vec<Model>) -> Vec<Errand> {
    let errand = |row: Model| {
        let kind = ErrandKind::from_repr(row.kind)?;
        Some(Errand {
            post: PostId(row.tid),
            kind,
            due_at: Timestamp(row.due_at),
            told: row.told_id,
            last: row.last_id,
        })
    };
    rows.into_iter().filter_map(errand).collect()
}
