use entity::read_marker;

use super::{Store, Transaction};
use crate::model::{Markers, Result, SortKey, UserId};

impl Store {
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
