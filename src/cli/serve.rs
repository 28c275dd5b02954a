use std::sync::Arc;

use anyhow::Context;
use clap::Args;
use tokio::net::TcpListener;

use super::say;
use crate::app::{self, Core};
use crate::cache::Caches;
use crate::config::{
    CacheConfig, DatabaseConfig, EventConfig, HttpConfig, Limits, MediaConfig, Policy,
    ProviderConfig, ReplicaConfig, SafetyConfig,
};
use crate::engine::Engine;
use crate::http::Gateway;
use crate::writer::Rules;
use crate::writer::sweep::Sweep;
use crate::{demo, graphql, http};

#[derive(Args)]
pub(super) struct Serve {
    /// Fill an empty database with a small community, and print a login for it
    #[arg(long, env = "TIDINGS_DEMO", value_parser = clap::builder::BoolishValueParser::new())]
    demo: bool,
    #[command(flatten)]
    http: HttpConfig,
    #[command(flatten)]
    database: DatabaseConfig,

    #[command(flatten)]
    media: MediaConfig,
    #[command(flatten)]
    replicas: ReplicaConfig,
    #[command(flatten)]
    cache: CacheConfig,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    provider: ProviderConfig,
    #[command(flatten)]
    events: EventConfig,
    #[command(flatten)]
    limits: Limits,
}

impl Serve {
    pub async fn run(self) -> anyhow::Result<()> {
        self.limits.answers.check()?;
        let files = app::open_files(&self.media, &self.database)?;
        let metrics = http::record_metrics()?;
        // Many systems allow 1,024 open files unless asked, which is not many sockets.
        rlimit::increase_nofile_limit(u64::MAX).ok();
        // The port first, so that a busy one leaves no new database behind.
        let address = self.http.listen;
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        let history = (!self.cache.memcached.is_empty()).then(Arc::default);
        let caches = Caches::new(self.cache.cache_memory.as_u64(), self.cache.window_size, history);
        let SafetyConfig { stranger_notifications, evidence_retention, .. } = self.policy.safety;
        let rules = Rules { topic_style: self.policy.topics.topic_style, stranger_notifications };
        let core = Core::open(&self.database, &self.replicas.replica_urls, caches, rules).await?;
        for risk in core.database.risks().await? {
            tracing::warn!("the database can lose acknowledged writes: {risk}");
        }
        if core.database.is_shared() && self.media.media_url.is_none() {
            tracing::warn!(
                "pictures are kept in {files}, which other nodes do not see; give them all one --media-url"
            );
        }
        let services = core.services(self.policy, &self.cache, self.provider, files).await?;
        services.resume_purges().await?;
        let EventConfig { event_retention, webhook_timeout } = self.events;
        let sweep =
            Sweep { log_retention: self.cache.log_retention, event_retention, evidence_retention };
        let housework = tokio::spawn(app::keep_house(services.clone(), sweep, webhook_timeout));
        let login = if self.demo { demo::prepare(&services).await? } else { None };

        let api = graphql::schema();
        let subgraph = if self.http.federation { graphql::subgraph(&api) } else { api.clone() };
        let engine = Engine::new([api, subgraph], services, self.limits);
        let (caches, shutdown) = (core.caches.clone(), Default::default());
        let gateway = Arc::new(Gateway { engine, caches, metrics, config: self.http, shutdown });
        let router = http::router(&gateway, login)?;
        let stop = stop_signal()?;
        let address = listener.local_addr()?;
        say(format_args!("Tidings is listening on http://{address}"))?;
        if gateway.config.web_dir.is_some() {
            say(format_args!("The web client is at http://{address}/app/"))?;
        }
        match login {
            Some((name, password)) => {
                say(format_args!("Demo login: name {name}, password {password}"))?
            }
            None if self.demo => say("The database is not empty, so the demo was not added.")?,
            None => {}
        }

        tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "serving");
        http::serve(listener, router, gateway, stop).await;
        housework.abort();
        core.writer.drain().await;
        core.close().await;
        tracing::info!("stopped");
        Ok(())
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
