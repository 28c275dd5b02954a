//! A command of any type, with the way back to its caller.

use tokio::sync::oneshot;

use super::{Batch, Command, Needs};
use crate::model::{Error, Result};

#[async_trait::async_trait]
pub(super) trait Job: Send {
    fn foresee<'a>(&'a self, needs: &mut Needs<'a>);

    fn is_long(&self) -> bool;

    fn is_chore(&self) -> bool;

    /// Keeps the command's outcome until the transaction's is known.
    async fn run(&mut self, batch: &mut Batch) -> Result<()>;

    fn reply(self: Box<Self>, transaction: Result<()>);
}

struct Typed<C: Command> {
    command: C,
    outcome: Result<C::Output>,
    caller: oneshot::Sender<Result<C::Output>>,
}

pub(super) fn new<C: Command>(command: C) -> (Box<dyn Job>, oneshot::Receiver<Result<C::Output>>) {
    let (caller, outcome) = oneshot::channel();
    (Box::new(Typed { command, outcome: Err(Error::OutcomeUnknown(None)), caller }), outcome)
}

#[async_trait::async_trait]
impl<C: Command> Job for Typed<C> {
    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.users.extend(self.command.actor());
        self.command.foresee(needs);
    }

    fn is_long(&self) -> bool {
        C::IS_LONG
    }

    fn is_chore(&self) -> bool {
        C::IS_CHORE
    }

    async fn run(&mut self, batch: &mut Batch) -> Result<()> {
        let command = &self.command;
        batch.events.actor = command.actor();
        self.outcome = async {
            if let Some(actor) = command.actor() {
                batch.authorize(actor).await?;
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
