//! Writes an answer's JSON in order, while its fields resolve in any order.

mod json;
mod output;
mod sequence;

pub use json::{Json, Leaf};
pub(super) use output::Output;
pub(super) use sequence::Sequence;
