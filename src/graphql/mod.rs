//! The schema, and the engine that runs requests against it.

mod engine;
mod error;
mod mutation;
mod query;
mod types;

use std::sync::Arc;

use async_graphql::{Context, EmptySubscription, SchemaBuilder};

pub use engine::{Client, Engine};

use crate::model::Result;
use crate::service::Caller;
use mutation::Mutation;
use query::Query;

type Schema = async_graphql::Schema<Query, Mutation, EmptySubscription>;

/// A nullable field whose failure nulls only itself. `Result<Option<T>>` would null its parent.
type Nullable<T> = Option<Result<T>>;

fn schema() -> SchemaBuilder<Query, Mutation, EmptySubscription> {
    Schema::build(Query, Mutation::default(), EmptySubscription)
}

pub fn sdl() -> String {
    schema().finish().sdl()
}

fn caller<'a>(ctx: &Context<'a>) -> &'a Caller {
    ctx.data_unchecked::<Arc<Caller>>()
}
