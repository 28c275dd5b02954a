use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::Args;
use tokio::net::TcpListener;

use super::replay::replay;
use super::say;
use crate::app::{self, Core, Opening};
use crate::cache::Caches;
use crate::config::{
    CacheConfig, DatabaseConfig, EventConfig, HttpConfig, Limits, MediaConfig, Policy,
    ProviderConfig, ReplicaConfig, SafetyConfig,
};
use crate::engine::Engine;
use crate::http::Gateway;
use crate::model::Error;
use crate::store::Access;
use crate::writer::installation::Claim;
use crate::writer::sweep::Sweep;
use crate::{demo, graphql, http};

#[derive(Args)]
pub(super) struct Serve {
    /// Fill an empty database with a small community, and print a login for it
    #[arg(long, env = "TIDINGS_DEMO", value_parser = clap::builder::BoolishValueParser::new())]
    demo: bool,
    /// Time this file's requests without HTTP, and stop
    #[arg(long, hide = true)]
    replay: Option<PathBuf>,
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
    pub async fn run(mut self) -> anyhow::Result<()> {
        self.limits.answers.check()?;
        let named = app::named_files(&self.media)?;
        let metrics = http::record_metrics()?;
        // Many systems allow 1,024 open files unless asked, which is not many sockets.
        rlimit::increase_nofile_limit(u64::MAX).ok();
        crate::media::check_ffmpeg(&self.policy.uploads).await?;
        // The port first, so that a busy one leaves no new database behind.
        let address = self.http.listen;
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        let history = (!self.cache.memcached.is_empty()).then(Arc::default);
        let caches = Caches::new(self.cache.cache_memory.as_u64(), self.cache.window_size, history);
        let SafetyConfig { stranger_notifications, evidence_retention, .. } = self.policy.safety;
        let (replicas, topic_style) = (&self.replicas.replica_urls, self.policy.topics.topic_style);
        let opening = Opening {
            access: Access::Serve,
            replicas,
            caches,
            topic_style,
            stranger_notifications,
        };
        let core = Core::open(&self.database, opening).await?;
        for risk in core.database.risks().await? {
            tracing::warn!("the database can lose acknowledged writes: {risk}");
        }
        if topic_style.is_none() {
            core.require_topic_style_if_unusual().await?;
        }
        let files = core.files(named)?;
        match core.establish(Some((files.clone(), Claim::IfOurs))).await {
            // All but uploads can do without the store, which is looked at again before it is written.
            Err(Error::Unavailable(..)) => core.establish(None).await?,
            outcome => outcome?,
        }
        self.policy.closure.settle(core.installation.closure);
        core.remember(self.policy.closure.get()).await?;
        self.policy.topics.topic_style = Some(core.topic_style);
        if self.provider.jwks_url.is_some() {
            self.policy.registration.get_or_insert("closed".into());
        }
        let services = core.services(self.policy, &self.cache, self.provider, files).await?;
        services.resume_purges().await?;
        let EventConfig { event_retention, .. } = self.events;
        let sweep =
            Sweep { log_retention: self.cache.log_retention, event_retention, evidence_retention };
        let housework = tokio::spawn(app::keep_house(
            services.clone(),
            core.caches.clone(),
            sweep,
            self.events,
        ));
        let login = Box::pin(demo::prepare(&services, self.demo)).await?;

        services.name_plain_likes().await?;
        let api = graphql::schema();
        let subgraph = if self.http.federation { graphql::subgraph(&api) } else { api.clone() };
        let engine = Engine::new([api, subgraph], services, self.limits);
        if let Some(file) = &self.replay {
            return replay(&engine, file).await;
        }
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
