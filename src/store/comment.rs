use entity::comment::{self, Column};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::{Store, Transaction};
use crate::model::{
    Comment, CommentCounts, CommentId, Error, PostId, PostState, Result, Timestamp, UserId,
};

impl Store {
    pub async fn comments(&self, ids: &[CommentId]) -> Result<Vec<Comment>> {
        let rows = self.rows_with::<comment::Entity>(Column::Id, ids.iter().map(|id| id.0)).await?;
        rows.into_iter().map(Comment::try_from).collect()
    }

    /// Some of the user's live ones.
    pub(super) async fn comments_by(&self, user: UserId, limit: usize) -> Result<Vec<Comment>> {
        let rows = live().filter(Column::Uid.eq(user.0)).limit(limit as u64).all(&self.sql).await?;
        rows.into_iter().map(Comment::try_from).collect()
    }
}

pub(super) fn live() -> sea_orm::Select<comment::Entity> {
    comment::Entity::find().filter(Column::State.eq(PostState::Live as i16))
}

impl Transaction {
    pub async fn save_comments(&self, comments: Vec<Comment>) -> Result<()> {
        let row = |comment: Comment| {
            Ok(comment::Model {
                id: comment.id.0,
                tid: comment.post.0,
                uid: comment.author.0,
                parent_id: comment.parent.map(i64::from),
                content: comment.content.to_string(),
                links: serde_json::to_string(&comment.links).map_err(Error::internal)?,
                created_at: comment.created_at.0,
                state: comment.state as i16,
                like_count: comment.counts.likes,
                reply_count: comment.counts.replies,
            })
        };
        self.save(comments.into_iter().map(row).collect::<Result<Vec<_>>>()?).await
    }
}

impl TryFrom<comment::Model> for Comment {
    type Error = Error;

    fn try_from(row: comment::Model) -> Result<Self> {
        Ok(Self {
            id: CommentId(row.id),
            post: PostId(row.tid),
            author: UserId(row.uid),
            parent: row.parent_id.map(CommentId),
            content: row.content.into(),
            links: serde_json::from_str(&row.links).map_err(Error::internal)?,
            created_at: Timestamp(row.created_at),
            state: PostState::from_repr(row.state).unwrap_or(PostState::Removed),
            counts: CommentCounts { likes: row.like_count, replies: row.reply_count },
        })
    }
}
