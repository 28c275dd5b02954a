//! Routes changes to subscribers, and replays what they missed.

mod feed;
mod hub;
mod mailbox;
mod post;
mod session;

pub use feed::{Event, Happening, ResetReason, feed};
pub use hub::Hub;
pub use post::posts;
pub use session::Session;
