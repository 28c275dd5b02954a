//! Wiring.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use crate::auth::{Passwords, Provider};
use crate::cache::Caches;
use crate::changelog::Log;
use crate::config::{
    CacheConfig, Closure, DatabaseConfig, EventConfig, MediaConfig, Policy, ProviderConfig,
    TopicStyle,
};
use crate::loader::{Backing, Loaders, Memcached, SharedTier};
use crate::media::Files;
use crate::model::{Installation, Post, Result};
use crate::service::{Passes, Services, SlowQueue, Uploads};
use crate::store::{Access, Database, DatabaseUrl};
use crate::webhook;
use crate::writer::installation::{Claim, Establish, MoveHome, Remember};
use crate::writer::sweep::Sweep;
use crate::writer::{Rules, Writer};

const SWEEP_INTERVAL: Duration = Duration::from_mins(1);
const REBALANCE_INTERVAL: Duration = Duration::from_millis(50);
const HOME_INTERVAL: Duration = Duration::from_secs(2);

/// An open database with its log and its writer: what both the server and the other commands need.
pub struct Core {
    pub database: Arc<Database>,
    pub caches: Arc<Caches>,
    pub log: Log,
    pub writer: Writer,
    /// As it was when the database was opened.
    pub installation: Installation,
    pub topic_style: TopicStyle,
    url: DatabaseUrl,
}

/// How to open a database. An `Access` alone suits a command that serves no reads.
pub struct Opening<'a> {
    pub access: Access,
    pub replicas: &'a [String],
    pub caches: Caches,
    /// None for the one that the database remembers.
    pub topic_style: Option<TopicStyle>,
    pub stranger_notifications: u32,
}

impl From<Access> for Opening<'_> {
    fn from(access: Access) -> Self {
        let caches = Caches::new(0, 1, None);
        Self { access, replicas: &[], caches, topic_style: None, stranger_notifications: 0 }
    }
}

impl Core {
    pub async fn open(config: &DatabaseConfig, opening: Opening<'_>) -> anyhow::Result<Self> {
        let Opening { access, replicas, caches, topic_style, stranger_notifications } = opening;
        let url: DatabaseUrl = config.url().parse().map_err(anyhow::Error::msg)?;
        let replicas: Result<Vec<_>, _> = replicas.iter().map(|url| url.trim().parse()).collect();
        let replicas = replicas.map_err(|problem| anyhow!("in --replica-urls, {problem}"))?;
        let database = Database::open(&url, &replicas, config.database_connections, access);
        let database = Arc::new(database.await.with_context(|| cannot_open(&url))?);
        let (caches, installation) = (Arc::new(caches), database.log.installation().await?);
        let topic_style = topic_style.or(installation.topic_style).unwrap_or_default();
        let log = Log::follow(database.clone(), caches.clone()).await?;
        let (rules, quota) =
            (Rules { topic_style, stranger_notifications }, &caches.notification_quota);
        let writer = Writer::start(database.clone(), log.clone(), rules, quota.clone());
        let core = Self { writer, database, caches, log, installation, topic_style, url };
        if access == Access::Migrate && core.installation.home.is_none() {
            core.establish(None).await?;
        }
        Ok(core)
    }

    pub async fn exists(config: &DatabaseConfig) -> anyhow::Result<bool> {
        let url: DatabaseUrl = config.url().parse().map_err(anyhow::Error::msg)?;
        Database::exists(&url).await.with_context(|| cannot_open(&url))
    }

    /// Runs `work` on a database that is there and up to date. A mistyped URL is an error, or it
    /// would give a clean check, or a backup, of nothing.
    pub async fn briefly<T>(
        config: &DatabaseConfig,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        Self::briefly_as(config, Access::AsItIs.into(), work).await
    }

    pub async fn briefly_as<T>(
        config: &DatabaseConfig,
        opening: Opening<'_>,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let core = Self::open(config, opening).await?;
        let outcome = Box::pin(work(&core)).await;
        core.close().await;
        outcome
    }

    /// The store of pictures, which is `named` if the command line did so.
    pub fn files(&self, named: Option<Files>) -> anyhow::Result<Files> {
        Files::choose(named, self.installation.media_url.as_deref(), self.url.file().as_deref())
    }

    /// Before anything reaches outside the database, since it may be a copy of one that is in use.
    pub async fn establish(&self, store: Option<(Files, Claim)>) -> Result<()> {
        self.let_running_nodes_vouch().await?;
        let establish = Establish { is_cluster: self.database.is_cluster(), store };
        if Box::pin(establish.run_if_needed(&self.database, &self.writer)).await? {
            tracing::warn!(
                "this database is a copy; any webhooks wait for `tidings webhook resume`"
            );
        }
        Ok(())
    }

    /// Whether the database was made somewhere else, as far as was known when it was opened.
    pub async fn is_copy(&self) -> Result<bool> {
        let home = self.database.log.home().await?;
        Ok(self.installation.is_copied_to(&home, self.database.is_cluster()))
    }

    /// Just after a failover, MySQL looks like a copy until a running node's `keep_home` has run.
    async fn let_running_nodes_vouch(&self) -> Result<()> {
        if self.url.is_mysql() && self.is_copy().await? {
            tokio::time::sleep(3 * HOME_INTERVAL).await;
        }
        Ok(())
    }

    /// Earlier releases did not note the style, and the default must not be taken where it is wrong.
    pub async fn require_topic_style_if_unusual(&self) -> anyhow::Result<()> {
        const SAMPLE: u64 = 20;
        if self.installation.topic_style.is_none() {
            let posts = self.database.log.posts_with_topics(SAMPLE).await?;
            ensure!(
                !posts.iter().any(Post::has_hashtag),
                "this database's posts have hashtags; give --topic-style hashtag or both, which it will remember"
            );
        }
        Ok(())
    }

    /// With the topic style that it was opened with.
    pub async fn remember(&self, closure: Closure) -> Result<()> {
        let Installation { topic_style, closure: known, .. } = self.installation;
        if (topic_style, known) == (Some(self.topic_style), closure) {
            return Ok(());
        }
        self.writer.run(Remember(self.topic_style, closure)).await
    }

    pub async fn services(
        &self,
        policy: Policy,
        cache: &CacheConfig,
        provider: ProviderConfig,
        files: Files,
    ) -> anyhow::Result<Arc<Services>> {
        let database_id = self.database.log.head().await?.database_id;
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
            database_id,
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
            slow_queue: SlowQueue::new(self.database.slow.clone()),
            provider: Provider::start(provider)?,
            policy,
        }))
    }

    pub async fn close(self) {
        self.log.stop().await;
        self.database.close().await;
    }
}

fn cannot_open(url: &DatabaseUrl) -> String {
    format!("cannot open the database {url}")
}

/// Before the database is opened, so that a mistake here leaves no new one behind.
pub fn named_files(media: &MediaConfig) -> anyhow::Result<Option<Files>> {
    media.media_url.as_deref().map(Files::open).transpose()
}

/// Deletes what has expired, finishes deletions, writes the search index, keeps deadlines and
/// delivers events. Every node does, harmlessly.
pub async fn keep_house(
    services: Arc<Services>,
    caches: Arc<Caches>,
    sweep: Sweep,
    events: EventConfig,
) {
    tokio::join!(
        services.writer.keep_purging(),
        services.writer.index.keep_up(),
        services.keep_deadlines(),
        services.keep_erasing_pictures(),
        keep_sweeping(&services, sweep),
        keep_home(&services),
        keep_rebalancing(&caches),
        webhook::keep_delivering(services.clone(), events),
    );
}

async fn keep_rebalancing(caches: &Caches) {
    loop {
        tokio::time::sleep(REBALANCE_INTERVAL).await;
        caches.rebalance();
    }
}

async fn keep_sweeping(services: &Services, sweep: Sweep) {
    loop {
        tokio::time::sleep(sweep.shortest_retention().min(SWEEP_INTERVAL)).await;
        let swept = services.writer.repeat(sweep.clone()).await;
        let tidied = swept.and(services.resume_purges().await).and(services.reject_lapsed().await);
        if let Err(error) = tidied.and(services.accept_the_forgotten().await) {
            tracing::warn!(error = error.detail(), "cannot tidy the database");
        }
        services.database.empty_write_ahead_log().await;
        services.writer.index.scrub();
    }
}

/// MySQL cannot tell a promoted replica from a copy, so the nodes that followed it there say so.
async fn keep_home(services: &Services) {
    let store = &services.database.log;
    while services.database.is_shared() {
        tokio::time::sleep(HOME_INTERVAL).await;
        if let (Ok(installation), Ok(to)) = (store.installation().await, store.home().await)
            && installation.home.as_ref() != Some(&to)
        {
            services.writer.run(MoveHome { database_id: services.database_id, to }).await.ok();
        }
    }
}
