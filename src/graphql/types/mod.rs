//! The output types, a file each.

mod connection;
mod event;
mod feed;
mod instance;
mod moderation;
mod node;
mod post;
mod scalar;
mod segment;
mod token;
mod topic;
mod user;

pub use connection::{
    ModerationActionConnection, PostConnection, PostEdge, ReportConnection, TokenConnection,
    TopicConnection, UserConnection,
};
pub use event::FeedEvent;
pub use feed::{NewPosts, PostFilter};
pub use instance::Instance;
pub use moderation::{ModerationAction, Report, ReportStatus};
pub use node::Node;
pub use post::Post;
pub use scalar::{DateTime, int};
pub use segment::Segment;
pub use token::Token;
pub use topic::Topic;
pub use user::User;
