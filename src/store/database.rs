//! An open database, and the transactions that it gives.

use std::sync::Arc;

use sea_orm::{
    AccessMode, ConnectionTrait, DbBackend, IsolationLevel, TransactionOptions, TransactionTrait,
};

use super::connection::{STATEMENTS, Source};
use super::frontier::Frontier;
use super::halt::Halt;
use super::pool::{Role, Route, exclusive, pool};
use super::primary::{Pool, Primary};
use super::replica::{Replica, Replicas};
use super::{DatabaseUrl, SlowConnection, Store, Transaction, migrate, pooler};
use crate::model::{Error, Position, Result};

/// One in this many of the connections for reads, and at least one, is for slow reads.
const SLOW_SHARE: u32 = 4;

/// Reads, slow reads, the log and writes each have their own connections, so that none can starve
/// another.
pub struct Database {
    /// As of the log's follower or later, from a replica if one can.
    pub reads: Store,
    pub slow: Vec<Arc<SlowConnection>>,
    pub log: Store,
    route: Route,
    frontier: Arc<Frontier>,
    readers: Pool,
    writer: Pool,
}

impl Database {
    /// Connects, creating and migrating the tables if need be.
    pub async fn open(
        url: &DatabaseUrl,
        replica_urls: &[DatabaseUrl],
        readers: u32,
    ) -> Result<Self> {
        let backend = url.backend;
        if replica_urls.iter().any(|it| it.backend != backend || backend == DbBackend::Sqlite) {
            return Err(Error::bad_input(
                "--replica-urls needs a PostgreSQL or MySQL database, and replicas of the same kind",
            ));
        }
        let primary = Primary::find(url).await?;
        let first = &url.hosts[primary.place()].url;
        let is_pooled = backend == DbBackend::Postgres && pooler::is_in_the_way(first).await?;
        let route = Route { backend, is_pooled, must_be_primary: url.hosts.len() > 1 };
        migrate::run(pool(first, route, Role::Migrator, 1).await?).await?;

        let (quick_count, slow_count) = share_out(readers, backend);
        let pool = |role, size| Pool::new(url, &primary, route, role, size);
        let (readers, log) =
            (pool(Role::Reader, quick_count).await?, pool(Role::LogReader, 3).await?);
        let (frontier, mut replicas) = (Arc::new(Frontier::new(log.clone())), Vec::new());
        for host in replica_urls.iter().flat_map(|url| url.hosts.clone()) {
            let route = Route { must_be_primary: false, ..route };
            replicas.push(Replica::new(host, route, quick_count, frontier.clone()).await?);
        }
        let mut slow = Vec::new();
        for halt in (0..slow_count).map(|_| Arc::new(Halt::new())) {
            let own = pool(Role::SlowReader(halt.clone()), 1).await?;
            slow.push(
                SlowConnection::new(own, halt, readers.clone(), replicas.clone()).await?.into(),
            );
        }
        // After a database restart every pooled connection is dead, and each try discards one.
        let (replicas, retries) = (Replicas::shared(&replicas), quick_count);
        let reads = Source { pool: readers.clone(), replicas, retries, halt: None };
        // The log's follower must learn of a lost connection, so it retries for itself.
        let log = Source { pool: log, replicas: Replicas::default(), retries: 0, halt: None };
        Ok(Self {
            reads: Store::new(reads, STATEMENTS),
            slow,
            log: Store::new(log, "tidings_log_reads_total"),
            route,
            frontier,
            readers,
            // One has the head row while the next batch begins on the other.
            writer: pool(Role::Writer, 2).await?,
        })
    }

    /// Whether other servers may be writing to this database.
    pub fn is_shared(&self) -> bool {
        self.route.backend != DbBackend::Sqlite
    }

    /// The server's settings under which an acknowledged write can be lost.
    pub async fn risks(&self) -> Result<Vec<&'static str>> {
        self.log.risks(self.route.must_be_primary).await
    }

    /// It changes when another host is promoted.
    pub fn primary(&self) -> usize {
        self.writer.primary.place()
    }

    /// None if another host is promoted first.
    pub async fn unless_moved<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.writer.primary.unless_moved(work).await
    }

    /// For the log's follower, before it changes the caches: `reads` must now show this batch.
    pub fn require(&self, position: Position, nonce: i64) {
        self.frontier.move_to((position.0, nonce));
    }

    /// Likewise, when what the primary showed beyond that batch may have been lost.
    pub fn doubt_what_is_newer(&self) {
        self.frontier.forget_vouched();
    }

    pub async fn begin_write(&self) -> Result<Transaction> {
        let transaction = self.writer.get().begin_with_options(exclusive()).await?;
        if let Some(settings) = self.route.write_settings() {
            transaction.execute_unprepared(&settings).await?;
        }
        Ok(Transaction::new(transaction))
    }

    /// A view that later commits do not change.
    pub async fn snapshot(&self) -> Result<Transaction> {
        let options = TransactionOptions {
            isolation_level: self.is_shared().then_some(IsolationLevel::RepeatableRead),
            access_mode: self.is_shared().then_some(AccessMode::ReadOnly),
            sqlite_transaction_mode: None,
        };
        Ok(Transaction::new(self.readers.get().begin_with_options(options).await?))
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
            self.writer.get().execute_unprepared(shrink).await.ok();
        }
        self.writer.close().await;
    }
}

/// How many connections are for quick reads, and how many for slow ones.
fn share_out(readers: u32, backend: DbBackend) -> (u32, u32) {
    let slow = |readers: u32| (readers / SLOW_SHARE).max(1);
    match std::thread::available_parallelism() {
        // Each is a thread with caches of its own, so more would only take memory.
        Ok(cores) if backend == DbBackend::Sqlite => {
            let readers = readers.min(2 * cores.get() as u32);
            (readers, slow(readers))
        }
        _ => ((readers - slow(readers)).max(1), slow(readers)),
    }
}
