//! Wiring.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use crate::auth::{Passwords, Provider};
use crate::cache::Caches;
use crate::changelog::Log;
use crate::config::{CacheConfig, DatabaseConfig, MediaConfig, Policy, ProviderConfig, TopicStyle};
use crate::loader::{Backing, Loaders, Memcached, SharedTier};
use crate::media::Files;
use crate::service::{Lane, Passes, Services, Uploads};
use crate::store::{Database, DatabaseUrl};
use crate::webhook;
use crate::writer::sweep::Sweep;
use crate::writer::{Rules, Writer};

const SWEEP_INTERVAL: Duration = Duration::from_mins(1);

/// An open database with its log and its writer: what both the server and the other commands need.
pub struct Core {
    pub database: Arc<Database>,
    pub caches: Arc<Caches>,
    pub log: Log,
    pub writer: Writer,
}

impl Core {
    pub async fn open(
        config: &DatabaseConfig,
        replicas: &[String],
        caches: Caches,
        rules: Rules,
    ) -> anyhow::Result<Self> {
        let url: DatabaseUrl = config.url().parse().map_err(|problem: &str| anyhow!(problem))?;
        let replicas: Result<Vec<_>, &str> =
            replicas.iter().map(|url| url.trim().parse()).collect();
        let replicas = replicas.map_err(|problem| anyhow!("in --replica-urls, {problem}"))?;
        let database = Database::open(&url, &replicas, config.database_connections).await;
        let database =
            Arc::new(database.with_context(|| format!("cannot open the database {url}"))?);
        let caches = Arc::new(caches);
        let log = Log::follow(database.clone(), caches.clone()).await?;
        let writer = Writer::start(database.clone(), log.clone(), rules, caches.nudges.clone());
        Ok(Self { writer, database, caches, log })
    }

    pub fn would_create(config: &DatabaseConfig) -> bool {
        config.url().parse().is_ok_and(|url: DatabaseUrl| url.is_missing_file())
    }

    /// Runs `work` for a command that serves no reads. A mistyped path is an error, or it would
    /// give a clean check, or a backup, of nothing.
    pub async fn briefly<T>(
        config: &DatabaseConfig,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        ensure!(!Self::would_create(config), "there is no database at {}", config.url());
        Self::briefly_or_create(config, TopicStyle::default(), work).await
    }

    pub async fn briefly_or_create<T>(
        config: &DatabaseConfig,
        topic_style: TopicStyle,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let rules = Rules { topic_style, ..Rules::default() };
        let core = Self::open(config, &[], Caches::new(0, 1, None), rules).await?;
        let outcome = work(&core).await;
        core.close().await;
        outcome
    }

    pub async fn services(
        &self,
        policy: Policy,
        cache: &CacheConfig,
        provider: ProviderConfig,
        files: Files,
    ) -> anyhow::Result<Arc<Services>> {
        let database_id = self.database.reads.head().await?.database_id;
        let shared = self.caches.history.clone().map(|history| {
            let memcached = Memcached::new(&cache.memcached, cache.memcached_timeout);
            Arc::new(SharedTier::new(
                memcached,
                history,
                self.log.clone(),
                database_id,
                cache.window_size,
            ))
        });
        Ok(Arc::new(Services {
            database: self.database.clone(),
            log: self.log.clone(),
            writer: self.writer.clone(),
            loaders: Loaders::new(
                &Backing { database: self.database.clone(), shared },
                &self.caches,
            ),
            passwords: Passwords::default(),
            trends: Default::default(),
            hot_posts: Default::default(),
            celebrities: Default::default(),
            downloads: Default::default(),
            files,
            uploads: Uploads::new(&policy.uploads),
            passes: Passes::new(database_id),
            lane: Lane::new(self.database.slow.clone()),
            provider: Provider::start(provider)?,
            policy,
        }))
    }

    pub async fn close(self) {
        self.log.stop();
        self.database.close().await;
    }
}

/// A database server has no folder to be beside, so its pictures go in the working directory.
pub fn open_files(media: &MediaConfig, database: &DatabaseConfig) -> anyhow::Result<Files> {
    let file = database.url().parse().ok().and_then(|url: DatabaseUrl| url.file());
    match &media.media_url {
        Some(location) => Files::open(location),
        None => {
            Files::in_folder(&file.unwrap_or("tidings.db".into()).with_added_extension("media"))
        }
    }
}

/// Deletes what has expired, finishes deletions, ends suspensions and delivers events. Every node
/// does, harmlessly.
pub async fn keep_house(services: Arc<Services>, sweep: Sweep, webhook_timeout: Duration) {
    tokio::join!(
        services.writer.keep_purging(),
        services.keep_ending_suspensions(),
        services.keep_erasing_pictures(),
        keep_sweeping(&services, sweep),
        webhook::keep_delivering(services.clone(), webhook_timeout),
    );
}

async fn keep_sweeping(services: &Services, sweep: Sweep) {
    loop {
        tokio::time::sleep(sweep.shortest_retention().min(SWEEP_INTERVAL)).await;
        let swept = services.writer.repeat(sweep.clone()).await;
        if let Err(error) = swept.and(services.resume_purges().await) {
            tracing::warn!(error = error.detail(), "cannot tidy the database");
        }
    }
}
