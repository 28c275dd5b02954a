//! An open database, and the transactions that it gives.

use sea_orm::{
    AccessMode, ConnectionTrait, DatabaseConnection, DbBackend, IsolationLevel, TransactionOptions,
    TransactionTrait,
};

use super::pool::{Role, exclusive, pool};
use super::{DatabaseUrl, Store, Transaction};
use crate::model::Result;

/// Reads, the log and writes each have their own connections, so that none can starve another.
pub struct Database {
    pub reads: Store,
    pub log: Store,
    read_connections: u32,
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
        let (retries, read_connections) = (readers, readers);
        let readers = pool(url, Role::Reader, readers).await?;
        Ok(Self {
            reads: Store::pooled(readers.clone(), "tidings_sql_statements_total", retries),
            // The log's follower must learn of a lost connection, so it retries for itself.
            log: Store::pooled(pool(url, Role::LogReader, 3).await?, "tidings_log_reads_total", 0),
            readers,
            read_connections,
            // One is used at a time. The second is for when the first hangs.
            writer: pool(url, Role::Writer, 2).await?,
        })
    }

    pub fn read_connections(&self) -> usize {
        self.read_connections as usize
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
        if !self.is_shared() {
            // A server may have the file open, and be too quiet to restart a log that grew behind
            // our snapshot. Only the second checkpoint holds up writers, so the first does the work.
            let shrink = "PRAGMA busy_timeout = 20; PRAGMA wal_checkpoint(PASSIVE); \
                          PRAGMA wal_checkpoint(TRUNCATE)";
            self.writer.execute_unprepared(shrink).await.ok();
        }
        self.writer.close_by_ref().await.ok();
    }
}
