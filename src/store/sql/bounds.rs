//! The part of a list that a query reads, as bounds, an order and a limit.

use sea_orm::sea_query::{Expr, ExprTrait, Order, SelectStatement};

use crate::model::{Direction, Facets, Scan, Sieve, SortKey, Span};

/// Scans of one shape have the same SQL, and limits that are not far apart.
#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    pub sieve: Sieve,
    direction: Direction,
    bounds: [bool; 2],
    size: u32,
}

impl Scan {
    /// Bounds, orders and limits `select`.
    pub(in crate::store) fn apply(&self, select: &mut SelectStatement, time: Expr, id: Expr) {
        Bounds::from(*self).apply(select, time, id);
    }

    /// Bounds, orders and limits a list whose keys are `SortKey::by_id`.
    pub(in crate::store) fn apply_by_id(&self, select: &mut SelectStatement, id: Expr) {
        select
            .and_where(id.clone().gt(self.span.above.id))
            .and_where(id.clone().lte(self.span.up_to.id));
        select.order_by_expr(id, self.order()).limit(self.limit as u64);
    }

    pub(super) fn ends(&self) -> [i64; 4] {
        let Span { above, up_to } = self.span;
        [above.time.0, above.id, up_to.time.0, up_to.id]
    }

    pub(in crate::store) fn shape(&self) -> Shape {
        let (direction, sieve) = (self.direction, self.sieve);
        Shape { direction, sieve, bounds: self.is_bounded(), size: self.limit.max(1).ilog(8) }
    }

    /// From below, and from above.
    fn is_bounded(&self) -> [bool; 2] {
        [self.span.above > SortKey::MIN, self.span.up_to < SortKey::MAX]
    }

    pub(in crate::store) fn order(&self) -> Order {
        match self.direction {
            Direction::Older => Order::Desc,
            Direction::Newer => Order::Asc,
        }
    }
}

/// A scan in SQL. Its `ends` may be columns, which hold those of many scans of its shape.
pub struct Bounds {
    pub scan: Scan,
    pub ends: [Expr; 4],
}

impl From<Scan> for Bounds {
    fn from(scan: Scan) -> Self {
        Self { scan, ends: scan.ends().map(Expr::val) }
    }
}

impl Bounds {
    pub fn order(&self) -> Order {
        self.scan.order()
    }

    /// Row comparisons would be neater, but MariaDB does not use an index for them.
    pub fn apply(self, select: &mut SelectStatement, time: Expr, id: Expr) {
        let Self { scan, ends: [above_time, above_id, up_to_time, up_to_id] } = self;
        let [has_bottom, has_top] = scan.is_bounded();
        if has_bottom {
            select.and_where(time.clone().gte(above_time.clone()));
            select.and_where(time.clone().gt(above_time).or(id.clone().gt(above_id)));
        }
        if has_top {
            select.and_where(time.clone().lte(up_to_time.clone()));
            select.and_where(time.clone().lt(up_to_time).or(id.clone().lte(up_to_id)));
        }
        select
            .order_by_expr(time, scan.order())
            .order_by_expr(id, scan.order())
            .limit(scan.limit as u64);
    }

    /// An open end is left out: PostgreSQL takes any range between two columns to be narrow, and
    /// would walk the primary key through it.
    pub fn apply_by_id(self, select: &mut SelectStatement, id: Expr) {
        let Self { scan, ends: [_, above, _, up_to] } = self;
        let [has_bottom, has_top] = scan.is_bounded();
        select.and_where_option(has_bottom.then(|| id.clone().gt(above)));
        select.and_where_option(has_top.then(|| id.clone().lte(up_to)));
        select.order_by_expr(id, scan.order()).limit(scan.limit as u64);
    }
}

impl Sieve {
    /// The part of it that no index serves.
    pub(in crate::store) fn test_rows(
        self,
        select: &mut SelectStatement,
        author: &Expr,
        facets: &Expr,
    ) {
        select.and_where_option(self.drops_author.map(|it| author.clone().ne(it.0)));
        select.and_where_option(self.only_author.map(|it| author.clone().eq(it.0)));
        self.test_facets(select, facets);
    }

    pub(in crate::store) fn test_facets(self, select: &mut SelectStatement, facets: &Expr) {
        if let Some([least, greatest]) = self.kinds {
            let stored = |kind, has_media| i64::from(Facets { kind, has_media });
            select.and_where(facets.clone().between(stored(least, false), stored(greatest, true)));
        }
        select.and_where_option(
            self.has_media.map(|has| facets.clone().modulo(Expr::cust("2")).eq(i64::from(has))),
        );
    }
}
