//! Finding posts, people and topics: search, rankings and suggestions.

mod completion;
mod find;
pub mod for_you;
pub mod hot;
mod ranking;
pub mod search;
pub mod suggestion;
pub mod trend;
