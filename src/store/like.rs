use std::collections::HashMap;

use entity::like::{self, Column};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{Store, Transaction};
use crate::model::{Edge, EdgeKind, PostId, Result, UserId};

#[derive(Clone, Copy)]
pub struct Like {
    pub id: i64,
    pub user: UserId,
    pub post: PostId,
}

impl Like {
    pub fn edge(self) -> Edge {
        Edge { kind: EdgeKind::Like, id: self.id, owner: self.user, target: self.post.0 }
    }
}

impl Store {
    /// The row id of each pair that is a like, and perhaps of other pairs of the same users and posts.
    pub async fn liked(
        &self,
        pairs: &[(UserId, PostId)],
    ) -> Result<HashMap<(UserId, PostId), i64>> {
        let mut pairs = pairs.to_vec();
        pairs.sort_unstable();
        let mut found = HashMap::new();
        for chunk in pairs.chunks(256) {
            let users = chunk.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0.0.into()).collect();
            let posts = chunk.iter().map(|(_, post)| post.0.into()).collect();
            let select = like::Entity::find().filter(self.one_of(Column::Uid.into_expr(), users));
            let rows =
                select.filter(self.one_of(Column::Tid.into_expr(), posts)).all(&self.sql).await?;
            found.extend(rows.iter().map(|row| ((UserId(row.uid), PostId(row.tid)), row.id)));
        }
        Ok(found)
    }
}

impl Transaction {
    pub async fn insert_likes(&self, likes: &[Like]) -> Result<()> {
        self.insert(
            likes
                .iter()
                .map(|it| like::Model { id: it.id, uid: it.user.0, tid: it.post.0 })
                .collect::<Vec<_>>(),
        )
        .await
    }

    pub async fn delete_likes(&self, likes: &[Like]) -> Result<()> {
        self.delete_with::<like::Entity>(
            Column::Id,
            likes.iter().map(|like| like.id).collect::<Vec<_>>(),
        )
        .await
    }

    pub async fn delete_likes_of(&self, posts: &[PostId]) -> Result<()> {
        self.delete_with::<like::Entity>(Column::Tid, posts.iter().map(|post| post.0)).await
    }
}
