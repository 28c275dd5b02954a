//! An open database, and the transactions that it gives.

use std::sync::Arc;

use futures_util::future::try_join_all;
use sea_orm::{
    AccessMode, ConnectionTrait, DatabaseConnection, DbBackend, IsolationLevel, TransactionOptions,
    TransactionTrait,
};

use super::connection::STATEMENTS;
use super::pool::{Role, exclusive, pool};
use super::{DatabaseUrl, SlowConnection, Store, Transaction};
use crate::model::Result;

/// One in this many of the connections for reads, and at least one, is for slow reads.
const SLOW_SHARE: u32 = 4;

/// Reads, slow reads, the log and writes each have their own connections, so that none can starve another.
pub struct Database {
    pub reads: Store,
    pub slow: Vec<Arc<SlowConnection>>,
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
        let slow_count = (readers / SLOW_SHARE).max(1);
        let quick_count = match url.backend {
            DbBackend::Sqlite => readers,
            _ => (readers - slow_count).max(1),
        };
        let readers = pool(url, Role::Reader, quick_count).await?;
        let slow = (0..slow_count).map(|_| SlowConnection::open(url, readers.clone()));
        Ok(Self {
            // After a database restart every pooled connection is dead, and each try discards one.
            reads: Store::pooled(readers.clone(), STATEMENTS, quick_count),
            slow: try_join_all(slow).await?.into_iter().map(Arc::new).collect(),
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
        for connection in &self.slow {
            connection.close().await;
        }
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
