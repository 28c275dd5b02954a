//! Reads the entries of lists, several lists to a statement, each through its own index.

use entity::{mention, notification, post, post_topic};
use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use sea_orm::sea_query::{
    Asterisk, Expr, ExprTrait, Func, JoinType, Query, SelectStatement, UnionType,
};
use sea_orm::{ConnectionTrait, DbBackend, IdenStatic, QueryResult, Statement};

use super::bulk::{array, padded};
use super::{Scan, Store};
use crate::model::{Direction, Entry, ListId, PostState, Result, SortKey, UserId};

/// Every connection keeps each length of union compiled, and a statement's rows are held at once.
const LISTS_PER_FILL: usize = 64;
const LISTS_PER_MERGE: usize = 256;

impl Store {
    /// The scan of each list by itself, in the order of `lists`.
    pub async fn scan_each(&self, lists: &[ListId], scan: Scan) -> Result<Vec<Vec<Entry>>> {
        let mut found = vec![Vec::new(); lists.len()];
        for group in self.groups(lists, LISTS_PER_FILL) {
            for row in self.sql.query_all(&self.select_each(&group, scan)).await? {
                let owner: i64 = row.try_get_by_index(OWNER)?;
                if let Ok(at) = group.members.binary_search_by_key(&owner, |&(owner, _)| owner) {
                    found[group.members[at].1].push(entry(&row)?);
                }
            }
        }
        found.iter_mut().for_each(|entries| scan.sort(entries));
        Ok(found)
    }

    /// The scan of the lists merged into one.
    pub async fn scan_merged(&self, lists: &[ListId], mut scan: Scan) -> Result<Vec<Entry>> {
        let mut found = Vec::new();
        for group in self.groups(lists, LISTS_PER_MERGE) {
            for row in self.sql.query_all_raw(self.select_merged(&group, scan)).await? {
                found.push(entry(&row)?);
            }
            scan.sort(&mut found);
            found.truncate(scan.limit);
            // Later groups matter only where they can displace what has been found.
            match (found.get(scan.limit.saturating_sub(1)), scan.direction) {
                (Some(last), Direction::Older) => scan.span.above = last.key,
                (Some(last), Direction::Newer) => scan.span.up_to = last.key,
                (None, _) => {}
            }
        }
        Ok(found)
    }

    /// Splits `lists` into what one statement can read.
    fn groups(&self, lists: &[ListId], max: usize) -> Vec<Group> {
        let max = if self.backend() == DbBackend::Postgres { usize::MAX } else { max };
        let mut groups: Vec<Group> = Vec::new();
        for (index, &list) in lists.iter().enumerate() {
            let same_kind = |group: &&mut Group| {
                std::mem::discriminant(&group.kind) == std::mem::discriminant(&list)
            };
            match groups.iter_mut().rev().find(same_kind).filter(|group| group.members.len() < max)
            {
                Some(group) => group.members.push((owner(list), index)),
                None => groups.push(Group { kind: list, members: vec![(owner(list), index)] }),
            }
        }
        groups.iter_mut().for_each(|group| group.members.sort_unstable());
        groups
    }

    fn select_merged(&self, group: &Group, scan: Scan) -> Statement {
        if self.backend() == DbBackend::Sqlite && matches!(group.kind, ListId::Authored(_)) {
            // SQLite leaves each author as soon as they cannot improve on what it has, which is
            // cheaper than a union. It needs to be told the index, and SeaORM has no way to.
            let owners = padded(group.members.iter().map(|&(owner, _)| owner).collect());
            let select = select_where(group.kind, |column| column.is_in(owners), scan);
            let mut statement = DbBackend::Sqlite.build(&select);
            let hinted = format!(" INDEXED BY {} WHERE ", index(group.kind));
            statement.sql = statement.sql.replacen(" WHERE ", &hinted, 1);
            return statement;
        }
        let mut select = Query::select();
        select.column(Asterisk).from_subquery(self.select_each(group, scan), "merged");
        select.order_by("time", scan.order()).order_by("id", scan.order()).limit(scan.limit as u64);
        self.backend().build(&select)
    }

    fn select_each(&self, group: &Group, scan: Scan) -> SelectStatement {
        let owners = group.members.iter().map(|&(owner, _)| owner);
        if group.members.len() > 1 && self.backend() == DbBackend::Postgres {
            let owners = Func::cust("unnest").arg(array(owners.map(Into::into).collect()));
            let one = select_where(group.kind, |column| column.equals("owners"), scan);
            return Query::select()
                .column(("one", Asterisk))
                .from_function(owners, "owners")
                .join_lateral(JoinType::InnerJoin, one, "one", Expr::cust("true"))
                .take();
        }
        let mut owners: Vec<i64> = owners.collect();
        let real = owners.len();
        owners = padded(owners);
        // No list has a negative owner, so the padding finds nothing.
        owners[real..].fill(-1);
        let terms = owners.into_iter().map(|owner| {
            let one = select_where(group.kind, |column| column.eq(owner), scan);
            Query::select().column(Asterisk).from_subquery(one, "one").take()
        });
        terms.reduce(|mut all, term| all.union(UnionType::All, term).take()).unwrap_or_default()
    }
}

/// Lists of one kind: each one's owner, and its index in the caller's order.
struct Group {
    kind: ListId,
    members: Vec<(i64, usize)>,
}

pub(super) fn owner(list: ListId) -> i64 {
    match list {
        ListId::Authored(user) | ListId::Mentions(user) | ListId::Notifications(user) => user.0,
        ListId::Topic(topic) => topic.0,
        ListId::Reposts(post) | ListId::Relays(post) => post.0,
        ListId::Public => 0,
    }
}

/// `is_owner` makes a condition of the column that says whose list a row is in.
fn select_where(kind: ListId, is_owner: impl FnOnce(Expr) -> Expr, scan: Scan) -> SelectStatement {
    let posts = |column: post::Column| Expr::col((post::Entity, column));
    let mut select = Query::select();
    let mut from_posts = |owner_column: Expr| {
        select.from(post::Entity).and_where(
            posts(post::Column::State).eq(Expr::Constant((PostState::Live as i16).into())),
        );
        (owner_column, posts(post::Column::Timeline), posts(post::Column::Tid))
    };
    let (owner_column, time, id) = match kind {
        ListId::Notifications(_) => return select_notifications(is_owner, scan, index(kind)),
        ListId::Authored(_) => from_posts(posts(post::Column::Uid)),
        ListId::Reposts(_) => from_posts(posts(post::Column::SrcTid)),
        ListId::Relays(_) => from_posts(posts(post::Column::ViaTid)),
        ListId::Public => from_posts(posts(post::Column::Tid).mul(Expr::cust("0"))),
        ListId::Topic(_) => {
            from_links(&mut select, post_topic::Entity.as_str(), post_topic::Column::Kid.as_str())
        }
        ListId::Mentions(_) => {
            from_links(&mut select, mention::Entity.as_str(), mention::Column::Uid.as_str())
        }
    };
    // Left alone, MariaDB may walk a long list from its top to reach the cursor.
    select.force_index(index(kind), IndexHintScope::All);
    if kind != ListId::Public {
        select.and_where(is_owner(owner_column.clone()));
    }
    select.expr_as(time.clone(), "time").expr_as(id.clone(), "id");
    select.exprs([post::Column::Uid, post::Column::SrcTid, post::Column::SrcUid].map(posts));
    select.expr_as(owner_column, "owner");
    scan.apply(&mut select, time, id);
    select
}

/// In the columns of a list of posts.
fn select_notifications(
    is_owner: impl FnOnce(Expr) -> Expr,
    scan: Scan,
    index: &'static str,
) -> SelectStatement {
    use notification::Column::{ActorUid, CreatedAt, Id, SrcUid, Uid};
    let mut select = Query::select();
    select
        .from(notification::Entity)
        .force_index(index, IndexHintScope::All)
        .and_where(is_owner(Expr::col(Uid)));
    for (column, name) in [
        (CreatedAt, "time"),
        (Id, "id"),
        (ActorUid, "uid"),
        (SrcUid, "src_tid"),
        (SrcUid, "src_uid"),
        (Uid, "owner"),
    ] {
        select.expr_as(Expr::col(column), name);
    }
    scan.apply(&mut select, Expr::col(CreatedAt), Expr::col(Id));
    select
}

fn index(kind: ListId) -> &'static str {
    match kind {
        ListId::Authored(_) => "posts_by_author",
        ListId::Topic(_) => "post_topics_by_topic",
        ListId::Mentions(_) => "mentions_by_user",
        ListId::Reposts(_) => "posts_by_source",
        ListId::Relays(_) => "posts_by_via",
        ListId::Public => "posts_by_time",
        ListId::Notifications(_) => "notifications_by_user",
    }
}

/// Tables C and D differ only in their owner's column.
fn from_links(
    select: &mut SelectStatement,
    table: &'static str,
    owner: &'static str,
) -> (Expr, Expr, Expr) {
    let tid = Expr::col((table, post::Column::Tid));
    select
        .from(table)
        .inner_join(post::Entity, tid.clone().equals((post::Entity, post::Column::Tid)));
    (Expr::col((table, owner)), Expr::col((table, post::Column::Timeline)), tid)
}

const OWNER: usize = 5;

fn entry(row: &QueryResult) -> Result<Entry> {
    let user = |index| {
        row.try_get_by_index::<Option<i64>>(index).map(|id| id.map_or(UserId::NOBODY, UserId))
    };
    let is_repost = row.try_get_by_index::<Option<i64>>(3)?.is_some();
    Ok(Entry {
        key: SortKey::new(row.try_get_by_index(0)?, row.try_get_by_index(1)?),
        author: user(2)?,
        source_author: if is_repost { Some(user(4)?) } else { None },
    })
}
