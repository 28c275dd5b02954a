//! A command of any type, with the way back to its caller.

use tokio::sync::oneshot;
use tracing::Span;

use crate::model::{Error, Result};
use crate::writer::{Batch, Command};

#[async_trait::async_trait]
pub trait Job: Send {
    fn is_long(&self) -> bool;

    fn is_chore(&self) -> bool;

    /// Its caller's wait, which ends when the job is dropped.
    fn span(&self) -> &Span;

    /// Keeps the command's outcome until the transaction's is known.
    async fn run(&mut self, batch: &mut Batch) -> Result<()>;

    fn reply(self: Box<Self>, transaction: Result<()>);
}

struct Typed<C: Command> {
    command: C,
    span: Span,
    outcome: Result<C::Output>,
    caller: oneshot::Sender<Result<C::Output>>,
}

pub fn new<C: Command>(
    command: C,
    span: Span,
) -> (Box<dyn Job>, oneshot::Receiver<Result<C::Output>>) {
    let (caller, outcome) = oneshot::channel();
    (Box::new(Typed { command, span, outcome: Err(Error::OutcomeUnknown(None)), caller }), outcome)
}

#[async_trait::async_trait]
impl<C: Command> Job for Typed<C> {
    fn is_long(&self) -> bool {
        C::IS_LONG
    }

    fn is_chore(&self) -> bool {
        C::IS_CHORE
    }

    fn span(&self) -> &Span {
        &self.span
    }

    async fn run(&mut self, batch: &mut Batch) -> Result<()> {
        let command = &self.command;
        batch.events.actor = command.actor();
        self.outcome = async {
            if let Some(actor) = command.actor() {
                let standing = batch.authorize(actor).await;
                // A rehearsal that is lost anyway goes on, to learn what else to read.
                standing.or_else(|error| if batch.has_guessed { Ok(()) } else { Err(error) })?;
            }
            command.run(batch).await
        }
        .await;
        self.outcome.as_ref().map(drop).map_err(Error::clone)
    }

    fn reply(self: Box<Self>, transaction: Result<()>) {
        self.caller.send(transaction.and(self.outcome)).ok();
    }
}
