//! Read markers and muted words.

use entity::{muted_words, read_marker};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::{Store, Transaction};
use crate::model::{Error, Markers, MutedWord, Result, SortKey, Timestamp, UserId};

impl Store {
    /// For those who have any.
    pub async fn muted_words(&self, users: &[UserId]) -> Result<Vec<(UserId, Vec<MutedWord>)>> {
        let rows = self
            .rows_with::<muted_words::Entity>(
                muted_words::Column::Uid,
                users.iter().map(|user| user.0),
            )
            .await?;
        let words = |row: muted_words::Model| {
            Ok((UserId(row.uid), serde_json::from_str(&row.words).map_err(Error::internal)?))
        };
        rows.into_iter().map(words).collect()
    }

    /// Those whose next word ends first, with when.
    pub async fn mute_ends(&self, limit: u64) -> Result<Vec<(UserId, Timestamp)>> {
        use muted_words::Column::{NextEnd, Uid};
        let timed = muted_words::Entity::find()
            .select_only()
            .columns([Uid, NextEnd])
            .filter(NextEnd.is_not_null());
        let ends: Vec<(i64, i64)> =
            timed.order_by_asc(NextEnd).limit(limit).into_tuple().all(&self.sql).await?;
        Ok(ends.into_iter().map(|(user, end)| (UserId(user), Timestamp(end))).collect())
    }

    pub async fn markers(&self, users: &[UserId]) -> Result<Vec<(UserId, Markers)>> {
        let rows = self
            .rows_with::<read_marker::Entity>(
                read_marker::Column::Uid,
                users.iter().map(|user| user.0),
            )
            .await?;
        let markers = |row: read_marker::Model| {
            let keys = [
                (row.home_time, row.home_id),
                (row.mentions_time, row.mentions_id),
                (row.notifications_time, row.notifications_id),
            ];
            (UserId(row.uid), Markers(keys.map(|(time, id)| SortKey::new(time, id))))
        };
        Ok(rows.into_iter().map(markers).collect())
    }
}

impl Transaction {
    pub async fn save_muted_words(
        &self,
        (stored, emptied): (Vec<(UserId, Vec<MutedWord>)>, Vec<UserId>),
    ) -> Result<()> {
        let row = |(user, words): (UserId, Vec<MutedWord>)| {
            let next_end = words.iter().filter_map(|it| it.until).min().map(|it| it.0);
            Ok(muted_words::Model {
                uid: user.0,
                words: serde_json::to_string(&words).map_err(Error::internal)?,
                next_end,
            })
        };
        self.save(stored.into_iter().map(row).collect::<Result<Vec<_>>>()?).await?;
        self.delete_with::<muted_words::Entity>(
            muted_words::Column::Uid,
            emptied.iter().map(|user| user.0),
        )
        .await
    }

    pub async fn save_markers(&self, markers: &[(UserId, Markers)]) -> Result<()> {
        let row = |&(user, Markers([home, mentions, notifications])): &(UserId, Markers)| {
            read_marker::Model {
                uid: user.0,
                home_time: home.time.0,
                home_id: home.id,
                mentions_time: mentions.time.0,
                mentions_id: mentions.id,
                notifications_time: notifications.time.0,
                notifications_id: notifications.id,
            }
        };
        self.save(markers.iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn delete_markers(&self, users: &[UserId]) -> Result<()> {
        self.delete_with::<read_marker::Entity>(
            read_marker::Column::Uid,
            users.iter().map(|user| user.0),
        )
        .await
    }
}
