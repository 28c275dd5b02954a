//! The queue of polls that have yet to close, or to tell their voters.

use std::ops::RangeInclusive;

use entity::open_poll::{Column, Entity, Model};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::model::{OpenPoll, PostId, Result, Timestamp};
use crate::store::{Store, Transaction};

impl Store {
    pub async fn open_polls(&self, posts: &[PostId]) -> Result<Vec<OpenPoll>> {
        let rows = self.rows_with::<Entity>(Column::Tid, posts.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().map(open_poll).collect())
    }

    /// The earliest due first.
    pub async fn next_polls(&self, limit: u64) -> Result<Vec<OpenPoll>> {
        let rows = Entity::find().order_by_asc(Column::DueAt).limit(limit).all(&self.sql).await?;
        Ok(rows.into_iter().map(open_poll).collect())
    }

    pub async fn open_polls_within(&self, ids: &RangeInclusive<i64>) -> Result<Vec<OpenPoll>> {
        let rows = Entity::find().filter(Column::Tid.between(*ids.start(), *ids.end()));
        Ok(rows.all(&self.sql).await?.into_iter().map(open_poll).collect())
    }
}

impl Transaction {
    pub async fn save_open_polls(
        &self,
        (polls, ended): (Vec<OpenPoll>, Vec<PostId>),
    ) -> Result<()> {
        let row = |it: OpenPoll| Model { tid: it.post.0, due_at: it.due_at.0, told_id: it.told };
        self.save(Vec::from_iter(polls.into_iter().map(row))).await?;
        self.delete_with::<Entity>(Column::Tid, ended.iter().map(|id| id.0)).await
    }
}

fn open_poll(row: Model) -> OpenPoll {
    OpenPoll { post: PostId(row.tid), due_at: Timestamp(row.due_at), told: row.told_id }
}
