//! Opens connections with the settings that the promises depend on.

use std::sync::Arc;
use std::time::Duration;

use sea_orm::{
    ConnectOptions, DatabaseConnection, DbBackend, SqliteTransactionMode, TransactionOptions,
};
use sqlx::pool::PoolOptions;
use sqlx::sqlite::{SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Executor};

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
    /// Asks a server what it is, so its session is left as it comes.
    Probe,
}

/// What is known of the way to a server.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub backend: DbBackend,
    /// Whether a pooler hands each transaction to any session, so that none keeps a setting.
    pub is_pooled: bool,
    /// Whether the server may come back as a replica, whose log would seem quiet and be stale.
    pub must_be_primary: bool,
}

impl Route {
    pub fn plain(backend: DbBackend) -> Self {
        Self { backend, is_pooled: false, must_be_primary: false }
    }

    /// What a write transaction must begin with.
    pub fn write_settings(self) -> Option<String> {
        let settings = || postgres_settings(&Role::Writer, "SET LOCAL");
        self.is_pooled
            .then(|| format!("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; {}", settings()))
    }

    /// It gives a row if the server takes writes.
    pub fn primary_test(self) -> &'static str {
        match self.backend {
            DbBackend::Postgres => "SELECT 1 WHERE NOT pg_is_in_recovery()",
            _ => "SELECT 1 FROM DUAL WHERE @@read_only IN ('0', 'OFF') AND @@innodb_read_only = 0",
        }
    }
}

pub(super) fn exclusive() -> TransactionOptions {
    TransactionOptions {
        sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
        ..Default::default()
    }
}

/// Only the migrator's connects at once.
pub(super) async fn pool(
    url: &str,
    route: Route,
    role: Role,
    size: u32,
) -> Result<DatabaseConnection> {
    let mut options = ConnectOptions::new(url);
    options
        .max_connections(size)
        .acquire_timeout(CONNECT_TIMEOUT)
        .connect_lazy(!role.is_migrator())
        .sqlx_logging(false)
        .test_before_acquire(false);
    match route.backend {
        DbBackend::Postgres => configure_postgres(&mut options, route, &role),
        DbBackend::MySql => configure_mysql(&mut options, route, &role),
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
            // On macOS a plain fsync stops at the drive's cache.
            .pragma("fullfsync", "ON")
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

fn postgres_settings(role: &Role, set: &str) -> String {
    let frozen = format!("idle_in_transaction_session_timeout = '{FROZEN_WRITER_SECONDS}s'");
    let lock_wait = format!("lock_timeout = '{}s'", LOCK_WAIT.as_secs());
    // Compiling a plan costs more than any of these queries takes.
    let mut settings = vec!["jit = off", "default_transaction_isolation = 'read committed'"];
    match role {
        Role::Writer => settings.extend([
            &frozen,
            &lock_wait,
            // It reads only by key. Otherwise a step that wants a few rows may first visit them all.
            "enable_seqscan = off",
            "enable_bitmapscan = off",
            // In kB. A search reads the pending terms once for each era, and a write that finds
            // too many stops to file them all.
            "gin_pending_list_limit = 256",
        ]),
        Role::SlowReader(_) => {
            settings.extend(["enable_seqscan = off", "max_parallel_workers_per_gather = 0"])
        }
        // Planning cost more than the read. The one plan must still be right when the log has grown.
        Role::LogReader => {
            settings.extend(["plan_cache_mode = force_generic_plan", "enable_seqscan = off"])
        }
        Role::Reader | Role::Migrator | Role::Probe => {}
    }
    settings.iter().map(|setting| format!("{set} {setting};")).collect()
}

fn configure_postgres(options: &mut ConnectOptions, route: Route, role: &Role) {
    let setup = (!route.is_pooled && !role.is_probe()).then(|| postgres_settings(role, "SET"));
    options
        .test_before_acquire_if_idle_for(Duration::from_secs(1))
        .map_sqlx_postgres_opts(|postgres| {
            // PgBouncer refuses this parameter, and no column is a float.
            let postgres = postgres.extra_float_digits(None);
            postgres.application_name("tidings").statement_cache_capacity(STATEMENT_CACHE)
        })
        .map_sqlx_postgres_pool_opts(move |pool| on_connect(pool, route, setup.clone()));
}

fn configure_mysql(options: &mut ConnectOptions, route: Route, role: &Role) {
    // A writer must see what was committed while it waited for the head row. A replica's reader
    // needs one snapshot.
    let is_reader = role.is_reader() || role.is_slow_reader();
    let isolation = if is_reader { "REPEATABLE READ" } else { "READ COMMITTED" };
    let mut setup = format!("SET SESSION TRANSACTION ISOLATION LEVEL {isolation}");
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
        .map_sqlx_mysql_pool_opts(move |pool| on_connect(pool, route, Some(setup.clone())));
}

fn on_connect<Db>(pool: PoolOptions<Db>, route: Route, setup: Option<String>) -> PoolOptions<Db>
where
    Db: sqlx::Database,
    for<'c> &'c mut Db::Connection: Executor<'c, Database = Db>,
{
    pool.after_connect(move |connection, _| {
        let setup = setup.clone();
        Box::pin(async move {
            if let Some(setup) = setup {
                Executor::execute(&mut *connection, AssertSqlSafe(setup)).await?;
            }
            if route.must_be_primary
                && Executor::fetch_optional(connection, route.primary_test()).await?.is_none()
            {
                return Err(sqlx::Error::Configuration("this host is not the primary".into()));
            }
            Ok(())
        })
    })
}
