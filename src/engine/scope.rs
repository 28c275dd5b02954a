//! What the resolvers of one operation share.

use std::sync::Arc;

use async_graphql::Context;

use super::bridge::only_data;
use crate::auth::RateLimits;
use crate::live::Hub;
use crate::model::{Result, UserId};
use crate::service::Caller;

pub struct Scope {
    pub caller: Caller,
    pub hub: Arc<Hub>,
    pub(super) rates: Arc<RateLimits>,
    /// Who was charged for the operation when it arrived.
    pub(super) payer: Option<UserId>,
}

impl Scope {
    /// Someone who signs in midway pays for each mutation as it comes.
    pub(super) fn pay_for_write(&self) -> Result<()> {
        match self.caller.viewer() {
            Some(user) if Some(user) != self.payer => self.rates.user(user, 1, 1),
            _ => Ok(()),
        }
    }
}

pub fn scope<'a>(ctx: &Context<'a>) -> &'a Arc<Scope> {
    only_data(ctx)
}

pub fn caller<'a>(ctx: &Context<'a>) -> &'a Caller {
    &scope(ctx).caller
}
