//! The query for one list, through its own index.

use entity::{mention, notification, post, post_topic};
use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use sea_orm::sea_query::{Expr, ExprTrait, Query, SelectStatement};
use sea_orm::{DbBackend, IdenStatic, QueryResult, Statement};

use super::Store;
use super::bounds::Bounds;
use super::edge_table::{EdgeIndex, EdgeTable};
use crate::model::{Audience, Entry, ListId, PostState, Result, SortKey, UserId};

/// What every list's query selects, and `entry` reads.
pub(super) const COLUMNS: [&str; 6] = ["time", "id", "uid", "src_tid", "src_uid", "audience"];

const BY_AUTHOR: &str = "posts_by_author";

impl Store {
    /// The list of this kind that belongs to `owner`.
    pub(super) fn select_list(&self, kind: ListId, owner: Expr, bounds: Bounds) -> SelectStatement {
        use post::Column::{SrcTid, Uid, ViaTid};
        let (backend, is) = (self.backend(), |column| Some(posts(column).eq(owner.clone())));
        match kind {
            ListId::Authored(_) => select_posts(BY_AUTHOR, is(Uid), bounds),
            ListId::Reposts(_) => select_posts("posts_by_source", is(SrcTid), bounds),
            ListId::Relays(_) => select_posts("posts_by_via", is(ViaTid), bounds),
            ListId::Public => select_posts("posts_by_time", None, bounds),
            ListId::Topic(_) => {
                let column = (post_topic::Entity.as_str(), post_topic::Column::Kid.as_str());
                select_links("post_topics_by_topic", column, owner, bounds)
            }
            ListId::Mentions(_) => {
                let column = (mention::Entity.as_str(), mention::Column::Uid.as_str());
                select_links("mentions_by_user", column, owner, bounds)
            }
            ListId::Notifications(_) => select_notifications(owner, bounds),
            ListId::EdgesFrom(kind, _) => {
                EdgeTable::of(kind).by_owner().select(backend, owner, bounds)
            }
            ListId::EdgesTo(kind, _) => {
                EdgeTable::of(kind).by_target().select(backend, owner, bounds)
            }
        }
    }

    /// Where SQLite has a choice of indexes it must be told which, and SeaORM has no way to.
    pub(super) fn build_for(&self, kind: ListId, select: &SelectStatement) -> Statement {
        let mut statement = self.backend().build(select);
        let edges = |index: EdgeIndex| (index.table.name, index.name);
        let (table, index) = match kind {
            _ if self.backend() != DbBackend::Sqlite => return statement,
            ListId::Authored(_) => (post::Entity.as_str(), BY_AUTHOR),
            ListId::EdgesFrom(kind, _) => edges(EdgeTable::of(kind).by_owner()),
            ListId::EdgesTo(kind, _) => edges(EdgeTable::of(kind).by_target()),
            _ => return statement,
        };
        let from = format!("FROM \"{table}\"");
        statement.sql = statement.sql.replace(&from, &format!("{from} INDEXED BY {index}"));
        statement
    }
}

pub(super) fn owner(list: ListId) -> i64 {
    match list {
        ListId::Authored(user) | ListId::Mentions(user) | ListId::Notifications(user) => user.0,
        ListId::Topic(topic) => topic.0,
        ListId::Reposts(post) | ListId::Relays(post) => post.0,
        ListId::Public => 0,
        ListId::EdgesFrom(_, owner) => owner.0,
        ListId::EdgesTo(_, target) => target,
    }
}

/// The merge of these authors' lists.
pub(super) fn select_authors(authors: Vec<i64>, bounds: Bounds) -> SelectStatement {
    select_posts(BY_AUTHOR, Some(posts(post::Column::Uid).is_in(authors)), bounds)
}

fn posts(column: post::Column) -> Expr {
    Expr::col((post::Entity, column))
}

fn post_columns() -> [Expr; 4] {
    use post::Column::{Audience, SrcTid, SrcUid, Uid};
    [Uid, SrcTid, SrcUid, Audience].map(posts)
}

fn select_posts(index: &'static str, condition: Option<Expr>, bounds: Bounds) -> SelectStatement {
    let is_live = posts(post::Column::State).eq(Expr::Constant((PostState::Live as i16).into()));
    let mut select = Query::select();
    select.from(post::Entity).and_where(is_live).and_where_option(condition);
    let key = [post::Column::Timeline, post::Column::Tid].map(posts);
    finish(select, index, key, post_columns(), bounds)
}

/// Tables C and D differ only in their owner's column.
fn select_links(
    index: &'static str,
    (table, column): (&'static str, &'static str),
    owner: Expr,
    bounds: Bounds,
) -> SelectStatement {
    let links = |column: post::Column| Expr::col((table, column));
    let mut select = Query::select();
    select
        .from(table)
        .inner_join(post::Entity, links(post::Column::Tid).eq(posts(post::Column::Tid)))
        .and_where(Expr::col((table, column)).eq(owner));
    let key = [post::Column::Timeline, post::Column::Tid].map(links);
    finish(select, index, key, post_columns(), bounds)
}

fn select_notifications(owner: Expr, bounds: Bounds) -> SelectStatement {
    use notification::Column::{ActorUid, CreatedAt, Id, SrcUid, Uid, WithdrawnAt};
    let column = |column| Expr::col((notification::Entity, column));
    let mut select = Query::select();
    select.from(notification::Entity).and_where(column(Uid).eq(owner));
    select.and_where(column(WithdrawnAt).is_null());
    let key = [CreatedAt, Id].map(column);
    let rest = [column(ActorUid), column(SrcUid), column(SrcUid), Expr::cust("NULL")];
    finish(select, "notifications_by_user", key, rest, bounds)
}

/// `key` and `rest` are the `COLUMNS`.
fn finish(
    mut select: SelectStatement,
    index: &'static str,
    key: [Expr; 2],
    rest: [Expr; 4],
    bounds: Bounds,
) -> SelectStatement {
    // Left alone, MariaDB may walk a long list from its top to reach the cursor.
    select.force_index(index, IndexHintScope::All);
    for (column, name) in key.iter().cloned().chain(rest).zip(COLUMNS) {
        select.expr_as(column, name);
    }
    let [time, id] = key;
    bounds.apply(&mut select, time, id);
    select
}

pub(super) fn entry(row: &QueryResult) -> Result<Entry> {
    let user = |index| {
        row.try_get_by_index::<Option<i64>>(index).map(|id| id.map_or(UserId::NOBODY, UserId))
    };
    let is_repost = row.try_get_by_index::<Option<i64>>(3)?.is_some();
    Ok(Entry {
        key: SortKey::new(row.try_get_by_index(0)?, row.try_get_by_index(1)?),
        author: user(2)?,
        source_author: if is_repost { Some(user(4)?) } else { None },
        audience: row.try_get_by_index::<Option<i16>>(5)?.map(Audience::stored).unwrap_or_default(),
    })
}
