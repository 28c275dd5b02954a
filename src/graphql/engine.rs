//! Runs one operation, whichever transport brought it.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use async_graphql::Response;
use async_graphql::parser::types::OperationType;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use metrics::counter;
use tokio::sync::Semaphore;

use super::admission::Admission;
use super::error::annotate;
use super::executor::Executor;
use super::scope::{Budget, Scope};
use super::{Answer, Operation, Params, Refusal, RequestId, server_failure};
use crate::auth::{RateLimits, Secret};
use crate::config::Limits;
use crate::live::Hub;
use crate::model::{Error, Result};
use crate::service::{Caller, Services};

/// A request counts once against rate limits, and once more for each this much of its cost.
const COST_PER_REQUEST: u64 = 10_000;

/// What a transport knows of who is asking.
pub struct Client {
    pub secret: Result<Option<Secret>>,
    pub address: IpAddr,
    pub request_id: RequestId,
}

impl Client {
    pub fn refusal(&self, error: Error) -> Refusal {
        Refusal::of(error, self.request_id)
    }
}

pub struct Engine {
    executor: Executor,
    admission: Admission,
    rates: Arc<RateLimits>,
    running: Semaphore,
    pub limits: Limits,
    pub services: Arc<Services>,
    pub hub: Arc<Hub>,
}

impl Engine {
    pub fn new(services: Arc<Services>, limits: Limits) -> Self {
        let admission = Admission::new(limits.query.clone());
        Self {
            executor: Executor::new(admission.environment().clone()),
            admission,
            rates: RateLimits::start(&limits.rates),
            running: Semaphore::new(limits.max_requests),
            hub: Hub::start(&services),
            limits,
            services,
        }
    }

    /// Counts requests against their address. Transports call this before they read any.
    pub fn expect(&self, client: &Client, requests: usize) -> Result<(), Refusal> {
        self.rates.address(client.address, requests).map_err(|error| client.refusal(error))
    }

    pub fn admit(&self, params: Params, client: &Client) -> Result<Operation, Refusal> {
        catch_unwind(AssertUnwindSafe(|| self.admission.admit(params)))
            .unwrap_or_else(|_| Err(client.refusal(panicked())))
    }

    pub async fn execute(&self, operation: Operation, client: &Client) -> Result<Answer, Refusal> {
        let kind = if operation.kind == OperationType::Mutation { "mutation" } else { "query" };
        let answer = self.run(operation, client).await;
        let outcome = match &answer {
            Ok(Answer(response)) if response.is_ok() => "ok",
            Ok(Answer(response)) if server_failure(response) => "failed",
            Err(refusal) if refusal.is_server_failure() => "failed",
            _ => "refused",
        };
        counter!("tidings_operations_total", "kind" => kind, "outcome" => outcome).increment(1);
        answer
    }

    async fn run(&self, operation: Operation, client: &Client) -> Result<Answer, Refusal> {
        let _running = self.start(client)?;
        let mut entered = None;
        let run = async {
            let scope = entered.insert(self.enter(&operation, client).await?);
            Ok(self.executor.execute(operation, scope.clone()).await)
        };
        let outcome = guarded(self.limits.request_timeout, Box::pin(run)).await;
        let may_have_written = entered.is_some_and(|scope| scope.caller.may_have_written());
        let mut response =
            outcome.map_err(|error| Refusal::after(error, client.request_id, may_have_written))?;
        response
            .errors
            .iter_mut()
            .for_each(|error| annotate(error, client.request_id, may_have_written));
        Ok(Answer(response))
    }

    pub async fn subscribe(
        &self,
        operation: Operation,
        client: &Client,
    ) -> Result<BoxStream<'static, Response>, Refusal> {
        let _running = self.start(client)?;
        let scope = guarded(self.limits.request_timeout, self.enter(&operation, client)).await;
        let events = self.executor.stream(operation, scope.map_err(|error| client.refusal(error))?);
        let request_id = client.request_id;
        let events = AssertUnwindSafe(events).catch_unwind().map(move |event| {
            let mut response = event.unwrap_or_else(|_| {
                Response::from_errors(vec![
                    async_graphql::Error::from(panicked()).into_server_error(Default::default()),
                ])
            });
            response.errors.iter_mut().for_each(|error| annotate(error, request_id, false));
            Answer(response).into_response()
        });
        Ok(events.boxed())
    }

    /// Sheds load rather than queueing it.
    fn start(&self, client: &Client) -> Result<tokio::sync::SemaphorePermit<'_>, Refusal> {
        let overloaded =
            |_| client.refusal(Error::Unavailable("the server is overloaded; retry later", None));
        self.running.try_acquire().map_err(overloaded)
    }

    async fn enter(&self, operation: &Operation, client: &Client) -> Result<Arc<Scope>> {
        let mutations =
            || operation.root_fields().filter(|_| operation.kind == OperationType::Mutation);
        let (writes, sign_ins) = (
            mutations().count(),
            mutations().filter(|name| matches!(*name, "login" | "register")).count(),
        );
        // These check a password too, so they could be used to guess one.
        let guesses =
            mutations().filter(|name| matches!(*name, "changePassword" | "deleteAccount")).count();
        self.rates.sign_in(client.address, sign_ins + guesses)?;
        let surcharge = (operation.cost / COST_PER_REQUEST) as usize;
        self.rates.address(client.address, surcharge)?;

        // A client whose token has expired must still be able to get another.
        let secret = if sign_ins > 0 && sign_ins == writes {
            None
        } else {
            client.secret.as_ref().map_err(Error::clone)?.as_ref()
        };
        let caller = Caller::arrive(&self.services, secret).await?;
        if let Some(user) = caller.viewer() {
            self.rates.user(user, 1 + surcharge, writes)?;
        }
        Ok(Arc::new(Scope {
            caller,
            hub: self.hub.clone(),
            budget: Budget::new(self.limits.query.max_cost),
        }))
    }
}

/// Turns a panic or a long wait into the failure of this request alone.
async fn guarded<T>(timeout: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    match tokio::time::timeout(timeout, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(panicked()),
        Err(_) => Err(Error::Unavailable("the request took too long (--request-timeout)", None)),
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
            serde_json::to_value(Refusal::of(outcome.unwrap_err(), RequestId::generate())).unwrap();
        assert_eq!(refusal["errors"][0]["message"], "internal error");
        assert_eq!(refusal["errors"][0]["extensions"]["code"], "INTERNAL_SERVER_ERROR");
    }
}
