//! Runs requests against a schema, in one way for every field and every transport:
//! admit the text, plan it, coerce the variables, and write the answer as its fields resolve.

mod admission;
mod answer;
pub mod bridge;
mod declare;
mod error;
mod execution;
mod introspection;
mod observer;
mod runner;
mod schema;
mod scope;
mod unsent;

#[cfg(any(test, feature = "fuzzing"))]
pub use admission::Admission;
pub use admission::{Duty, Operation, OperationType, Params};
pub use answer::Answer;
pub use declare::register_interface;
pub(crate) use declare::{interface, output_type};
pub use error::{Refusal, RefusalKind, RequestId};
pub use execution::{AnyObject, Context, Json, Leaf, Subscribed, Written, caller, write_keeping};
pub use runner::{Client, Endpoint, Engine, Events};
pub use schema::Schema;
pub use scope::Scope;
pub use unsent::Lease;
