//! Table B.

use entity::topic;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait};

use super::{Store, Transaction};
use crate::model::{NameKey, Result, Scan, SortKey, Timestamp, Topic, TopicCounts, TopicId};
use crate::text;

impl Store {
    pub async fn topics(&self, ids: &[TopicId]) -> Result<Vec<Topic>> {
        let rows =
            self.rows_with::<topic::Entity>(topic::Column::Kid, ids.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().map(Topic::from).collect())
    }

    pub async fn topics_titled(&self, keys: &[NameKey]) -> Result<Vec<(NameKey, Topic)>> {
        let rows =
            self.rows_with::<topic::Entity>(topic::Column::TitleKey, keys.iter().cloned()).await?;
        Ok(rows.into_iter().map(|row| (row.title_key.clone(), row.into())).collect())
    }

    /// The topics that have posts, by the time of their latest.
    pub async fn active_topics(&self, scan: Scan) -> Result<Vec<(SortKey, TopicId)>> {
        let mut select = topic::Entity::find().filter(topic::Column::Lastupdatime.is_not_null());
        scan.apply(
            QueryTrait::query(&mut select),
            topic::Column::Lastupdatime.into_expr(),
            topic::Column::Kid.into_expr(),
        );
        let rows = select.all(&self.sql).await?.into_iter();
        Ok(rows
            .map(|row| (SortKey::new(row.lastupdatime.unwrap_or(0), row.kid), TopicId(row.kid)))
            .collect())
    }
}

impl Transaction {
    pub async fn insert_topics(&self, topics: &[&Topic]) -> Result<()> {
        self.insert(topics.iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn update_topics(&self, topics: &[&Topic]) -> Result<()> {
        self.save(topics.iter().map(row).collect::<Vec<_>>()).await
    }
}

fn row(topic: &&Topic) -> topic::Model {
    topic::Model {
        kid: topic.id.0,
        title: topic.title.clone(),
        title_key: text::topic_key(topic),
        lastupdatime: topic.counts.last_post_at.map(|time| time.0),
        total: topic.counts.total,
    }
}

impl From<topic::Model> for Topic {
    fn from(row: topic::Model) -> Self {
        let counts =
            TopicCounts { total: row.total, last_post_at: row.lastupdatime.map(Timestamp) };
        let is_twin = text::is_twin(&row.title, &row.title_key);
        Self { id: TopicId(row.kid), title: row.title, is_twin, counts }
    }
}
