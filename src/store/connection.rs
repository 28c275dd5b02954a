//! The two things that queries run on: a pool, and a transaction.

use std::ops::Deref;
use std::sync::Arc;

use metrics::{Counter, counter};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, ExecResult,
    QueryResult, Statement,
};

use super::error::is_connection_lost;
use super::halt::Halt;
use crate::model::Result;

pub(super) const STATEMENTS: &str = "tidings_sql_statements_total";

/// Reads. Its queries are in the files beside this one.
pub struct Store {
    pub(super) sql: Sql,
}

/// Reads and writes. Dropping it rolls it back.
pub struct Transaction(Store);

impl Store {
    pub(super) fn pooled(pool: DatabaseConnection, metric: &'static str, retries: u32) -> Self {
        Self {
            sql: Sql {
                target: Target::Pool(pool),
                statements: counter!(metric),
                retries,
                halt: None,
            },
        }
    }

    pub(super) fn stoppable(connection: DatabaseConnection, halt: Arc<Halt>) -> Self {
        let mut store = Self::pooled(connection, STATEMENTS, 1);
        store.sql.halt = Some(halt);
        store
    }

    pub(super) fn backend(&self) -> DbBackend {
        self.sql.get_database_backend()
    }

    pub(super) async fn close(&self) {
        if let Target::Pool(pool) = &self.sql.target {
            pool.close_by_ref().await.ok();
        }
    }
}

impl Transaction {
    pub(super) fn new(transaction: DatabaseTransaction) -> Self {
        let statements = counter!(STATEMENTS);
        Self(Store {
            sql: Sql {
                target: Target::Transaction(transaction),
                statements,
                retries: 0,
                halt: None,
            },
        })
    }

    pub async fn commit(self) -> Result<()> {
        if let Target::Transaction(transaction) = self.0.sql.target {
            transaction.commit().await?;
        }
        Ok(())
    }
}

impl Deref for Transaction {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.0
    }
}

/// Counts statements, and repeats a read that met a dead pooled connection.
pub(super) struct Sql {
    target: Target,
    statements: Counter,
    retries: u32,
    halt: Option<Arc<Halt>>,
}

enum Target {
    Pool(DatabaseConnection),
    Transaction(DatabaseTransaction),
}

#[async_trait::async_trait]
impl ConnectionTrait for Sql {
    fn get_database_backend(&self) -> DbBackend {
        match &self.target {
            Target::Pool(pool) => pool.get_database_backend(),
            Target::Transaction(transaction) => transaction.get_database_backend(),
        }
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        self.statements.increment(1);
        match &self.target {
            Target::Pool(pool) => pool.execute_raw(statement).await,
            Target::Transaction(transaction) => transaction.execute_raw(statement).await,
        }
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.statements.increment(1);
        match &self.target {
            Target::Pool(pool) => pool.execute_unprepared(sql).await,
            Target::Transaction(transaction) => transaction.execute_unprepared(sql).await,
        }
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        Ok(self.query_all_raw(statement).await?.into_iter().next())
    }

    async fn query_all_raw(&self, mut statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        self.statements.increment(1);
        if statement.db_backend == DbBackend::Sqlite {
            // SQLite compiles a statement afresh for each run if its limit is a bare parameter.
            statement.sql = statement.sql.replace("LIMIT ?", "LIMIT +?");
        }
        let pool = match &self.target {
            Target::Pool(pool) => pool,
            Target::Transaction(transaction) => return transaction.query_all_raw(statement).await,
        };
        if let Some(halt) = &self.halt {
            statement.sql.insert_str(0, &halt.tag);
        }
        let run = async |statement| match &self.halt {
            Some(halt) if halt.is_on() => Err(DbErr::Custom("its request has ended".into())),
            _ => pool.query_all_raw(statement).await,
        };
        for _ in 0..self.retries {
            match run(statement.clone()).await {
                Err(error) if is_connection_lost(&error) => {}
                outcome => return outcome,
            }
        }
        run(statement).await
    }
}
