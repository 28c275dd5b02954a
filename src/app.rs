//! Wiring.

use std::sync::Arc;

use anyhow::{Context, anyhow};

use crate::auth::Passwords;
use crate::cache::Caches;
use crate::changelog::Log;
use crate::config::{DatabaseConfig, Policy};
use crate::loader::Loaders;
use crate::service::Services;
use crate::store::{Database, DatabaseUrl};
use crate::writer::Writer;

/// An open database with its log and its writer: what both the server and the other commands need.
pub struct Core {
    pub database: Arc<Database>,
    pub caches: Arc<Caches>,
    pub log: Log,
    pub writer: Writer,
}

impl Core {
    pub async fn open(config: &DatabaseConfig, caches: Caches) -> anyhow::Result<Self> {
        let url: DatabaseUrl = config.url().parse().map_err(|problem: &str| anyhow!(problem))?;
        let database = Database::open(&url, config.database_connections).await;
        let database =
            Arc::new(database.with_context(|| format!("cannot open the database {url}"))?);
        let caches = Arc::new(caches);
        let log = Log::follow(database.clone(), caches.clone()).await?;
        Ok(Self { writer: Writer::start(database.clone(), log.clone()), database, caches, log })
    }

    /// Runs `work` for a command that serves no reads.
    pub async fn briefly<T>(
        config: &DatabaseConfig,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let core = Self::open(config, Caches::new(0, 1)).await?;
        let outcome = work(&core).await;
        core.close().await;
        outcome
    }

    pub fn services(&self, policy: Policy) -> Arc<Services> {
        Arc::new(Services {
            database: self.database.clone(),
            log: self.log.clone(),
            writer: self.writer.clone(),
            loaders: Loaders::new(&self.database, &self.caches),
            passwords: Passwords::default(),
            policy,
        })
    }

    pub async fn close(self) {
        self.log.stop();
        self.database.close().await;
    }
}
