use entity::webhook::{Column, Entity, Model};
use sea_orm::{EntityTrait, QueryOrder};

use super::{Store, Transaction};
use crate::model::{Error, EventKinds, Position, Progress, Result, Timestamp, Webhook};

impl Store {
    /// Oldest first.
    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        let webhook = |row: Model| {
            let (failures, last_failure) = (row.failures, row.last_failure);
            Ok(Webhook {
                id: row.id,
                url: row.url.parse().map_err(Error::internal)?,
                secret: row.secret,
                kinds: EventKinds(row.kinds),
                progress: Progress { delivered: Position(row.delivered), failures, last_failure },
                sender: row.sender,
                held_until: Timestamp(row.held_until),
            })
        };
        let rows = Entity::find().order_by_asc(Column::Id).all(&self.sql).await?;
        rows.into_iter().map(webhook).collect()
    }

    pub async fn webhook(&self, id: i64) -> Result<Option<Webhook>> {
        Ok(self.webhooks().await?.into_iter().find(|webhook| webhook.id == id))
    }
}

impl Transaction {
    pub async fn save_webhook(&self, webhook: Webhook) -> Result<()> {
        self.save([Model {
            id: webhook.id,
            url: webhook.url.into(),
            secret: webhook.secret,
            kinds: webhook.kinds.0,
            delivered: webhook.progress.delivered.0,
            sender: webhook.sender,
            held_until: webhook.held_until.0,
            failures: webhook.progress.failures,
            last_failure: webhook.progress.last_failure,
        }])
        .await
    }

    pub async fn delete_webhook(&self, id: i64) -> Result<()> {
        self.delete_with::<Entity>(Column::Id, [id]).await
    }
}
