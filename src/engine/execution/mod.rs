//! Writes an answer's JSON in order, while its fields resolve in any order.

mod json;
mod members;
mod output;
mod sequence;

pub use json::{Json, Leaf};
pub(super) use members::{Members, Selected};
pub(super) use output::Output;
pub(super) use sequence::write_sequence;

/// Whether a value was written. The error is boxed so that success fits in a register.
pub(super) type Outcome<T = ()> = Result<T, Box<async_graphql::ServerError>>;
