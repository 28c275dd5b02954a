//! What was removed from each list, and when. Unlike the log this is indexed by list and never
//! pruned, so a stream resumes at the same cost however much happened elsewhere.

use entity::removal;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::list::owner;
use super::{Store, Transaction};
use crate::model::{ListId, Position, PostId, Result};

#[derive(Clone, Copy, Debug)]
pub struct Removal {
    pub list: ListId,
    pub position: Position,
    pub post: PostId,
}

/// None for the lists that have no stream.
fn kind(list: ListId) -> Option<i16> {
    match list {
        ListId::Authored(_) => Some(1),
        ListId::Topic(_) => Some(2),
        ListId::Mentions(_) => Some(3),
        _ => None,
    }
}

impl Store {
    /// Oldest first. `lists` are all of one kind.
    pub async fn removals(
        &self,
        lists: &[ListId],
        after: Position,
        up_to: Position,
        limit: usize,
    ) -> Result<Vec<(Position, PostId)>> {
        use removal::Column;
        let Some(kind) = lists.first().copied().and_then(kind) else { return Ok(Vec::new()) };
        let owners = lists.iter().map(|&list| owner(list).into()).collect();
        let rows = removal::Entity::find()
            .filter(Column::List.eq(kind))
            .filter(self.one_of(Column::Owner.into_expr(), owners))
            .filter(Column::Position.gt(after.0))
            .filter(Column::Position.lte(up_to.0))
            .order_by_asc(Column::Position)
            .limit(limit as u64);
        Ok(rows
            .all(&self.sql)
            .await?
            .iter()
            .map(|row| (Position(row.position), PostId(row.tid)))
            .collect())
    }
}

impl Transaction {
    pub async fn insert_removals(&self, removals: &[Removal]) -> Result<()> {
        let row = |&Removal { list, position, post }: &Removal| {
            Some(removal::Model {
                list: kind(list)?,
                owner: owner(list),
                position: position.0,
                tid: post.0,
            })
        };
        self.insert(removals.iter().filter_map(row).collect::<Vec<_>>()).await
    }
}
