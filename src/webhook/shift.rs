//! What to send next, for as long as one node holds a webhook.
//!
//! Events go in order, and one that fails is tried again. If it has failed for long, and the receiver
//! still takes the event before it, the receiver is up and dislikes this one. Only then are later
//! events tried, and when one passes, those that were refused on the way are set aside.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use metrics::{Gauge, counter};
use reqwest::StatusCode;

use super::message::{Failure, Message};
use crate::config::EventConfig;
use crate::model::{Event, EventId, Position, Progress, Result, SetAside, Timestamp, Webhook};
use crate::service::Services;
use crate::writer::webhook::Deliveries;

const EVENTS_PER_READ: usize = 100;
/// After so many refusals in a row, the receiver is taken to be broken for all.
const MAX_REFUSED: usize = 1000;
const MAX_UNANSWERED: usize = 4;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_mins(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
/// In place of `--webhook-patience`, for a receiver that is known to refuse some events.
const SHORT_PATIENCE: Duration = Duration::from_secs(1);

pub(super) enum Next {
    Step,
    /// For more events.
    Wait,
    Rest(Duration),
}

/// Why an event is sent.
#[derive(Clone, Copy)]
enum Purpose {
    /// It was delivered before, and shows whether the receiver is up.
    Trial,
    Replay,
    InTurn,
}

pub(super) struct Shift<'a> {
    services: &'a Services,
    client: reqwest::Client,
    lag: Gauge,
    patience: Duration,
    queue: VecDeque<(Event, Purpose)>,
    /// How many events in a row may be refused before it rests. None until that is asked.
    look_past: Option<usize>,
    refused: Vec<SetAside>,
    done: Deliveries,
}

impl<'a> Shift<'a> {
    pub fn new(
        services: &'a Services,
        client: reqwest::Client,
        lag: Gauge,
        config: EventConfig,
        is_picky: bool,
    ) -> Self {
        let patience =
            config.webhook_patience.min(if is_picky { SHORT_PATIENCE } else { Duration::MAX });
        let (queue, refused, done) = Default::default();
        Self { services, client, lag, patience, queue, look_past: None, refused, done }
    }

    /// After each save.
    pub async fn take_up(&mut self, webhook: &Webhook) -> Result<()> {
        let (reads, progress) = (&self.services.database.reads, &webhook.progress);
        self.done.progress = progress.clone();
        self.queue.retain(|(_, purpose)| matches!(purpose, Purpose::Trial));
        if self.look_past.is_none() {
            let waited: Duration = (0..progress.failures).map(rest_after).sum();
            let is_overdue = progress.failures > 0 && waited >= self.patience;
            let last = Vec::from_iter(is_overdue.then_some(EventId(progress.delivered.0)));
            self.enqueue(reads.events_numbered(&last).await?, Purpose::Trial).await?;
            // With no event to try again, it looks a little further each time.
            self.look_past =
                Some(if is_overdue { progress.failures.clamp(0, 16) as usize } else { 0 });
        }
        let due = reads.set_aside(webhook.id, true, EVENTS_PER_READ as u64).await?;
        let mut due = reads.events_numbered(&Vec::from_iter(due.iter().map(|it| it.event))).await?;
        due.sort_by_key(|event| event.id);
        self.enqueue(due, Purpose::Replay).await
    }

    pub fn take_done(&mut self) -> Deliveries {
        std::mem::take(&mut self.done)
    }

    /// Sends one event, unless it is time to save, or reads some more.
    pub async fn step(&mut self, webhook: &Webhook, save_at: Instant) -> Result<Next> {
        let Some((event, purpose)) = self.queue.front().cloned() else {
            return self.read_on(webhook).await;
        };
        let message = Message::of(&event, self.services).await?;
        if Instant::now() >= save_at {
            return Ok(Next::Step);
        }
        self.queue.pop_front();
        if matches!(purpose, Purpose::InTurn) && self.refused.is_empty() {
            self.lag.set(Timestamp::now().since(event.created_at));
        }
        let outcome = message.send(&self.client, webhook).await;
        let series = if outcome.is_ok() {
            "tidings_webhook_deliveries_total"
        } else {
            "tidings_webhook_failures_total"
        };
        counter!(series, "webhook" => webhook.id.to_string()).increment(1);
        let aside = |failure, is_due| SetAside { event: event.id, failure, is_due };
        match (purpose, outcome) {
            (_, Err(failure)) if failure.asks_for_rest() => return Ok(self.rest(webhook, failure)),
            (Purpose::Trial, Ok(())) => self.look_past = Some(MAX_REFUSED),
            // That is how some say that they have it already.
            (Purpose::Trial, Err(failure)) if failure.status == Some(StatusCode::CONFLICT) => {
                self.look_past = Some(MAX_REFUSED);
            }
            (Purpose::Trial, Err(_)) => self.look_past = Some(0),
            (Purpose::Replay, Ok(())) => self.done.replayed.push(event.id),
            (Purpose::Replay, Err(failure)) => {
                self.done.set_aside.push(aside(failure.why.clone(), false));
                if !failure.is_answer() {
                    return Ok(self.rest(webhook, failure));
                }
            }
            (Purpose::InTurn, Ok(())) => self.advance(webhook, event.id),
            (Purpose::InTurn, Err(failure)) => {
                // An event can hang or crash a receiver that has just taken another, but many in a row mean that it is down.
                let most = match self.look_past.unwrap_or(0) {
                    most if failure.is_answer() => most,
                    MAX_REFUSED => MAX_UNANSWERED,
                    _ => 0,
                };
                if self.refused.len() >= most {
                    return Ok(self.rest(webhook, failure));
                }
                // Due once more, in case the receiver has only just recovered.
                self.refused.push(aside(failure.why, true));
            }
        }
        Ok(Next::Step)
    }

    async fn read_on(&mut self, webhook: &Webhook) -> Result<Next> {
        let after =
            self.refused.last().map_or(self.done.progress.delivered, |it| Position(it.event.0));
        let events = waiting(self.services, webhook, after, EVENTS_PER_READ).await?;
        if !events.is_empty() {
            return self.enqueue(events, Purpose::InTurn).await.map(|()| Next::Step);
        }
        let Some(first) = self.refused.first() else {
            self.lag.set(0);
            return Ok(Next::Wait);
        };
        Ok(self
            .rest(webhook, Failure { why: first.failure.clone(), status: None, retry_after: None }))
    }

    async fn enqueue(&mut self, events: Vec<Event>, purpose: Purpose) -> Result<()> {
        // In one statement, rather than one for each.
        let users =
            Vec::from_iter(events.iter().flat_map(|it| [it.actor, it.about.user]).flatten());
        self.services.loaders.users.many(&users).await?;
        self.queue.extend(events.into_iter().map(|event| (event, purpose)));
        Ok(())
    }

    fn advance(&mut self, webhook: &Webhook, delivered: EventId) {
        if let count @ 1.. = self.refused.len() {
            tracing::warn!(
                webhook = webhook.id,
                count,
                "events were set aside; see `tidings webhook failures`"
            );
        }
        self.done.set_aside.append(&mut self.refused);
        self.done.progress = Progress { delivered: Position(delivered.0), ..Progress::default() };
        self.look_past = Some(0);
    }

    fn rest(&mut self, webhook: &Webhook, Failure { why, status, retry_after }: Failure) -> Next {
        let progress = &mut self.done.progress;
        // A little longer, so that the retries of many senders do not keep time.
        let rest = rest_after(progress.failures).mul_f64(rand::random_range(1.0..1.1));
        let rest = rest.max(retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER));
        tracing::warn!(webhook = webhook.id, why, retry_in = ?rest, "a delivery failed");
        (progress.failures, progress.last_failure) = (progress.failures + 1, why);
        self.done.is_gone = status == Some(StatusCode::GONE);
        Next::Rest(rest)
    }
}

fn rest_after(earlier_failures: i64) -> Duration {
    FIRST_RETRY.saturating_mul(1 << earlier_failures.clamp(0, 16)).min(LONGEST_RETRY)
}

pub(super) async fn waiting(
    services: &Services,
    webhook: &Webhook,
    after: Position,
    limit: usize,
) -> Result<Vec<Event>> {
    let span = [after, services.log.watermark().position];
    services.database.reads.events(span, webhook.kinds, limit).await
}
