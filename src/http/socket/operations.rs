//! The operations that are running on one socket.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use async_graphql::{Response, Value};
use futures_util::StreamExt;
use futures_util::stream::{AbortHandle, BoxStream, SelectAll, abortable};
use serde_json::value::RawValue;

use super::protocol::{self, End, Outgoing};
use super::wire::Wire;
use crate::graphql::{Client, Engine, Operation, Refusal, server_failure};
use crate::http::graphql::from_json;

const MAX_OPERATIONS: usize = 50;
const MAX_ID_BYTES: usize = 256;

/// What an operation has produced. None when it is complete.
type Step = (Arc<str>, Option<Result<Box<Response>, Refusal>>);

struct Running {
    abort: AbortHandle,
    is_stream: bool,
}

pub struct Operations<'a> {
    engine: &'a Engine,
    client: &'a Client,
    running: HashMap<Arc<str>, Running>,
    steps: SelectAll<BoxStream<'a, Step>>,
}

impl<'a> Operations<'a> {
    pub fn new(engine: &'a Engine, client: &'a Client) -> Self {
        Self { engine, client, running: HashMap::new(), steps: SelectAll::new() }
    }

    pub async fn start(
        &mut self,
        id: String,
        payload: &RawValue,
        wire: &mut Wire,
    ) -> Result<(), End> {
        if id.len() > MAX_ID_BYTES {
            return Err(End::close(
                protocol::BAD_REQUEST,
                format!("an id has at most {MAX_ID_BYTES} bytes"),
            ));
        }
        if self.running.contains_key(id.as_str()) {
            return Err(End::close(
                protocol::DUPLICATE_ID,
                format!("Subscriber for {id} already exists"),
            ));
        }
        let operation = match self.admit(payload) {
            Ok(operation) => operation,
            Err(refusal) => {
                return wire.send(Outgoing::Error { id: &id, payload: &refusal.errors }).await;
            }
        };
        let (id, is_stream) = (Arc::<str>::from(id), operation.kind == OperationType::Subscription);
        let (steps, abort) = abortable(self.run(id.clone(), operation, is_stream));
        self.steps.push(steps.boxed());
        self.running.insert(id, Running { abort, is_stream });
        Ok(())
    }

    fn admit(&self, payload: &RawValue) -> Result<Operation, Refusal> {
        self.engine.expect(self.client, 1)?;
        if self.running.len() >= MAX_OPERATIONS {
            return Err(Refusal::invalid(format!(
                "a socket runs at most {MAX_OPERATIONS} operations at once"
            )));
        }
        self.engine.admit(from_json("the payload", payload.get().as_bytes())?, self.client)
    }

    fn run(
        &self,
        id: Arc<str>,
        operation: Operation,
        is_stream: bool,
    ) -> impl futures_util::Stream<Item = Step> + use<'a> {
        let (engine, client) = (self.engine, self.client);
        async_stream::stream! {
            if is_stream {
                match Box::pin(engine.subscribe(operation, client)).await {
                    Ok(events) => for await event in events {
                        yield (id.clone(), Some(Ok(Box::new(event))));
                    },
                    Err(refusal) => yield (id.clone(), Some(Err(refusal))),
                }
            } else {
                let outcome = Box::pin(engine.execute(operation, client)).await;
                yield (id.clone(), Some(outcome.map(|answer| Box::new(answer.into_response()))));
            }
            yield (id, None);
        }
    }

    pub fn stop(&mut self, id: &str) {
        if let Some(running) = self.running.remove(id) {
            running.abort.abort();
        }
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Step {
        match self.steps.next().await {
            Some(step) => step,
            None => std::future::pending().await,
        }
    }

    pub async fn report(&mut self, (id, step): Step, wire: &mut Wire) -> Result<(), End> {
        let is_stream = self.running.get(&id).is_some_and(|running| running.is_stream);
        let (id, interrupted) = (&*id, || {
            End::close(protocol::TRY_LATER, "a stream was interrupted; reconnect and resume")
        });
        let last = match &step {
            // Going on would move the client's cursor past an event that it did not get.
            Some(Ok(event)) if is_stream && server_failure(event) => return Err(interrupted()),
            Some(Err(refusal))
                if is_stream && refusal.kind == crate::graphql::RefusalKind::Unavailable =>
            {
                return Err(interrupted());
            }
            Some(Ok(event)) if is_stream && event.data == Value::Null => {
                Outgoing::Error { id, payload: &event.errors }
            }
            Some(Ok(payload)) => return wire.send(Outgoing::Next { id, payload }).await,
            Some(Err(refusal)) => Outgoing::Error { id, payload: &refusal.errors },
            None => Outgoing::Complete { id },
        };
        self.stop(id);
        wire.send(last).await
    }

    /// Ends the streams, and answers the rest: one of them may be the `logout` that ends the socket.
    pub async fn finish_requests(&mut self, wire: &mut Wire) -> Result<(), End> {
        self.running
            .extract_if(|_, running| running.is_stream)
            .for_each(|(_, stream)| stream.abort.abort());
        while !self.running.is_empty() {
            let step = self.next().await;
            self.report(step, wire).await?;
        }
        Ok(())
    }
}
