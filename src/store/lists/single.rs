//! The query for one list, through its own index.

use entity::{comment, mention, notification, post, post_topic};
use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use sea_orm::sea_query::{Expr, ExprTrait, Func, Query, SelectStatement};
use sea_orm::{DbBackend, IdenStatic, QueryResult, Statement};

use crate::model::{
    Audience, EdgeKind, Entry, ListId, Origin, PostState, Result, Sieve, SortKey, UserId,
};
use crate::store::Store;
use crate::store::sql::bounds::Bounds;
use crate::store::sql::edge_table::{EdgeIndex, EdgeTable};

/// What every list's query selects, and `entry` reads. Of an original, `src_uid` is its community.
pub const COLUMNS: [&str; 7] = ["time", "id", "uid", "src_tid", "src_uid", "audience", "facets"];

/// The index that a list is read through.
pub struct Index {
    pub table: &'static str,
    pub name: &'static str,
}

impl Index {
    /// The index for a sieve holds only the rows that pass the sieve.
    pub fn of(kind: ListId, Sieve { drops_reposts, drops_restricted, .. }: Sieve) -> Self {
        let [posts, topics, mentions] =
            [post::Entity.as_str(), post_topic::Entity.as_str(), mention::Entity.as_str()];
        let edges = |index: EdgeIndex| (index.table.name, index.name);
        let (table, name) = match kind {
            ListId::Authored(_) if drops_reposts => (posts, "posts_by_author_original"),
            ListId::Authored(_) => (posts, "posts_by_author"),
            ListId::Community(_) => (posts, "posts_by_community"),
            ListId::Reposts(_) => (posts, "posts_by_source"),
            ListId::Relays(_) => (posts, "posts_by_via"),
            ListId::Public if drops_restricted => (posts, "posts_by_time_public"),
            ListId::Public => (posts, "posts_by_time"),
            ListId::Topic(_) if drops_reposts => (topics, "post_topics_by_topic_original"),
            ListId::Topic(_) => (topics, "post_topics_by_topic"),
            ListId::Mentions(_) if drops_reposts => (mentions, "mentions_by_user_original"),
            ListId::Mentions(_) => (mentions, "mentions_by_user"),
            ListId::Notifications(_) => (notification::Entity.as_str(), "notifications_by_user"),
            ListId::BestThreads(_) => (comment::Entity.as_str(), "comments_by_likes"),
            ListId::EdgesFrom(kind, _) => edges(EdgeTable::of(kind).by_owner()),
            ListId::EdgesTo(kind, _) => edges(EdgeTable::of(kind).by_target()),
        };
        Self { table, name }
    }
}

impl Store {
    /// The list of this kind that belongs to `owner`.
    pub(in crate::store) fn select_list(
        &self,
        kind: ListId,
        owner: Expr,
        bounds: Bounds,
    ) -> SelectStatement {
        use post::Column::{CommunityId, SrcTid, Uid, ViaTid};
        let (backend, is) = (self.backend(), |column| Some(posts(column).eq(owner.clone())));
        match kind {
            ListId::Authored(_) => select_posts(kind, is(Uid), bounds),
            ListId::Reposts(_) => select_posts(kind, is(SrcTid), bounds),
            ListId::Relays(_) => select_posts(kind, is(ViaTid), bounds),
            ListId::Community(_) => select_posts(kind, is(CommunityId), bounds),
            ListId::Public => select_posts(kind, None, bounds),
            ListId::Topic(_) => select_links(kind, post_topic::Column::Kid.as_str(), owner, bounds),
            ListId::Mentions(_) => select_links(kind, mention::Column::Uid.as_str(), owner, bounds),
            ListId::Notifications(_) => select_notifications(kind, owner, bounds),
            ListId::BestThreads(_) => select_best_threads(kind, owner, bounds),
            ListId::EdgesFrom(kind, _) => {
                EdgeTable::of(kind).by_owner().select(backend, owner, bounds)
            }
            ListId::EdgesTo(kind, _) => {
                EdgeTable::of(kind).by_target().select(backend, owner, bounds)
            }
        }
    }

    /// SQLite must be told which index to use, and SeaORM has no way to.
    pub(super) fn build_for(
        &self,
        kind: ListId,
        sieve: Sieve,
        select: &SelectStatement,
    ) -> Statement {
        self.build_through(Index::of(kind, sieve), select, usize::MAX)
    }

    /// Builds a statement whose first few reads of the index's table go through the index.
    pub(in crate::store) fn build_through(
        &self,
        Index { table, name }: Index,
        select: &SelectStatement,
        reads: usize,
    ) -> Statement {
        let mut statement = self.backend().build(select);
        if self.backend() == DbBackend::Sqlite {
            let from = format!("FROM \"{table}\"");
            statement.sql =
                statement.sql.replacen(&from, &format!("{from} INDEXED BY {name}"), reads);
        }
        statement
    }
}

pub fn owner(list: ListId) -> i64 {
    match list {
        ListId::Authored(user) | ListId::Mentions(user) | ListId::Notifications(user) => user.0,
        ListId::Topic(topic) => topic.0,
        ListId::Community(community) => community.0,
        ListId::Reposts(post) | ListId::Relays(post) | ListId::BestThreads(post) => post.0,
        ListId::Public => 0,
        ListId::EdgesFrom(_, owner) => owner.0,
        ListId::EdgesTo(_, target) => target,
    }
}

/// The merge of these authors' lists.
pub fn select_authors(kind: ListId, authors: Vec<i64>, bounds: Bounds) -> SelectStatement {
    select_posts(kind, Some(posts(post::Column::Uid).is_in(authors)), bounds)
}

pub fn posts(column: post::Column) -> Expr {
    Expr::col((post::Entity, column))
}

fn post_columns() -> [Expr; 5] {
    use post::Column::{Audience, CommunityId, Facets, SrcTid, SrcUid, Uid};
    let origin = Func::coalesce([SrcUid, CommunityId].map(posts)).into();
    [posts(Uid), posts(SrcTid), origin, posts(Audience), posts(Facets)]
}

/// A partial index serves only a statement that spells its condition out.
pub fn is_always(column: Expr, value: i16) -> Expr {
    column.eq(Expr::Constant(value.into()))
}

fn select_posts(kind: ListId, condition: Option<Expr>, bounds: Bounds) -> SelectStatement {
    let (sieve, mut select) = (bounds.scan.sieve, Query::select());
    let is_public = is_always(posts(post::Column::Audience), Audience::Public as i16);
    select
        .from(post::Entity)
        .and_where(is_always(posts(post::Column::State), PostState::Live as i16))
        .and_where_option(condition)
        .and_where_option(sieve.drops_reposts.then(|| posts(post::Column::SrcTid).is_null()))
        .and_where_option(sieve.drops_restricted.then_some(is_public));
    let key = [post::Column::Timeline, post::Column::Tid].map(posts);
    finish(select, kind, key, post_columns(), bounds)
}

/// `post_topics` and `mentions` differ only in their owner's column.
fn select_links(
    kind: ListId,
    column: &'static str,
    owner: Expr,
    bounds: Bounds,
) -> SelectStatement {
    let (sieve, mut select) = (bounds.scan.sieve, Query::select());
    let table = Index::of(kind, sieve).table;
    let links = |column: post::Column| Expr::col((table, column));
    let is_original = is_always(Expr::col((table, mention::Column::IsRepost)), 0);
    select
        .from(table)
        .inner_join(post::Entity, links(post::Column::Tid).eq(posts(post::Column::Tid)))
        .and_where(Expr::col((table, column)).eq(owner))
        .and_where_option(sieve.drops_reposts.then_some(is_original));
    let key = [post::Column::Timeline, post::Column::Tid].map(links);
    finish(select, kind, key, post_columns(), bounds)
}

fn select_notifications(kind: ListId, owner: Expr, bounds: Bounds) -> SelectStatement {
    use notification::Column::{ActorUid, CreatedAt, Id, Kind, SrcUid, Uid, WithdrawnAt};
    let column = |column| Expr::col((notification::Entity, column));
    let mut select = Query::select();
    select.from(notification::Entity).and_where(column(Uid).eq(owner));
    select.and_where(column(WithdrawnAt).is_null());
    let key = [CreatedAt, Id].map(column);
    let facets = column(Kind).mul(2_i64);
    let rest = [column(ActorUid), column(SrcUid), column(SrcUid), Expr::cust("NULL"), facets];
    finish(select, kind, key, rest, bounds)
}

fn select_best_threads(kind: ListId, post: Expr, bounds: Bounds) -> SelectStatement {
    use comment::Column::{Id, LikeCount, Tid, Uid};
    let (column, null) = (|column| Expr::col((comment::Entity, column)), || Expr::cust("NULL"));
    let select = EdgeTable::of(EdgeKind::Thread).rows().and_where(column(Tid).eq(post)).take();
    finish(
        select,
        kind,
        [LikeCount, Id].map(column),
        [column(Uid), null(), null(), null(), null()],
        bounds,
    )
}

/// `key` and `rest` are the `COLUMNS`.
fn finish(
    mut select: SelectStatement,
    kind: ListId,
    key: [Expr; 2],
    rest: [Expr; 5],
    bounds: Bounds,
) -> SelectStatement {
    let sieve = bounds.scan.sieve;
    // Left alone, MariaDB may walk a long list from its top to reach the cursor.
    select.force_index(Index::of(kind, sieve).name, IndexHintScope::All);
    sieve.test_rows(&mut select, &rest[0], &rest[4]);
    for (column, name) in key.iter().cloned().chain(rest).zip(COLUMNS) {
        select.expr_as(column, name);
    }
    let [time, id] = key;
    bounds.apply(&mut select, time, id);
    select
}

pub fn entry(row: &QueryResult) -> Result<Entry> {
    let user = |index| {
        row.try_get_by_index::<Option<i64>>(index).map(|id| id.map_or(UserId::NOBODY, UserId))
    };
    let is_repost = row.try_get_by_index::<Option<i64>>(3)?.is_some();
    Ok(Entry {
        key: SortKey::new(row.try_get_by_index(0)?, row.try_get_by_index(1)?),
        related_id: user(2)?.0,
        origin: match user(4)? {
            author if is_repost => Origin::Repost(author),
            UserId::NOBODY => Origin::Own,
            UserId(community) => Origin::In(community.into()),
        },
        audience: row.try_get_by_index::<Option<i16>>(5)?.map(Audience::stored).unwrap_or_default(),
        facets: row.try_get_by_index::<Option<i64>>(6)?.unwrap_or(0).into(),
    })
}
