//! What the resolvers of one operation share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_graphql::Context;
use async_graphql::parser::types::{Selection, SelectionSet};

use crate::live::Hub;
use crate::model::{Error, Result};
use crate::service::Caller;

/// How far the real size of a response may exceed the highest cost that is admitted.
const BUDGET_FACTOR: u64 = 10;

pub(super) struct Scope {
    pub caller: Caller,
    pub hub: Arc<Hub>,
    pub budget: Budget,
}

/// Admission prices a post as a typical one, but one can hold 64 KiB and hundreds of links. The
/// fields that can be that large spend from this as they run.
pub(super) struct Budget {
    spent: AtomicU64,
    limit: u64,
}

impl Budget {
    pub fn new(max_cost: u64) -> Self {
        Self { spent: AtomicU64::new(0), limit: max_cost.saturating_mul(BUDGET_FACTOR) }
    }

    pub fn renew(&self) {
        self.spent.store(0, Ordering::Relaxed);
    }
}

pub(super) fn scope<'a>(ctx: &Context<'a>) -> &'a Arc<Scope> {
    ctx.data_unchecked()
}

pub(super) fn caller<'a>(ctx: &Context<'a>) -> &'a Caller {
    &scope(ctx).caller
}

/// Pays for `items` of the current field, and for `bytes` of text.
pub(super) fn spend(ctx: &Context<'_>, items: usize, bytes: usize) -> Result<()> {
    let cost = (items * fields_in(&ctx.item.node.selection_set.node) + bytes / 64) as u64;
    let budget = &scope(ctx).budget;
    if budget.spent.fetch_add(cost, Ordering::Relaxed) + cost > budget.limit {
        return Err(Error::bad_input(format!(
            "the response grew past {}, which is {BUDGET_FACTOR} times --max-cost; ask for less at once",
            budget.limit
        )));
    }
    Ok(())
}

fn fields_in(set: &SelectionSet) -> usize {
    let inner = |selection: &Selection| match selection {
        Selection::Field(field) => 1 + fields_in(&field.node.selection_set.node),
        Selection::InlineFragment(inline) => fields_in(&inline.node.selection_set.node),
        Selection::FragmentSpread(_) => 0,
    };
    set.items.iter().map(|selection| inner(&selection.node)).sum()
}
