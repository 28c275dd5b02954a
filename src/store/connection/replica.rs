//! Reads from replicas. Each comes with the replica's head, from the same snapshot, and
//! its answer counts only if that is in the primary's history and not behind this node.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use metrics::{counter, gauge};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbBackend, DbErr, QueryResult, Statement,
    TransactionTrait, Values,
};
use tokio::time::{sleep, timeout};

use super::cancel_flag::CancelFlag;
use super::pool::{Role, Route, pool};
use super::replica_fence::ReplicaFence;
use super::url::Host;
use crate::model::Result;

/// How long a read waits for a replica that is behind, and how often it asks.
const LAG_PATIENCE: Duration = Duration::from_millis(50);
const BETWEEN_TRIES: Duration = Duration::from_millis(2);
const READ_TIMEOUT: Duration = Duration::from_millis(500);
const SLOW_READ_TIMEOUT: Duration = Duration::from_secs(4);
const BETWEEN_PROBES: Duration = Duration::from_millis(200);

pub struct Replica {
    host: Host,
    route: Route,
    pub connections: DatabaseConnection,
    fence: Arc<ReplicaFence>,
    is_in_use: AtomicBool,
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Failure {
    Behind,
    OtherHistory,
    NoAnswer,
    Error(DbErr),
}

impl Failure {
    fn reason(&self) -> &'static str {
        self.into()
    }
}

impl Replica {
    pub async fn new(
        host: Host,
        route: Route,
        size: u32,
        fence: Arc<ReplicaFence>,
    ) -> Result<Arc<Self>> {
        let connections = pool(&host.url, route, Role::Reader, size).await?;
        gauge!("tidings_replica_in_use", "replica" => host.name.clone()).set(1);
        Ok(Arc::new(Self { host, route, connections, fence, is_in_use: true.into() }))
    }

    async fn read(
        &self,
        connections: &DatabaseConnection,
        read: &Statement,
        cancel: Option<&CancelFlag>,
    ) -> Result<Vec<QueryResult>, Failure> {
        let (needed, tag) = (self.fence.applied().0, cancel.map_or("", |cancel| &cancel.tag));
        let attempt = async {
            let ask = || async {
                match read.db_backend {
                    DbBackend::Postgres => in_one_statement(connections, read, needed, tag).await,
                    _ => in_a_transaction(connections, read, needed, tag).await,
                }
            };
            let (stamp, rows) = soon(ask).await?.ok_or(Failure::Behind)?;
            if soon(|| self.fence.vouches_for(stamp)).await? != Some(true) {
                return Err(Failure::OtherHistory);
            }
            Ok(rows)
        };
        let patience = if cancel.is_some() { SLOW_READ_TIMEOUT } else { READ_TIMEOUT };
        timeout(patience, attempt).await.unwrap_or(Err(Failure::NoAnswer))
    }

    /// No read waits for it again until a probe has found it well.
    fn set_aside(self: &Arc<Self>, failure: &Failure) {
        self.count(failure);
        if !self.is_in_use.swap(false, Relaxed) {
            return;
        }
        self.log(failure);
        let (replica, mut reported) = (Arc::downgrade(self), vec![failure.reason()]);
        let in_use = gauge!("tidings_replica_in_use", "replica" => self.host.name.clone());
        in_use.set(0);
        let probe = Statement::from_string(self.route.backend, "SELECT 1 AS probe");
        tokio::spawn(async move {
            loop {
                sleep(BETWEEN_PROBES).await;
                let Some(replica) = replica.upgrade() else { return };
                let Err(failure) = replica.read(&replica.connections, &probe, None).await else {
                    in_use.set(1);
                    return replica.is_in_use.store(true, Relaxed);
                };
                // The first cause may pass and leave one that lasts, as after a failover.
                if !reported.contains(&failure.reason()) {
                    reported.push(failure.reason());
                    replica.count(&failure);
                    replica.log(&failure);
                }
            }
        });
    }

    fn count(&self, failure: &Failure) {
        let (name, reason) = (self.host.name.clone(), failure.reason());
        counter!("tidings_replica_failures_total", "replica" => name, "reason" => reason)
            .increment(1);
    }

    fn log(&self, failure: &Failure) {
        let replica = &self.host.name;
        match failure {
            Failure::Behind => tracing::debug!(replica, "a replica is behind"),
            Failure::Error(error) => tracing::warn!(replica, %error, "a replica fails"),
            _ => tracing::warn!(replica, reason = failure.reason(), "a replica cannot be used"),
        }
    }
}

/// Asks until there is an answer, for a moment.
async fn soon<T, F>(ask: impl Fn() -> F) -> Result<Option<T>, Failure>
where
    F: Future<Output = Result<Option<T>, DbErr>>,
{
    let started = Instant::now();
    loop {
        match ask().await.map_err(Failure::Error)? {
            None if started.elapsed() < LAG_PATIENCE => sleep(BETWEEN_TRIES).await,
            answer => return Ok(answer),
        }
    }
}

/// The head's position and nonce, and the rows. None if the head is before the position needed.
type Stamped = Option<((i64, i64), Vec<QueryResult>)>;

const HEAD: &str = "head.position AS head_position, head.nonce AS head_nonce FROM head";

fn stamp(row: &QueryResult) -> Result<(i64, i64), DbErr> {
    Ok((row.try_get("", "head_position")?, row.try_get("", "head_nonce")?))
}

/// Joins the head to each row, or to one row of nulls.
async fn in_one_statement(
    connections: &DatabaseConnection,
    read: &Statement,
    needed: i64,
    tag: &str,
) -> Result<Stamped, DbErr> {
    let mut values = read.values.clone().map_or(Vec::new(), |Values(values)| values);
    values.push(needed.into());
    let sql = format!(
        "{tag}SELECT numbered.*, {HEAD} LEFT JOIN \
         (SELECT answer.*, ROW_NUMBER() OVER () AS row_place FROM ({}) AS answer) AS numbered ON TRUE \
         WHERE head.id = 1 AND head.position >= ${} ORDER BY row_place",
        read.sql,
        values.len()
    );
    let joined = Statement::from_sql_and_values(read.db_backend, sql, values);
    let rows = connections.query_all_raw(joined).await?;
    let Some(first) = rows.first() else { return Ok(None) };
    let is_empty = first.try_get::<Option<i64>>("", "row_place")?.is_none();
    Ok(Some((stamp(first)?, if is_empty { Vec::new() } else { rows })))
}

/// MariaDB does not keep the order of a subquery's rows, so here the read goes as it stands.
async fn in_a_transaction(
    connections: &DatabaseConnection,
    read: &Statement,
    needed: i64,
    tag: &str,
) -> Result<Stamped, DbErr> {
    let snapshot = connections.begin().await?;
    let sql = format!("SELECT {HEAD} WHERE head.id = 1 AND head.position >= ?");
    let head = Statement::from_sql_and_values(read.db_backend, sql, [needed.into()]);
    let Some(head) = snapshot.query_one_raw(head).await? else { return Ok(None) };
    let tagged = Statement { sql: format!("{tag}{}", read.sql), ..read.clone() };
    Ok(Some((stamp(&head)?, snapshot.query_all_raw(tagged).await?)))
}

/// Every replica, with the connections that one kind of reader has to it.
#[derive(Default)]
pub struct Replicas {
    all: Vec<(Arc<Replica>, DatabaseConnection)>,
    next: AtomicUsize,
}

impl Replicas {
    pub fn shared(replicas: &[Arc<Replica>]) -> Self {
        let all = replicas.iter().map(|it| (it.clone(), it.connections.clone())).collect();
        Self { all, ..Self::default() }
    }

    pub async fn slow(replicas: &[Arc<Replica>], cancel: &Arc<CancelFlag>) -> Result<Self> {
        let mut slow = Self::default();
        for replica in replicas {
            let own = pool(&replica.host.url, replica.route, Role::SlowReader(cancel.clone()), 1);
            slow.all.push((replica.clone(), own.await?));
        }
        Ok(slow)
    }

    /// None if the primary must answer.
    pub async fn read(
        &self,
        read: &Statement,
        cancel: Option<&CancelFlag>,
    ) -> Option<Vec<QueryResult>> {
        let first = self.next.fetch_add(1, Relaxed).checked_rem(self.all.len())?;
        let is_cancelled = || cancel.is_some_and(CancelFlag::is_on);
        for at in first..first + self.all.len() {
            let (replica, connections) = &self.all[at % self.all.len()];
            if !replica.is_in_use.load(Relaxed) || is_cancelled() {
                continue;
            }
            match Box::pin(replica.read(connections, read, cancel)).await {
                Ok(rows) => {
                    counter!("tidings_reads_total", "source" => "replica").increment(1);
                    return Some(rows);
                }
                Err(_) if is_cancelled() => {}
                Err(failure) => replica.set_aside(&failure),
            }
        }
        counter!("tidings_reads_total", "source" => "primary").increment(1);
        None
    }
}
