//! Where each kind of edge is stored.

use entity::{
    block, bookmark, comment, comment_like, follow, follow_request, like, list_member, membership,
    mute, pin, topic_follow, vote,
};
use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use sea_orm::sea_query::{Expr, ExprTrait, Func, Query, SelectStatement};
use sea_orm::{DbBackend, IdenStatic};

use super::bounds::Bounds;
use crate::model::{EdgeKind, Relation};
use crate::store::community::mark_of;

/// Every table of edges has these two columns.
pub const ID: &str = "id";
pub const OWNER: &str = "uid";
/// And some have this.
pub const MARK: &str = "mark";

pub struct EdgeTable {
    pub name: &'static str,
    pub target: &'static str,
    pub has_marks: bool,
    /// Where not every row is an edge, a column, and its value in those that are.
    state: Option<(&'static str, i16)>,
    /// A column that is null in the rows which are edges of this kind.
    lacks: Option<&'static str>,
    by_owner: &'static str,
    /// Whether `by_owner` is in the order of ids, as `by_target` always is. If not, an owner must
    /// have few enough edges to sort.
    is_ordered_by_owner: bool,
    by_target: &'static str,
}

impl EdgeTable {
    pub fn of(kind: EdgeKind) -> Self {
        let plain = |name, target, [by_owner, by_target]: [&'static str; 2]| Self {
            name,
            target,
            has_marks: false,
            state: None,
            lacks: None,
            by_owner,
            is_ordered_by_owner: false,
            by_target,
        };
        let ordered = |name, target, indexes| Self {
            is_ordered_by_owner: true,
            ..plain(name, target, indexes)
        };
        let marked = |name, indexes| Self {
            has_marks: true,
            ..ordered(name, like::Column::Tid.as_str(), indexes)
        };
        let comments = |target: comment::Column, by_target| Self {
            state: Some((comment::Column::State.as_str(), 0)),
            ..plain(comment::Entity.as_str(), target.as_str(), ["comments_by_user", by_target])
        };
        let in_tree = |target, by_target| Self {
            state: Some((comment::Column::IsPruned.as_str(), 0)),
            ..comments(target, by_target)
        };
        match kind {
            EdgeKind::Tie(Relation::Follow) => plain(
                follow::Entity.as_str(),
                follow::Column::FollowUid.as_str(),
                ["follows_by_user", "follows_by_target"],
            ),
            EdgeKind::Tie(Relation::Block) => plain(
                block::Entity.as_str(),
                block::Column::TargetUid.as_str(),
                ["blocks_by_user", "blocks_by_target"],
            ),
            EdgeKind::Tie(Relation::Mute) => plain(
                mute::Entity.as_str(),
                mute::Column::TargetUid.as_str(),
                ["mutes_by_user", "mutes_by_target"],
            ),
            EdgeKind::Tie(Relation::Request) => plain(
                follow_request::Entity.as_str(),
                follow_request::Column::TargetUid.as_str(),
                ["follow_requests_by_user", "follow_requests_by_target"],
            ),
            EdgeKind::Like => marked(like::Entity.as_str(), ["likes_by_user", "likes_by_post"]),
            EdgeKind::Vote => marked(vote::Entity.as_str(), ["votes_by_user", "votes_by_post"]),
            EdgeKind::Bookmark => ordered(
                bookmark::Entity.as_str(),
                bookmark::Column::Tid.as_str(),
                ["bookmarks_by_user", "bookmarks_by_post"],
            ),
            EdgeKind::Pin => ordered(
                pin::Entity.as_str(),
                pin::Column::Tid.as_str(),
                ["pins_by_user", "pins_by_post"],
            ),
            EdgeKind::CommentLike => ordered(
                comment_like::Entity.as_str(),
                comment_like::Column::CommentId.as_str(),
                ["comment_likes_by_user", "comment_likes_by_comment"],
            ),
            EdgeKind::TopicFollow => ordered(
                topic_follow::Entity.as_str(),
                topic_follow::Column::Kid.as_str(),
                ["topic_follows_by_user", "topic_follows_by_topic"],
            ),
            EdgeKind::Member => ordered(
                list_member::Entity.as_str(),
                list_member::Column::ListId.as_str(),
                ["list_members_by_user", "list_members_by_list"],
            ),
            EdgeKind::On(roster) => {
                let (column, value, by_target) = mark_of(roster);
                let target = membership::Column::CommunityId.as_str();
                Self {
                    state: Some((column, value)),
                    ..plain(membership::Entity.as_str(), target, ["PRIMARY", by_target])
                }
            }
            EdgeKind::Comment => comments(comment::Column::Tid, "comments_by_post"),
            EdgeKind::Reply => in_tree(comment::Column::ParentId, "comments_by_parent"),
            EdgeKind::InThread => in_tree(comment::Column::ThreadId, "comments_by_conversation"),
            EdgeKind::Thread => Self {
                lacks: Some(comment::Column::ParentId.as_str()),
                ..in_tree(comment::Column::Tid, "comments_by_thread")
            },
        }
    }

    /// Selects nothing yet, from the rows that are edges.
    pub fn rows(&self) -> SelectStatement {
        let is_so = |(column, value): (_, i16)| {
            Expr::col((self.name, column)).eq(Expr::Constant(value.into()))
        };
        let is_null = |column| Expr::col((self.name, column)).is_null();
        Query::select()
            .from(self.name)
            .and_where_option(self.state.map(is_so))
            .and_where_option(self.lacks.map(is_null))
            .take()
    }

    /// As an `i64`, on every back end.
    pub fn mark(&self) -> Expr {
        let zero = Expr::col((self.name, ID)).mul(Expr::cust("0"));
        if self.has_marks { zero.add(Expr::col((self.name, MARK))) } else { zero }
    }

    pub fn by_owner(self) -> EdgeIndex {
        EdgeIndex {
            name: self.by_owner,
            is_ordered: self.is_ordered_by_owner,
            near: OWNER,
            far: self.target,
            table: self,
        }
    }

    pub fn by_target(self) -> EdgeIndex {
        EdgeIndex {
            name: self.by_target,
            is_ordered: true,
            near: self.target,
            far: OWNER,
            table: self,
        }
    }
}

/// A table of edges, seen from one of their ends.
pub struct EdgeIndex {
    pub table: EdgeTable,
    pub name: &'static str,
    is_ordered: bool,
    near: &'static str,
    far: &'static str,
}

impl EdgeIndex {
    /// The edges whose near end is `end`, in the columns of a list of posts.
    pub fn select(&self, backend: DbBackend, end: Expr, bounds: Bounds) -> SelectStatement {
        let column = |name: &'static str| Expr::col((self.table.name, name));
        let mut select = self.table.rows();
        select.force_index(self.name, IndexHintScope::All);
        select.expr_as(column(ID).mul(Expr::cust("0")), "time").expr_as(column(ID), "id");
        select.expr_as(column(self.far), "uid");
        for only_for_posts in ["src_tid", "src_uid", "audience"] {
            select.expr_as(Expr::cust("NULL"), only_for_posts);
        }
        let facets = self.table.mark().mul(Expr::cust("2"));
        select.expr_as(facets.clone(), "facets");
        bounds.scan.sieve.test_facets(&mut select, &facets);
        if backend == DbBackend::Postgres {
            // Given `=`, it may walk the whole table by id in the hope of meeting them early.
            let ends = Func::cust("array_append").args([Expr::cust("'{}'::bigint[]"), end]);
            select.and_where(column(self.near).eq(Func::cust("ANY").arg(ends)));
            select.order_by_expr(column(self.near), bounds.order());
        } else {
            select.and_where(column(self.near).eq(end));
        }
        // Where this index cannot apply the bounds, the sum stops the primary key from offering to.
        let id = if self.is_ordered { column(ID) } else { column(ID).add(Expr::cust("0")) };
        bounds.apply_by_id(&mut select, id);
        select
    }
}
