//! Opens connections with the settings that the promises depend on.

use std::sync::Arc;
use std::time::Duration;

use sea_orm::{
    ConnectOptions, DatabaseConnection, DbBackend, SqliteTransactionMode, TransactionOptions,
};
use sqlx::sqlite::{SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::DatabaseUrl;
use super::halt::Halt;
use crate::model::Result;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The database ends a write transaction that sits idle this long, so a frozen node cannot keep
/// the head row from the others.
const FROZEN_WRITER_SECONDS: u32 = 5;
const LOCK_WAIT: Duration = Duration::from_secs(20);
/// SQLite's write-ahead log grows while a long read lasts, and is cut back to this when it restarts.
const WAL_BYTES: u32 = 8 << 20;
const STATEMENT_CACHE: usize = 256;

#[derive(Clone, strum::EnumIs)]
pub(super) enum Role {
    Reader,
    SlowReader(Arc<Halt>),
    LogReader,
    Writer,
    Migrator,
}

pub(super) fn exclusive() -> TransactionOptions {
    TransactionOptions {
        sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
        ..Default::default()
    }
}

pub(super) async fn pool(url: &DatabaseUrl, role: Role, size: u32) -> Result<DatabaseConnection> {
    let mut options = ConnectOptions::new(&url.url);
    options
        .max_connections(size)
        .acquire_timeout(CONNECT_TIMEOUT)
        .connect_lazy(role.is_slow_reader())
        .sqlx_logging(false)
        .test_before_acquire(false);
    match url.backend {
        DbBackend::Postgres => configure_postgres(&mut options, role),
        DbBackend::MySql => configure_mysql(&mut options, role),
        _ => configure_sqlite(&mut options, role),
    }
    Ok(sea_orm::Database::connect(options).await?)
}

fn configure_sqlite(options: &mut ConnectOptions, role: Role) {
    if let Role::SlowReader(halt) = role.clone() {
        options.map_sqlx_sqlite_pool_opts(move |pool| obeying(pool, halt.clone()));
    }
    options.map_sqlx_sqlite_opts(move |sqlite| {
        sqlite
            .create_if_missing(role.is_migrator())
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(LOCK_WAIT)
            .statement_cache_capacity(STATEMENT_CACHE)
            .row_buffer_size(1024)
            .pragma("journal_size_limit", WAL_BYTES.to_string())
            .pragma("cache_size", if role.is_writer() { "-16384" } else { "-2048" })
    });
}

fn obeying(pool: SqlitePoolOptions, halt: Arc<Halt>) -> SqlitePoolOptions {
    const INSTRUCTIONS: i32 = 10_000;
    pool.after_connect(move |connection, _| {
        let halt = halt.clone();
        Box::pin(async move {
            connection
                .lock_handle()
                .await?
                .set_progress_handler(INSTRUCTIONS, move || !halt.is_on());
            Ok(())
        })
    })
}

fn configure_postgres(options: &mut ConnectOptions, role: Role) {
    // Compiling a plan costs more than any of these queries takes.
    let mut setup =
        String::from("SET jit = off; SET default_transaction_isolation = 'read committed'");
    if role.is_writer() {
        setup += &format!(
            "; SET idle_in_transaction_session_timeout = '{FROZEN_WRITER_SECONDS}s'; SET lock_timeout = '{}s'",
            LOCK_WAIT.as_secs()
        );
        // It reads only by key. With these, a step that wants a few rows may first visit them all.
        setup += "; SET enable_seqscan = off; SET enable_bitmapscan = off";
        // In kB. A search reads the pending terms once for each era, and a write that finds too
        // many stops to file them all.
        setup += "; SET gin_pending_list_limit = 256";
    }
    if role.is_slow_reader() {
        setup += "; SET enable_seqscan = off; SET max_parallel_workers_per_gather = 0";
    }
    if role.is_log_reader() {
        // Planning cost more than the read. The one plan must still be right when the log has grown.
        setup += "; SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off";
    }
    options
        .test_before_acquire_if_idle_for(Duration::from_secs(1))
        .map_sqlx_postgres_opts(|postgres| {
            postgres.application_name("tidings").statement_cache_capacity(STATEMENT_CACHE)
        })
        .map_sqlx_postgres_pool_opts(move |pool| on_connect(pool, setup.clone()));
}

fn configure_mysql(options: &mut ConnectOptions, role: Role) {
    // REPEATABLE READ would hide rows committed while a writer waited for the head row.
    let mut setup = String::from("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    if role.is_writer() {
        setup += &format!(
            "; SET SESSION wait_timeout = {FROZEN_WRITER_SECONDS}, innodb_lock_wait_timeout = {}",
            LOCK_WAIT.as_secs()
        );
        // That timeout also ends idle connections, with a warning in the server's log: go first.
        options.idle_timeout(Duration::from_secs(2));
    }
    options
        .test_before_acquire_if_idle_for(Duration::from_secs(1))
        .map_sqlx_mysql_opts(|mysql| mysql.statement_cache_capacity(STATEMENT_CACHE))
        .map_sqlx_mysql_pool_opts(move |pool| on_connect(pool, setup.clone()));
}

fn on_connect<Db>(pool: sqlx::pool::PoolOptions<Db>, sql: String) -> sqlx::pool::PoolOptions<Db>
where
    Db: sqlx::Database,
    for<'c> &'c mut Db::Connection: sqlx::Executor<'c, Database = Db>,
{
    pool.after_connect(move |connection, _| {
        let setup = sqlx::Executor::execute(connection, sqlx::AssertSqlSafe(sql.clone()));
        Box::pin(async move { setup.await.map(drop) })
    })
}
