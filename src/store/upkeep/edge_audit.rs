//! What `tidings check` asks about edges of any kind.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use entity::notification::Column::{ActorUid, Kind, Tid, Uid, WithdrawnAt};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{Condition, ConnectionTrait};

use crate::model::{EdgeKind, Mark, Relation, Result, Tallies, Target, UserId};
use crate::store::Store;
use crate::store::sql::edge_table::{EdgeTable, ID, MARK, OWNER};

impl Store {
    /// How many there are for each of `ids` that has any in the column `end`.
    pub(super) async fn count_edges(
        &self,
        kind: EdgeKind,
        end: &'static str,
        ids: &RangeInclusive<i64>,
    ) -> Result<HashMap<i64, i64>> {
        let mut select = EdgeTable::of(kind).rows();
        select.column(end).expr(Expr::col(end).count()).group_by_col(end);
        select.and_where(Expr::col(end).between(*ids.start(), *ids.end()));
        let rows = self.sql.query_all(&select).await?;
        rows.iter().map(|row| Ok(row.try_get_many_by_index()?)).collect()
    }

    /// What the rows of these posts should count, for those that have any likes or votes.
    pub async fn true_tallies(&self, ids: &RangeInclusive<i64>) -> Result<HashMap<i64, Tallies>> {
        let mut found = HashMap::<_, Tallies>::new();
        for kind in [EdgeKind::Like, EdgeKind::Vote] {
            let table = EdgeTable::of(kind);
            let (mut select, groups) = (table.rows(), [table.target, MARK]);
            select.columns(groups).expr(Expr::col(ID).count()).group_by_columns(groups);
            select.and_where(Expr::col(table.target).between(*ids.start(), *ids.end()));
            for row in self.sql.query_all(&select).await? {
                let (post, mark, count) = row.try_get_many_by_index()?;
                found.entry(post).or_default().count(kind, Mark(mark), count);
            }
        }
        Ok(found)
    }

    /// The ties of `relation` whose two users also have one of `other`, which is owned by one of
    /// `ids`, and leads the same way or the opposite.
    pub async fn ties_beside(
        &self,
        relation: Relation,
        other: Relation,
        is_opposite: bool,
        ids: &RangeInclusive<i64>,
    ) -> Result<Vec<(UserId, UserId)>> {
        let [ours, theirs] = [relation, other].map(|it| EdgeTable::of(EdgeKind::Tie(it)));
        let ends =
            |table: &EdgeTable| [OWNER, table.target].map(|end| Expr::col((table.name, end)));
        let ([mut a, mut b], [owner, target]) = (ends(&ours), ends(&theirs));
        if is_opposite {
            (a, b) = (b, a);
        }
        let mut select = theirs.rows();
        select.exprs(ends(&ours)).inner_join(ours.name, a.eq(owner.clone()).and(b.eq(target)));
        select.and_where(owner.between(*ids.start(), *ids.end()));
        let mut found = Vec::new();
        for row in self.sql.query_all(&select).await? {
            let (user, target) = row.try_get_many_by_index()?;
            found.push((UserId(user), UserId(target)));
        }
        Ok(found)
    }
}

/// Matches the notifications that still stand for edges that do not.
pub fn without_their_edges() -> Condition {
    let ours = |column| Expr::col((entity::notification::Entity, column));
    let mut baseless = Condition::any();
    for &kind in EdgeKind::PLAIN {
        let (table, rules) = (EdgeTable::of(kind), kind.rules());
        for &notification in rules.notifications {
            let (owner, other) =
                if notification.is_answer() { (Uid, ActorUid) } else { (ActorUid, Uid) };
            let target = match rules.target {
                Target::User => other,
                Target::Comment => entity::notification::Column::CommentId,
                _ => Tid,
            };
            let mut edge = table.rows();
            edge.column((table.name, ID));
            edge.and_where(Expr::col((table.name, OWNER)).eq(ours(owner)));
            edge.and_where(Expr::col((table.name, table.target)).eq(ours(target)));
            baseless =
                baseless.add(ours(Kind).eq(notification as i16).and(Expr::exists(edge).not()));
        }
    }
    Condition::all().add(ours(WithdrawnAt).is_null()).add(baseless)
}
