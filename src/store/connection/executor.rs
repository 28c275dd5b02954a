//! The two things that queries run on: a pool, and a transaction.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::telemetry::step;
use metrics::{Counter, counter};
use parking_lot::Mutex;
use regex::Regex;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, ExecResult, QueryResult, Statement,
    StatementBuilder,
};
use std::sync::LazyLock;
use tracing::{Instrument, Span};

use super::cancel_flag::CancelFlag;
use super::combined_writes::CombinedWrites;
use super::error::is_connection_lost;
use super::primary::Pool;
use super::replica::Replicas;
use crate::model::Result;

pub const STATEMENTS: &str = "tidings_sql_statements_total";

/// Reads. Its queries are in the files beside this one.
pub struct Store {
    pub(in crate::store) sql: Sql,
}

/// Reads and writes. Dropping it rolls it back.
pub struct Transaction {
    store: Store,
}

impl Store {
    pub(in crate::store) fn new(source: Source, metric: &'static str) -> Self {
        Self { sql: Sql::new(Target::Pool(source), metric) }
    }

    pub(in crate::store) fn backend(&self) -> DbBackend {
        self.sql.get_database_backend()
    }

    pub(in crate::store) async fn close(&self) {
        if let Target::Pool(source) = &self.sql.target {
            source.pool.close().await;
        }
    }
}

impl Transaction {
    pub(in crate::store) fn new(transaction: DatabaseTransaction, metric: &'static str) -> Self {
        let target = Target::Transaction(transaction, Mutex::default());
        Self { store: Store { sql: Sql::new(target, metric) } }
    }

    /// How many it has run.
    pub fn statements(&self) -> u64 {
        self.sql.own_statements.load(Relaxed)
    }

    pub async fn commit(self) -> Result<()> {
        self.sql.flush().await?;
        if let Target::Transaction(transaction, _) = self.store.sql.target {
            transaction.commit().await?;
        }
        Ok(())
    }
}

impl Deref for Transaction {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

/// Where reads outside a transaction go.
pub struct Source {
    pub pool: Pool,
    pub replicas: Replicas,
    /// How often to repeat a read that met a dead pooled connection.
    pub retries: u32,
    pub cancel: Option<Arc<CancelFlag>>,
}

impl Source {
    async fn read(&self, mut statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let cancel = self.cancel.as_deref();
        if let Some(rows) = self.replicas.read(&statement, cancel).await {
            return Ok(rows);
        }
        statement.sql.insert_str(0, cancel.map_or("", |cancel| &cancel.tag));
        let mut retries = 0..self.retries;
        while !cancel.is_some_and(CancelFlag::is_on) {
            let read = async { self.pool.get().query_all_raw(statement.clone()).await };
            match self.pool.primary.unless_moved(read).await {
                Some(Err(error)) if is_connection_lost(&error) && retries.next().is_some() => {}
                Some(outcome) => return outcome,
                None => {}
            }
        }
        Err(DbErr::Custom("its request has ended".into()))
    }
}

/// Counts statements.
pub struct Sql {
    target: Target,
    statements: Counter,
    own_statements: AtomicU64,
}

enum Target {
    Pool(Source),
    Transaction(DatabaseTransaction, Mutex<CombinedWrites>),
}

impl Sql {
    fn new(target: Target, metric: &'static str) -> Self {
        Self { target, statements: counter!(metric), own_statements: 0.into() }
    }

    fn count(&self) {
        self.statements.increment(1);
        self.own_statements.fetch_add(1, Relaxed);
    }

    /// A write that reads no other table. It may wait for others, until the next statement that is
    /// not sent this way, which is then the one to fail if it does.
    pub async fn send(
        &self,
        table: &'static str,
        write: &impl StatementBuilder,
    ) -> Result<(), DbErr> {
        let write = self.get_database_backend().build(write);
        match &self.target {
            Target::Transaction(_, combined) if write.db_backend == DbBackend::Postgres => {
                if combined.lock().has(table) {
                    self.flush().await?;
                }
                combined.lock().add(table, write);
                Ok(())
            }
            _ => self.execute_raw(write).await.map(drop),
        }
    }

    pub async fn flush(&self) -> Result<(), DbErr> {
        let Target::Transaction(transaction, combined) = &self.target else { return Ok(()) };
        let Some(writes) = combined.lock().take() else { return Ok(()) };
        self.count();
        let span = self.span(&writes.sql);
        transaction.execute_raw(writes).instrument(span).await.map(drop)
    }

    async fn before_statement(&self, sql: &str) -> Result<Span, DbErr> {
        self.count();
        self.flush().await.map(|()| self.span(sql))
    }

    fn span(&self, sql: &str) -> Span {
        let system = || match self.get_database_backend() {
            DbBackend::Postgres => "postgresql",
            DbBackend::MySql => "mysql",
            _ => "sqlite",
        };
        step!(
            "statement",
            otel.name = summary(sql),
            otel.kind = "client",
            db.system.name = system()
        )
    }
}

#[async_trait::async_trait]
impl ConnectionTrait for Sql {
    fn get_database_backend(&self) -> DbBackend {
        match &self.target {
            Target::Pool(source) => source.pool.get().get_database_backend(),
            Target::Transaction(transaction, _) => transaction.get_database_backend(),
        }
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        let span = self.before_statement(&statement.sql).await?;
        match &self.target {
            Target::Pool(source) => source.pool.get().execute_raw(statement).instrument(span).await,
            Target::Transaction(transaction, _) => {
                transaction.execute_raw(statement).instrument(span).await
            }
        }
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        let span = self.before_statement(sql).await?;
        match &self.target {
            Target::Pool(source) => {
                source.pool.get().execute_unprepared(sql).instrument(span).await
            }
            Target::Transaction(transaction, _) => {
                transaction.execute_unprepared(sql).instrument(span).await
            }
        }
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        Ok(self.query_all_raw(statement).await?.into_iter().next())
    }

    async fn query_all_raw(&self, mut statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let span = self.before_statement(&statement.sql).await?;
        if statement.db_backend == DbBackend::Sqlite {
            // SQLite compiles a statement afresh for each run if its limit is a bare parameter.
            statement.sql = statement.sql.replace("LIMIT ?", "LIMIT +?");
        }
        match &self.target {
            Target::Pool(source) => source.read(statement).instrument(span).await,
            Target::Transaction(transaction, _) => {
                transaction.query_all_raw(statement).instrument(span).await
            }
        }
    }
}

/// Its verb and its first table, since the rest of a statement may hold a value.
fn summary(sql: &str) -> String {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"^[^']*?\b(?:(UPDATE)|(SELECT|INSERT|DELETE)\b[^']*?(?:FROM|INTO)) ["`]?(\w+)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    PARTS.captures(sql).map_or_else(|| "statement".into(), |it| it.extract::<2>().1.join(" "))
}
