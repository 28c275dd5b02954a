use std::collections::HashMap;
use std::ops::RangeInclusive;

use entity::revision::{Column, Entity, Model};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use crate::model::{Error, PostId, Result, Revision, Timestamp, UserId};
use crate::store::sql::bulk::{KEYS_PER_STATEMENT, by_kind};
use crate::store::{Store, Transaction};

impl Store {
    /// Newest first, for each post that has any.
    pub async fn revisions(&self, posts: &[PostId]) -> Result<HashMap<PostId, Vec<Revision>>> {
        let mut rows = self.rows_with::<Entity>(Column::Tid, posts.iter().map(|id| id.0)).await?;
        rows.sort_unstable_by_key(|row| -row.number);
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for row in rows {
            found.entry(PostId(row.tid)).or_default().push(Revision {
                post: PostId(row.tid),
                author: UserId(row.uid),
                number: row.number,
                content: row.content,
                attachments: serde_json::from_str(&row.attachments).map_err(Error::internal)?,
                created_at: Timestamp(row.created_at),
            });
        }
        Ok(found)
    }

    /// About how much memory `revisions` would take.
    pub async fn revision_bytes(&self, posts: &[PostId]) -> Result<usize> {
        let size = self.size_of_texts(["content", "attachments"]);
        let mut bytes = 0;
        for posts in posts.chunks(KEYS_PER_STATEMENT) {
            let rows = Entity::find().filter(self.id_in(Column::Tid.into_expr(), posts));
            let sizes = rows.select_only().exprs(size.clone()).into_tuple::<i64>();
            let sizes = sizes.all(&self.sql).await?.into_iter();
            bytes += sizes.map(|size| size as usize + size_of::<Revision>()).sum::<usize>();
        }
        Ok(bytes)
    }

    /// Those of these posts that have any, whether or not they exist.
    pub async fn revised_posts(&self, ids: &RangeInclusive<i64>) -> Result<Vec<PostId>> {
        let rows = Entity::find().filter(Column::Tid.between(*ids.start(), *ids.end()));
        let ids = rows.select_only().column(Column::Tid).distinct().into_tuple();
        Ok(ids.all(&self.sql).await?.into_iter().map(PostId).collect())
    }
}

impl Transaction {
    /// No two may be for one slot.
    pub async fn save_revisions(&self, revisions: Vec<Revision>) -> Result<()> {
        let row = |it: Revision| {
            Ok(Model {
                tid: it.post.0,
                slot: it.slot(),
                uid: it.author.0,
                number: it.number,
                attachments: serde_json::to_string(&it.attachments).map_err(Error::internal)?,
                content: it.content,
                created_at: it.created_at.0,
            })
        };
        self.save(revisions.into_iter().map(row).collect::<Result<Vec<_>>>()?).await
    }

    pub async fn delete_revisions_in(&self, slots: &[(PostId, i16)]) -> Result<()> {
        for (slot, posts) in by_kind(slots.iter().map(|&(post, slot)| (slot, post))) {
            let row = Entity::delete_many().filter(self.id_in(Column::Tid.into_expr(), &posts));
            row.filter(Column::Slot.eq(slot)).exec(&self.sql).await?;
        }
        Ok(())
    }

    pub async fn delete_revisions(&self, posts: &[PostId]) -> Result<()> {
        self.delete_with::<Entity>(Column::Tid, posts.iter().map(|id| id.0)).await
    }
}
