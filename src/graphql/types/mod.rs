//! The output types, a file each.

mod connection;
mod event;
mod feed;
mod instance;
mod node;
mod post;
mod scalar;
mod segment;
mod topic;
mod user;

pub use connection::{PostConnection, PostEdge, TopicConnection, UserConnection};
pub use event::FeedEvent;
pub use feed::{NewPosts, PostFilter};
pub use instance::Instance;
pub use node::Node;
pub use post::Post;
pub use scalar::{DateTime, int};
pub use segment::Segment;
pub use topic::Topic;
pub use user::User;
