//! Opens a database with the settings that the promises depend on.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use sea_orm::{
    AccessMode, ConnectOptions, DatabaseConnection, DbBackend, IsolationLevel,
    SqliteTransactionMode, TransactionOptions, TransactionTrait,
};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use url::Url;

use super::{Store, Transaction};
use crate::model::Result;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The database ends a write transaction that sits idle this long, so a frozen node cannot keep
/// the head row from the others.
const FROZEN_WRITER_SECONDS: u32 = 5;
const LOCK_WAIT: Duration = Duration::from_secs(20);
const STATEMENT_CACHE: usize = 256;

/// A database URL, which never prints its password.
#[derive(Clone)]
pub struct DatabaseUrl {
    backend: DbBackend,
    url: String,
    shown: String,
}

impl FromStr for DatabaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (backend, url) = match text.split_once(':') {
            Some(("sqlite", path)) if path.contains(":memory:") || path.contains("mode=memory") => {
                return Err("an in-memory SQLite database cannot be durable; name a file");
            }
            Some(("sqlite", "" | "//")) => return Err("the database URL names no file"),
            Some(("sqlite", _)) => {
                return Ok(Self {
                    backend: DbBackend::Sqlite,
                    url: text.into(),
                    shown: text.into(),
                });
            }
            Some(("postgres" | "postgresql", _)) => (DbBackend::Postgres, text.to_owned()),
            Some(("mysql" | "mariadb", rest)) => (DbBackend::MySql, format!("mysql:{rest}")),
            _ => {
                return Err(
                    "the database URL must start with sqlite://, postgres://, mysql:// or mariadb://",
                );
            }
        };
        let parsed = Url::parse(text)
            .ok()
            .filter(|url| {
                url.fragment().is_none() && !url.path().contains('@') && !url.cannot_be_a_base()
            })
            .ok_or(
                "the database URL is malformed; percent-encode any / ? # or @ in its password",
            )?;
        let host = &parsed[url::Position::BeforeHost..url::Position::AfterPath];
        Ok(Self { backend, url, shown: format!("{}://{host}", parsed.scheme()) })
    }
}

impl DatabaseUrl {
    /// Whether opening it would create a file.
    pub fn is_missing_file(&self) -> bool {
        self.backend == DbBackend::Sqlite
            && self
                .url
                .parse::<SqliteConnectOptions>()
                .is_ok_and(|options| !options.get_filename().exists())
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Reader,
    LogReader,
    Writer,
    Migrator,
}

/// Reads, the log and writes each have their own connections, so that none can starve another.
pub struct Database {
    pub reads: Store,
    pub log: Store,
    readers: DatabaseConnection,
    writer: DatabaseConnection,
}

impl Database {
    /// Connects, creating and migrating the tables if need be.
    pub async fn open(url: &DatabaseUrl, readers: u32) -> Result<Self> {
        super::migrate::run(pool(url, Role::Migrator, 1).await?).await?;
        let readers = match std::thread::available_parallelism() {
            // Each is a thread with caches of its own, so more would only take memory.
            Ok(cores) if url.backend == DbBackend::Sqlite => readers.min(2 * cores.get() as u32),
            _ => readers,
        };
        // After a database restart every pooled connection is dead, and each try discards one.
        let retries = readers;
        let readers = pool(url, Role::Reader, readers).await?;
        Ok(Self {
            reads: Store::pooled(readers.clone(), "tidings_sql_statements_total", retries),
            // The log's follower must learn of a lost connection, so it retries for itself.
            log: Store::pooled(pool(url, Role::LogReader, 3).await?, "tidings_log_reads_total", 0),
            readers,
            // One is used at a time. The second is for when the first hangs.
            writer: pool(url, Role::Writer, 2).await?,
        })
    }

    /// Whether other servers may be writing to this database.
    pub fn is_shared(&self) -> bool {
        self.writer.get_database_backend() != DbBackend::Sqlite
    }

    pub async fn begin_write(&self) -> Result<Transaction> {
        Ok(Transaction::new(self.writer.begin_with_options(exclusive()).await?))
    }

    /// A view that later commits do not change.
    pub async fn snapshot(&self) -> Result<Transaction> {
        let options = TransactionOptions {
            isolation_level: self.is_shared().then_some(IsolationLevel::RepeatableRead),
            access_mode: self.is_shared().then_some(AccessMode::ReadOnly),
            sqlite_transaction_mode: None,
        };
        Ok(Transaction::new(self.readers.begin_with_options(options).await?))
    }

    /// Lets SQLite fold its write-ahead log back into the database file.
    pub async fn close(&self) {
        self.reads.close().await;
        self.log.close().await;
        self.writer.close_by_ref().await.ok();
    }
}

pub(super) fn exclusive() -> TransactionOptions {
    TransactionOptions {
        sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
        ..Default::default()
    }
}

async fn pool(url: &DatabaseUrl, role: Role, size: u32) -> Result<DatabaseConnection> {
    let mut options = ConnectOptions::new(&url.url);
    options
        .max_connections(size)
        .acquire_timeout(CONNECT_TIMEOUT)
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
    options.map_sqlx_sqlite_opts(move |sqlite| {
        sqlite
            .create_if_missing(role == Role::Migrator)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(LOCK_WAIT)
            .statement_cache_capacity(STATEMENT_CACHE)
            .row_buffer_size(1024)
            .pragma("cache_size", if role == Role::Writer { "-16384" } else { "-2048" })
    });
}

fn configure_postgres(options: &mut ConnectOptions, role: Role) {
    // Compiling a plan costs more than any of these queries takes.
    let mut setup =
        String::from("SET jit = off; SET default_transaction_isolation = 'read committed'");
    if role == Role::Writer {
        setup += &format!(
            "; SET idle_in_transaction_session_timeout = '{FROZEN_WRITER_SECONDS}s'; SET lock_timeout = '{}s'",
            LOCK_WAIT.as_secs()
        );
    }
    if role == Role::LogReader {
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
    if role == Role::Writer {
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
