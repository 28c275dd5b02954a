use entity::emoji::{Column, Entity, Model};
use sea_orm::{EntityTrait, QueryOrder};

use crate::model::{Emoji, Result};
use crate::store::{Store, Transaction};

impl Store {
    pub async fn emoji(&self) -> Result<Emoji> {
        let rows = Entity::find().order_by_asc(Column::Mark).all(&self.sql).await?;
        Ok(Emoji(rows.into_iter().map(|row| row.emoji.into()).collect()))
    }
}

impl Transaction {
    pub async fn save_emoji(&self, all: &Emoji) -> Result<()> {
        let rows =
            (0..).zip(all.0.iter()).map(|(mark, emoji)| Model { mark, emoji: emoji.to_string() });
        self.save(Vec::from_iter(rows)).await
    }
}
