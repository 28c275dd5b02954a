//! The schema, and the engine that runs requests against it.

mod admission;
mod direct;
mod engine;
mod error;
mod executor;
mod json;
mod mutation;
mod query;
mod scope;
mod shortcut;
mod subscription;
mod types;

use async_graphql::SchemaBuilder;
use futures_util::FutureExt;

#[cfg(any(test, feature = "fuzzing"))]
pub use admission::Admission;
pub use admission::{Operation, Params};
pub use engine::{Client, Engine};
pub use error::{Refusal, RefusalKind, RequestId, server_failure};
pub use json::Answer;

use crate::model::Result;
use mutation::Mutation;
use query::Query;
use scope::caller;
use subscription::Subscription;

type Schema = async_graphql::Schema<Query, Mutation, Subscription>;

/// A nullable field whose failure nulls only itself. `Result<Option<T>>` would null its parent.
type Nullable<T> = Option<Result<T>>;

/// A field that not everyone may read, so that a refusal nulls only the field.
fn restricted<T, U: From<T>>(
    read: impl Future<Output = Result<T>>,
) -> impl Future<Output = Nullable<U>> {
    // Boxed before it is awaited, or every field of the parent type would make room for it.
    Box::pin(read).map(|outcome| Some(outcome.map(U::from)))
}

fn schema() -> SchemaBuilder<Query, Mutation, Subscription> {
    // Admission has bounded the depth before async-graphql sees a document.
    Schema::build(Query, Mutation::default(), Subscription).limit_recursive_depth(usize::MAX)
}

pub fn sdl() -> String {
    schema().finish().sdl()
}
