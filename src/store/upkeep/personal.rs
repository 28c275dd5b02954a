//! One user's rows in a table, a page at a time, along an index.

use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use sea_orm::sea_query::{Condition, Expr, ExprTrait, Order, Query};
use sea_orm::{ConnectionTrait, DbBackend, QueryResult, Value};

use super::dump::DumpedRow;
use super::tables::{Kind, OwnerIndex, StoredTable};
use crate::model::{Result, UserId};
use crate::store::Store;

const PAGE_ROWS: usize = 256;
/// Of text. A page has one row at least, whatever its size.
const PAGE_BYTES: i64 = 1 << 20;

/// How far a user's rows have been read.
pub struct OwnerCursor {
    owner: UserId,
    /// The last row's place in the index. PostgreSQL seeks past it in one comparison. The others
    /// cannot, so there the next rows equal all but the last of these, which are let go one by one.
    passed: Vec<Value>,
    /// It shrinks among large rows, so that few are measured and then left for the next page.
    limit: usize,
    is_at_end: bool,
}

impl OwnerCursor {
    pub fn new(owner: UserId) -> Self {
        Self { owner, passed: Vec::new(), limit: PAGE_ROWS, is_at_end: false }
    }
}

impl Store {
    /// The next page. None are left when it is empty, and a table that is not personal has none.
    pub async fn own_rows(
        &self,
        table: &StoredTable,
        cursor: &mut OwnerCursor,
    ) -> Result<Vec<DumpedRow>> {
        let Some(index) = table.personal else { return Ok(Vec::new()) };
        while !cursor.is_at_end {
            let limit = self.rows_that_fit(table, index, cursor).await?;
            let columns = table.columns.iter().map(|column| Expr::col(column.name)).collect();
            let rows = self.next_rows(table, index, cursor, columns, limit).await?;
            let rows: Vec<_> = rows.iter().map(|row| table.decode(row)).collect::<Result<_>>()?;
            match rows.get(limit - 1) {
                Some(last) => {
                    let cells = index.order.iter().filter_map(|name| table.cell(last, name));
                    cursor.passed = cells.cloned().collect();
                    cursor.limit = PAGE_ROWS.min(limit * 2);
                }
                None if self.backend() == DbBackend::Postgres => cursor.passed.clear(),
                None => drop(cursor.passed.pop()),
            }
            cursor.is_at_end = cursor.passed.is_empty();
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    /// One at least.
    async fn rows_that_fit(
        &self,
        table: &StoredTable,
        index: OwnerIndex,
        cursor: &OwnerCursor,
    ) -> Result<usize> {
        let texts = table.columns.iter().filter(|column| matches!(column.kind, Kind::Text));
        let Some(size) = self.size_of_texts(texts.map(|column| column.name)) else {
            return Ok(cursor.limit);
        };
        let (sizes, mut bytes) =
            (self.next_rows(table, index, cursor, vec![size], cursor.limit).await?, 0);
        for (fitting, size) in sizes.iter().enumerate() {
            bytes += size.try_get_by_index::<i64>(0)?;
            if bytes > PAGE_BYTES {
                return Ok(Ord::max(fitting, 1));
            }
        }
        Ok(cursor.limit)
    }

    async fn next_rows(
        &self,
        table: &StoredTable,
        index: OwnerIndex,
        cursor: &OwnerCursor,
        columns: Vec<Expr>,
        limit: usize,
    ) -> Result<Vec<QueryResult>> {
        let mut select = Query::select();
        select.exprs(columns).from(table.name).limit(limit as u64);
        select.cond_where(self.comes_next(index, cursor));
        for &name in ["uid"].iter().chain(index.order) {
            select.order_by(name, Order::Asc);
        }
        let name = index.name.map(|name| format!("{}_{name}", table.name));
        if let Some(name) = &name {
            select.force_index(name.clone(), IndexHintScope::All);
        }
        let mut statement = self.backend().build(&select);
        if let Some(name) = name.filter(|_| self.backend() == DbBackend::Sqlite) {
            let from = format!("FROM \"{}\"", table.name);
            statement.sql = statement.sql.replacen(&from, &format!("{from} INDEXED BY {name}"), 1);
        }
        Ok(self.sql.query_all_raw(statement).await?)
    }

    fn comes_next(&self, index: OwnerIndex, cursor: &OwnerCursor) -> Condition {
        let (uid, columns) = (Expr::col("uid"), index.order.iter().map(|&name| Expr::col(name)));
        let passed = cursor.passed.iter().cloned().map(Expr::val);
        if self.backend() == DbBackend::Postgres && !cursor.passed.is_empty() {
            // If it could guess that few rows match, it would fetch and sort them all for each page.
            let owner = Expr::from(Query::select().expr(Expr::val(cursor.owner.0)).take());
            let place = Expr::tuple([owner.clone()].into_iter().chain(passed));
            let key = Expr::tuple([uid.clone()].into_iter().chain(columns));
            return Condition::all().add(uid.lte(owner)).add(key.gt(place));
        }
        // Given `=`, PostgreSQL may walk the whole table by its key.
        let own = Condition::all().add(self.id_in(uid, &[cursor.owner]));
        (1..).zip(columns.zip(passed)).fold(own, |all, (at, (column, passed))| {
            all.add(if at == cursor.passed.len() { column.gt(passed) } else { column.eq(passed) })
        })
    }
}
