//! What was removed from each list, and when. Unlike the log this is indexed by list and never
//! pruned, so a stream resumes at the same cost however much happened elsewhere.

use entity::removal;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::single::owner;
use crate::model::{Audience, ListId, Position, PostId, Removal, Result, Shift};
use crate::store::sql::bulk::by_kind;
use crate::store::{Store, Transaction};

/// None for the lists that have no stream.
fn kind(list: ListId) -> Option<i16> {
    match list {
        ListId::Authored(_) => Some(1),
        ListId::Topic(_) => Some(2),
        ListId::Mentions(_) => Some(3),
        ListId::Community(_) => Some(4),
        ListId::QUOTED => Some(5),
        _ => None,
    }
}

impl Store {
    /// Oldest first. One that left several of the lists comes once for each.
    pub async fn removals(
        &self,
        lists: &[ListId],
        after: Position,
        up_to: Position,
        limit: usize,
    ) -> Result<Vec<Removal>> {
        use removal::Column;
        let mut rows = Vec::new();
        for (kind, owners) in
            by_kind(lists.iter().filter_map(|&it| Some((kind(it)?, owner(it).into()))))
        {
            let select = removal::Entity::find()
                .filter(Column::List.eq(kind))
                .filter(self.one_of(Column::Owner.into_expr(), owners))
                .filter(Column::Position.gt(after.0))
                .filter(Column::Position.lte(up_to.0));
            rows.extend(
                select.order_by_asc(Column::Position).limit(limit as u64).all(&self.sql).await?,
            );
        }
        rows.sort_by_key(|row| row.position);
        let removal = |row: removal::Model| Removal {
            position: Position(row.position),
            post: PostId(row.tid),
            audience: Audience::stored(row.audience),
            facets: row.facets.map(Into::into),
            kept_for: row.kept_for.map(|code| Audience::stored(code as i16)),
            shift: row.shift.and_then(|code| Shift::from_repr(code as usize)),
        };
        Ok(rows.into_iter().take(limit).map(removal).collect())
    }
}

impl Transaction {
    pub async fn insert_removals(&self, removals: &[(ListId, Removal)]) -> Result<()> {
        let row = |&(list, removal): &(ListId, Removal)| {
            let Removal { position, post, audience, facets, kept_for, shift } = removal;
            Some(removal::Model {
                list: kind(list)?,
                owner: owner(list),
                position: position.0,
                tid: post.0,
                audience: audience as i16,
                facets: facets.map(Into::into),
                kept_for: kept_for.map(|audience| audience as i64),
                shift: shift.map(|shift| shift as i64),
            })
        };
        self.insert(removals.iter().filter_map(row).collect::<Vec<_>>()).await
    }
}
