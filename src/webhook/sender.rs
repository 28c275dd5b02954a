//! One node's work for one webhook.
//!
//! A node sends only while it holds the webhook's row, which it takes for longer than a delivery
//! can last. It saves its progress about once a second, so after a crash another node repeats no
//! more than that.

use std::sync::Arc;
use std::time::{Duration, Instant};

use metrics::{Gauge, counter, gauge};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::PAUSE;
use super::message::Message;
use crate::model::{Error, Event, Position, Progress, Result, Timestamp, Webhook};
use crate::outbound;
use crate::service::Services;
use crate::writer::webhook::{Hold, HoldWebhook};

const EVENTS_PER_READ: usize = 100;
const BETWEEN_SAVES: Duration = Duration::from_secs(1);
/// Under load, this gathers events so that they are not read one at a time.
const BETWEEN_READS: Duration = Duration::from_millis(20);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_mins(5);

pub(super) struct Sender {
    services: Arc<Services>,
    id: i64,
    node: i64,
    timeout: Duration,
    bell: watch::Receiver<()>,
    client: Option<reqwest::Client>,
    lag: Gauge,
}

impl Sender {
    pub fn new(
        services: Arc<Services>,
        id: i64,
        timeout: Duration,
        bell: watch::Receiver<()>,
    ) -> Self {
        let lag = gauge!("tidings_webhook_lag_seconds", "webhook" => id.to_string());
        Self {
            services,
            id,
            node: rand::random_range(0..i64::MAX),
            timeout,
            bell,
            client: None,
            lag,
        }
    }

    pub async fn run(mut self) {
        loop {
            let wait = self.take_turn().await.unwrap_or_else(|error| {
                tracing::warn!(webhook = self.id, error = error.detail(), "cannot deliver events");
                Some(PAUSE)
            });
            match wait {
                Some(wait) => sleep(wait).await,
                None if self.bell.changed().await.is_err() => return,
                None => sleep(BETWEEN_READS).await,
            }
        }
    }

    /// Returns how long to wait. None if nothing is waiting.
    async fn take_turn(&mut self) -> Result<Option<Duration>> {
        self.bell.mark_unchanged();
        let Some(webhook) = self.services.database.reads.webhook(self.id).await? else {
            return Ok(None);
        };
        if self.waiting(&webhook, 1).await?.is_empty() {
            return Ok(None);
        }
        let held_for = webhook.held_until.since(Timestamp::now());
        if !held_for.is_zero() && webhook.sender != Some(self.node) {
            return Ok(Some(held_for.min(PAUSE)));
        }
        let (mut progress, mut hold) = (None, self.sending());
        loop {
            let asked = Instant::now();
            let command = HoldWebhook { id: self.id, node: self.node, progress, hold };
            let Some(mut webhook) = self.services.writer.run(command).await? else {
                return Ok(Some(FIRST_RETRY));
            };
            if matches!(hold, Hold::Resting(_)) {
                return Ok(Some(Duration::ZERO));
            }
            let save_at = Instant::now().min(asked + BETWEEN_SAVES) + BETWEEN_SAVES;
            hold = self.send_until(save_at, &mut webhook).await?;
            progress = Some(webhook.progress);
        }
    }

    /// Long enough for a slow start, a delivery that begins just before a save is due, and that save.
    fn sending(&self) -> Hold {
        Hold::Sending(self.timeout + BETWEEN_SAVES * 3)
    }

    /// Returns what to do with the webhook next.
    async fn send_until(&mut self, save_at: Instant, webhook: &mut Webhook) -> Result<Hold> {
        let mut is_idle = true;
        while Instant::now() < save_at {
            self.bell.mark_unchanged();
            let events = self.waiting(webhook, EVENTS_PER_READ).await?;
            // In one statement, rather than one for each.
            let users =
                Vec::from_iter(events.iter().flat_map(|it| [it.actor, it.about.user]).flatten());
            self.services.loaders.users.many(&users).await?;
            is_idle = events.is_empty();
            for event in &events {
                let message = Message::of(event, &self.services.loaders).await?;
                if Instant::now() >= save_at {
                    return Ok(self.sending());
                }
                self.lag.set(Timestamp::now().since(event.created_at));
                if let Err(why) = message.send(self.client(webhook)?, webhook).await {
                    return Ok(Hold::Resting(self.failed(&mut webhook.progress, why)));
                }
                counter!("tidings_webhook_deliveries_total", "webhook" => self.id.to_string())
                    .increment(1);
                webhook.progress =
                    Progress { delivered: Position(event.id.0), ..Progress::default() };
            }
            if is_idle {
                timeout(save_at.saturating_duration_since(Instant::now()), self.bell.changed())
                    .await
                    .ok();
                sleep(BETWEEN_READS).await;
            }
        }
        Ok(if is_idle { Hold::Resting(Duration::ZERO) } else { self.sending() })
    }

    async fn waiting(&self, webhook: &Webhook, limit: usize) -> Result<Vec<Event>> {
        let span = [webhook.progress.delivered, self.services.log.mark().position];
        let events = self.services.database.reads.events(span, webhook.kinds, limit).await?;
        self.lag.set(
            events
                .first()
                .map_or(Duration::ZERO, |oldest| Timestamp::now().since(oldest.created_at)),
        );
        Ok(events)
    }

    /// Returns how long to rest.
    fn failed(&self, progress: &mut Progress, why: String) -> Duration {
        let rest =
            FIRST_RETRY.saturating_mul(1 << progress.failures.clamp(0, 16)).min(LONGEST_RETRY);
        tracing::warn!(webhook = self.id, why, retry_in = ?rest, "a delivery failed");
        counter!("tidings_webhook_failures_total", "webhook" => self.id.to_string()).increment(1);
        (progress.failures, progress.last_failure) = (progress.failures + 1, why);
        rest
    }

    fn client(&mut self, webhook: &Webhook) -> Result<&reqwest::Client> {
        let client =
            self.client.take().map_or_else(|| outbound::client(&webhook.url, self.timeout), Ok);
        Ok(self.client.insert(client.map_err(Error::internal)?))
    }
}

impl Drop for Sender {
    /// Its series outlives a webhook that is removed.
    fn drop(&mut self) {
        self.lag.set(0);
    }
}
