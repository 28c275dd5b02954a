//! Every query, through the entities. Raw SQL appears only where back ends differ.

mod account;
mod audit;
mod bulk;
mod connect;
mod connection;
mod error;
mod expiry;
mod idempotency;
mod list;
mod log;
mod migrate;
mod moderation;
mod post;
mod relation;
mod remains;
mod removal;
mod topic;
mod user;

pub use audit::Tally;
pub use connect::{Database, DatabaseUrl};
pub use connection::{Store, Transaction};
pub use expiry::Expired;
pub use idempotency::Receipt;
pub use list::Scan;
pub use log::Head;
pub use post::PostLink;
pub use relation::Tie;
pub use remains::Remains;
pub use removal::Removal;
