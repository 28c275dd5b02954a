//! A connection for slow reads. Dropping a query's future does not stop it on any back end, so
//! this one's statements can be stopped in the database.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, DbErr, Statement};

use super::halt::Halt;
use super::pool::{Role, pool};
use super::{DatabaseUrl, Store};
use crate::model::Result;

/// Most work ends by itself within this, and a cancellation can overtake its statement.
const BETWEEN_CANCELLATIONS: Duration = Duration::from_millis(20);

pub struct SlowConnection {
    store: Store,
    halt: Arc<Halt>,
    /// Through which its statements are cancelled.
    others: DatabaseConnection,
}

impl SlowConnection {
    pub(super) async fn open(url: &DatabaseUrl, others: DatabaseConnection) -> Result<Self> {
        let halt = Arc::new(Halt::new());
        let connection = pool(url, Role::SlowReader(halt.clone()), 1).await?;
        Ok(Self { store: Store::stoppable(connection, halt.clone()), halt, others })
    }

    /// Makes the statements of `work` fail, and waits until it has ended.
    pub async fn stop(&self, work: impl Future) {
        self.halt.set(true);
        let mut work = std::pin::pin!(work);
        while tokio::time::timeout(BETWEEN_CANCELLATIONS, &mut work).await.is_err() {
            if let Err(error) = self.cancel().await {
                tracing::debug!(%error, "cannot cancel a statement");
            }
        }
        self.halt.set(false);
    }

    async fn cancel(&self) -> Result<(), DbErr> {
        let backend = self.others.get_database_backend();
        let ours = |sql| {
            Statement::from_sql_and_values(backend, sql, [format!("{}%", self.halt.tag).into()])
        };
        match backend {
            DbBackend::Postgres => {
                let sql = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = 'active' AND query LIKE $1";
                self.others.query_all_raw(ours(sql)).await?;
            }
            DbBackend::MySql => {
                let sql = "SELECT CAST(id AS SIGNED) FROM information_schema.processlist WHERE info LIKE ?";
                for row in self.others.query_all_raw(ours(sql)).await? {
                    let session: i64 = row.try_get_by_index(0)?;
                    self.others.execute_unprepared(&format!("KILL QUERY {session}")).await?;
                }
            }
            // SQLite looks at the switch itself.
            _ => {}
        }
        Ok(())
    }
}

impl Deref for SlowConnection {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}
