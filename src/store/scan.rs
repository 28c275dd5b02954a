//! The part of a list that a query reads, as bounds, an order and a limit.

use sea_orm::DbBackend;
use sea_orm::sea_query::{Expr, ExprTrait, Func, Order, SelectStatement};

use super::bulk::array;
use crate::model::{Direction, Entry, SortKey, Span};

/// The first `limit` entries of `span`, walking in `direction`.
#[derive(Clone, Copy, Debug)]
pub struct Scan {
    pub span: Span,
    pub direction: Direction,
    pub limit: usize,
}

impl Scan {
    pub fn newest(limit: usize) -> Self {
        Self { span: Span::ALL, direction: Direction::Older, limit }
    }

    /// Bounds, orders and limits `select`. Row comparisons would be neater, but MariaDB does not
    /// use an index for them.
    pub(super) fn apply(&self, select: &mut SelectStatement, time: Expr, id: Expr) {
        let Span { above, up_to } = self.span;
        if above > SortKey::MIN {
            select.and_where(time.clone().gte(above.time.0));
            select.and_where(time.clone().gt(above.time.0).or(id.clone().gt(above.id)));
        }
        if up_to < SortKey::MAX {
            select.and_where(time.clone().lte(up_to.time.0));
            select.and_where(time.clone().lt(up_to.time.0).or(id.clone().lte(up_to.id)));
        }
        select
            .order_by_expr(time, self.order())
            .order_by_expr(id, self.order())
            .limit(self.limit as u64);
    }

    /// The same for a list whose keys are `SortKey::by_id`.
    pub(super) fn apply_by_id(&self, select: &mut SelectStatement, id: Expr) {
        select
            .and_where(id.clone().gt(self.span.above.id))
            .and_where(id.clone().lte(self.span.up_to.id));
        select.order_by_expr(id, self.order()).limit(self.limit as u64);
    }

    /// The same for one owner's rows, which an index holds in the order of their ids.
    pub(super) fn apply_by_owner(
        &self,
        select: &mut SelectStatement,
        backend: DbBackend,
        (column, owner): (Expr, i64),
        id: Expr,
    ) {
        if backend == DbBackend::Postgres {
            // Given `=`, it may walk the whole table by id in the hope of meeting them early.
            select.and_where(column.clone().eq(Func::cust("ANY").arg(array(vec![owner.into()]))));
            select.order_by_expr(column, self.order());
        } else {
            select.and_where(column.eq(owner));
        }
        self.apply_by_id(select, id);
    }

    pub(super) fn order(&self) -> Order {
        match self.direction {
            Direction::Older => Order::Desc,
            Direction::Newer => Order::Asc,
        }
    }

    /// Into the order walked.
    pub fn sort(&self, entries: &mut [Entry]) {
        entries.sort_unstable_by_key(|entry| entry.key);
        if self.direction == Direction::Older {
            entries.reverse();
        }
    }
}
