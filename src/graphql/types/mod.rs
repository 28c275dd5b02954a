//! The schema's types, but for mutations' own inputs and payloads.

mod attachment;
mod audience;
mod comment;
mod connection;
mod event;
mod evidence;
mod feed;
mod feed_event;
mod instance;
mod json;
mod moderation;
mod node;
mod notification;
mod notification_group;
mod post;
mod report;
mod revision;
mod scalar;
mod segment;
mod submission;
mod token;
mod topic;
mod trend;
mod unread;
mod user;
mod user_list;
mod word;

pub use attachment::{Attachment, AttachmentInput};
pub use audience::Audience;
pub use comment::{Comment, CommentOrder};
pub use connection::{
    CommentConnection, EventConnection, ModerationActionConnection, NotificationConnection,
    NotificationGroupConnection, PostConnection, PostEdge, ReportConnection, SubmissionConnection,
    TokenConnection, TopicConnection, UserConnection, WordConnection,
};
pub use event::{Event, EventKind};
pub use evidence::Evidence;
pub use feed::{NewPosts, PostFilter};
pub use feed_event::FeedEvent;
pub use instance::Instance;
pub use json::Json;
pub use moderation::{ModerationAction, ModerationActionKind};
pub use node::Node;
pub use notification::{Notification, NotificationKind};
pub use notification_group::NotificationGroup;
pub use post::{CommentPolicy, Post, Unavailability};
pub use report::{Report, ReportStatus};
pub use revision::Revision;
pub use scalar::{DateTime, Global, int};
pub use segment::Segment;
pub use submission::{Submission, SubmissionStatus};
pub use token::Token;
pub use topic::Topic;
pub use trend::Trend;
pub use unread::{MarkedList, Unread};
pub use user::User;
pub use user_list::UserList;
pub use word::{Word, WordAction};
