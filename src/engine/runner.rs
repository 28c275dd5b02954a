//! Runs one operation, whichever transport brought it.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::observer::{Observer, Outcome, span};
use crate::telemetry::TraceParent;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use tracing::Instrument;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::spawn_blocking;

use super::admission::{Admission, Duty, Operation, Params, Plan};
use super::answer::{Answer, FIRST_BYTES};
use super::error::{Refusal, RequestId, annotate, is_server_failure};
use super::execution::Output;
use super::schema::Schema;
use super::scope::Scope;
use super::unsent::{Overflow, Unsent};
use crate::auth::{RateLimits, Secret, network};
use crate::config::Limits;
use crate::live::Hub;
use crate::loader::{Batches, LoadBudget};
use crate::model::{Error, KeyId, Result, UserId};
use crate::service::{Caller, Payer, Services};

/// A request counts once against rate limits, and once more for each this much of its cost.
const COST_PER_REQUEST: u64 = 10_000;
/// A longer one may take milliseconds to parse, which is a slow read.
const LARGE_QUERY_BYTES: usize = 16 << 10;
/// Roughly what a subscription's futures and its mailbox take.
const STREAM_BYTES: u64 = 8 << 10;

/// Which schema a request is for.
#[derive(Clone, Copy, Default)]
pub enum Endpoint {
    #[default]
    Api,
    Subgraph,
}

/// What a transport knows of who is asking.
#[derive(Clone)]
pub struct Client {
    pub secret: Result<Option<Secret>>,
    pub address: IpAddr,
    /// The scheme and host that were asked.
    pub origin: Arc<str>,
    pub request_id: RequestId,
    pub trace_parent: TraceParent,
    pub endpoint: Endpoint,
}

impl Client {
    pub fn refusal(&self, error: Error) -> Refusal {
        Refusal::of(error, &self.request_id)
    }
}

/// The bytes that a request has left. The operations of a batch share one.
pub struct Allowance(usize);

/// A refusal is the last item. Going on would move the client's cursor past what it did not get.
pub type Events = BoxStream<'static, Result<Answer, Refusal>>;

pub struct Engine {
    /// By `Endpoint`.
    schemas: [(Schema, Arc<Admission>); 2],
    rates: Arc<RateLimits>,
    running: Semaphore,
    unsent: Arc<Unsent>,
    loaded: Arc<LoadBudget>,
    observer: Observer,
    pub limits: Limits,
    pub services: Arc<Services>,
    pub hub: Arc<Hub>,
}

impl Engine {
    pub fn new(schemas: [Schema; 2], services: Arc<Services>, limits: Limits) -> Self {
        Self {
            schemas: schemas.map(|schema| {
                let admission = Admission::new(schema.types.clone(), limits.query.clone());
                (schema, admission.into())
            }),
            rates: RateLimits::start(&limits.rates),
            running: Semaphore::new(limits.max_requests),
            unsent: Unsent::new(&limits.answers),
            loaded: LoadBudget::new(&limits.loads),
            observer: Observer::default(),
            hub: Hub::start(&services, limits.streams),
            limits,
            services,
        }
    }

    pub fn sdl(&self) -> &str {
        &self.schemas[Endpoint::Api as usize].0.sdl
    }

    pub fn unsent_bytes(&self) -> usize {
        self.unsent.bytes()
    }

    pub fn allowance(&self) -> Allowance {
        Allowance(self.limits.answers.max_response_size.as_u64() as usize)
    }

    /// Counts requests against their key or their address. Transports call this before they read any.
    pub async fn expect(&self, client: &Client, requests: usize) -> Result<(), Refusal> {
        let key = match &client.secret {
            Ok(Some(secret)) if secret.is_key() => Box::pin(self.key_id(secret)).await,
            _ => None,
        };
        self.rates.origin(key, client.address, requests).map_err(|error| client.refusal(error))
    }

    async fn key_id(&self, secret: &Secret) -> Option<KeyId> {
        let key = guarded(self.limits.request_timeout, self.services.live_key(secret)).await;
        Some(key.ok()??.id)
    }

    fn schema(&self, client: &Client) -> &Schema {
        &self.schemas[client.endpoint as usize].0
    }

    fn admission(&self, client: &Client) -> &Arc<Admission> {
        &self.schemas[client.endpoint as usize].1
    }

    pub async fn admit(&self, params: Params, client: &Client) -> Result<Operation, Refusal> {
        if params.query.as_ref().is_some_and(|query| query.len() > LARGE_QUERY_BYTES) {
            return Box::pin(self.admit_slowly(params, client)).await;
        }
        catch_unwind(AssertUnwindSafe(|| self.admission(client).admit(params)))
            .unwrap_or_else(|_| Err(client.refusal(panicked())))
    }

    async fn admit_slowly(&self, params: Params, client: &Client) -> Result<Operation, Refusal> {
        let (admission, payer) =
            (self.admission(client).clone(), Payer::Address(network(client.address)));
        let admit = move || admission.admit(params);
        let admitting = |_| async { spawn_blocking(admit).await.map_err(|_| panicked()) };
        self.services
            .slow_queue
            .run(Some(payer), admitting)
            .await
            .map_err(|it| client.refusal(it))?
    }

    /// Runs a query or a mutation.
    pub async fn execute(
        &self,
        operation: Operation,
        client: &Client,
        allowance: &mut Allowance,
    ) -> Result<Answer, Refusal> {
        let (plan, started) = (operation.plan.clone(), Instant::now());
        let span = span(&plan, &client.trace_parent, &client.request_id);
        let answered = self.run(operation, client, allowance).instrument(span.clone()).await;
        let outcome = match &answered {
            Ok((_, outcome)) => *outcome,
            Err(refusal) if refusal.is_server_failure() => Outcome::Failed,
            Err(_) => Outcome::Refused,
        };
        self.observer.record(&plan, outcome, started.elapsed(), &span);
        answered.map(|(answer, _)| answer)
    }

    async fn run(
        &self,
        operation: Operation,
        client: &Client,
        Allowance(left): &mut Allowance,
    ) -> Result<(Answer, Outcome), Refusal> {
        let (_running, id) = (self.start(client)?, &client.request_id);
        let too_much =
            |overflow, wrote| Refusal::overflow(overflow, &self.limits.answers, id, wrote);
        let mut lease = self.unsent.lease(client.address, *left);
        lease.resize((*left).clamp(1, FIRST_BYTES)).map_err(|it| too_much(it, false))?;

        let (wants_positions, is_one_write) =
            (operation.wants_positions, operation.plan.writes.len() == 1);
        let mut entered = None;
        let run = async {
            let scope = entered.insert(self.enter(&operation, client).await?);
            let data = pin!(self.schema(client).execute(operation, scope.clone()));
            Ok(Output::collect(lease, data).await)
        };
        let run = Batches::charged_to(&self.loaded).run(Box::pin(run));
        let outcome = guarded(self.limits.request_timeout, run).await;
        let caller = entered.as_ref().map(|scope| &scope.caller);
        let wrote = caller.is_some_and(|caller| caller.may_have_written());
        let outcome = outcome.map_err(|error| match error {
            Error::Unavailable(TIMED_OUT, _) if caller.is_some_and(|it| it.is_held_up()) => {
                Error::OVERLOADED
            }
            error => error,
        });
        let (data, draft) = outcome.map_err(|error| Refusal::after(error, id, wrote))?;

        let positions = entered.filter(|_| wants_positions).map(|scope| {
            // Its payload was read after the write.
            if is_one_write {
                scope.begin_answer();
            }
            scope.positions()
        });
        let answered = draft.and_then(|mut draft| {
            data.unwrap_or_else(|error| draft.lose_data(*error));
            draft.errors.iter_mut().for_each(|error| annotate(error, id, wrote));
            let outcome = match &draft.errors[..] {
                [] => Outcome::Ok,
                errors if errors.iter().any(is_server_failure) => Outcome::Failed,
                _ => Outcome::Refused,
            };
            Ok((draft.finish(positions)?, outcome))
        });
        match &answered {
            Ok((answer, _)) => *left -= answer.as_ref().len(),
            Err(Overflow::Request) => *left = 0,
            Err(_) => {}
        }
        answered.map_err(|overflow| too_much(overflow, wrote))
    }

    pub async fn subscribe(
        &self,
        operation: Operation,
        client: &Client,
    ) -> Result<Events, Refusal> {
        let _running = self.start(client)?;
        let span = span(&operation.plan, &client.trace_parent, &client.request_id);
        let scope = guarded(self.limits.request_timeout, self.enter(&operation, client))
            .instrument(span)
            .await;
        let scope = scope.map_err(|error| client.refusal(error))?;
        let share = self.hub.reserve(&scope.caller, STREAM_BYTES + operation.bytes());
        let share = share.map_err(|error| client.refusal(error))?;
        let placed = operation.wants_positions.then(|| scope.clone());
        let mut events = self.schema(client).subscribe(operation, scope);
        let (unsent, loaded, limits) =
            (self.unsent.clone(), self.loaded.clone(), self.limits.answers);
        let (address, id, Allowance(bytes)) =
            (client.address, client.request_id.clone(), self.allowance());
        Ok(Box::pin(async_stream::try_stream! {
            let (_share, id) = (share, &id);
            let too_much = |overflow| Refusal::overflow(overflow, &limits, id, false);
            loop {
                let next = pin!(AssertUnwindSafe(events.next()).catch_unwind());
                let collect = pin!(Output::collect(unsent.lease(address, bytes), next));
                let (event, draft) = Batches::charged_to(&loaded).of_a_stream().run(collect).await;
                let Some(data) = event.map_err(|_| Refusal::of(panicked(), id))? else { break };
                let mut draft = draft.map_err(too_much)?;
                let failure = draft.errors.iter().find(|error| is_server_failure(error)).cloned();
                let outcome = failure.map_or(data.map_err(|error| *error), Err);
                outcome.map_err(|error| Refusal::for_error(error, id, false))?;
                draft.errors.iter_mut().for_each(|error| annotate(error, id, false));
                yield draft.finish(placed.as_ref().map(|it| it.positions())).map_err(too_much)?;
            }
        }))
    }

    /// For a request that is not GraphQL, and that counts as this many.
    pub async fn welcome(&self, client: &Client, requests: usize) -> Result<Caller, Refusal> {
        self.expect(client, 1).await?;
        let arrive = async {
            let secret = client.secret.as_ref().map_err(Error::clone)?.as_ref();
            let caller =
                Caller::arrive(&self.services, secret, client.address, client.origin.clone())
                    .await?;
            self.charge(&caller, client, requests - 1, 0).map(|()| caller)
        };
        guarded(self.limits.request_timeout, arrive).await.map_err(|error| client.refusal(error))
    }

    /// A key that acts as a user has paid already.
    pub fn charge_upload(&self, caller: &Caller) -> Result<UserId> {
        let user = caller.signed_in()?.user;
        if caller.key_id().is_none() {
            self.rates.upload(user)?;
        }
        Ok(user)
    }

    /// Its key or its address has paid for one request already.
    fn charge(
        &self,
        caller: &Caller,
        client: &Client,
        surcharge: usize,
        writes: usize,
    ) -> Result<()> {
        if let key @ Some(_) = caller.key_id() {
            return self.rates.origin(key, client.address, surcharge + writes.saturating_sub(1));
        }
        self.rates.origin(None, client.address, surcharge)?;
        caller.viewer().map_or(Ok(()), |user| self.rates.user(user, 1 + surcharge, writes))
    }

    /// Sheds load rather than queueing it.
    fn start(&self, client: &Client) -> Result<SemaphorePermit<'_>, Refusal> {
        let overloaded =
            |_| client.refusal(Error::Unavailable("the server is overloaded; retry later", None));
        self.running.try_acquire().map_err(overloaded)
    }

    /// For the whole operation, so that a new field is closed unless its `Duty` opens it.
    fn refuse_visitor(&self, caller: &Caller, plan: &Plan, client: &Client) -> Result<()> {
        // A gateway's key only passes visitors on.
        let has_key = caller.key_id().is_some() && matches!(client.endpoint, Endpoint::Api);
        let duty = |field| (self.schema(client).types.duty)(&plan.roots.type_name, field);
        let mut fields = plan.roots.fields.iter().map(|it| it.node.name.node.as_str());
        if has_key || fields.all(|it| matches!(duty(it), Duty::Notice | Duty::SignIn)) {
            return Ok(());
        }
        caller.viewer().map(drop).ok_or(Error::Unauthenticated(
            "this community is closed to visitors; sign in, and send `Authorization: Bearer TOKEN`",
        ))
    }

    async fn enter(
        &self,
        Operation { plan, .. }: &Operation,
        client: &Client,
    ) -> Result<Arc<Scope>> {
        let count = |duty| plan.writes.iter().filter(|&&write| write == duty).count();
        let (writes, sign_ins) = (plan.writes.len(), count(Duty::SignIn));
        self.rates.sign_in(client.address, sign_ins + count(Duty::PasswordCheck))?;

        let secret = match &client.secret {
            // A client whose token has expired must still be able to get another.
            Ok(_) | Err(Error::Unauthenticated(_)) if sign_ins > 0 && sign_ins == writes => None,
            secret => secret.as_ref().map_err(Error::clone)?.as_ref(),
        };
        let caller =
            Caller::arrive(&self.services, secret, client.address, client.origin.clone()).await?;
        let caller = match client.endpoint {
            Endpoint::Api => caller,
            Endpoint::Subgraph => caller.without_key_scopes(),
        };
        if caller.policy().closure.get().requires_sign_in {
            self.refuse_visitor(&caller, plan, client)?;
        }
        self.charge(&caller, client, (plan.cost / COST_PER_REQUEST) as usize, writes)?;
        let (payer, read_from) = (caller.viewer(), caller.watermark().position.0.into());
        let (hub, rates) = (self.hub.clone(), self.rates.clone());
        Ok(Arc::new(Scope { caller, hub, rates, payer, read_from }))
    }
}

const TIMED_OUT: &str = "the request took too long (--request-timeout)";

/// Turns a panic or a long wait into the failure of this request alone.
async fn guarded<T>(timeout: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    match tokio::time::timeout(timeout, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(panicked()),
        Err(_) => Err(Error::Unavailable(TIMED_OUT, None)),
    }
}

/// The panic's own message has gone to standard error.
fn panicked() -> Error {
    Error::internal("a panic")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_request_and_tells_the_client_nothing() {
        let outcome: Result<()> =
            guarded(Duration::from_mins(1), async { panic!("SELECT secret") }).await;
        let refusal =
            serde_json::to_value(Refusal::of(outcome.unwrap_err(), &RequestId::generate()))
                .unwrap();
        assert_eq!(refusal["errors"][0]["message"], "internal error");
        assert_eq!(refusal["errors"][0]["extensions"]["code"], "INTERNAL_SERVER_ERROR");
    }
}
