//! The schema's types, but for mutations' own inputs and payloads.

mod attachment;
mod audience;
mod comment;
mod community;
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
mod reader;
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
pub use community::{CommunityRole, JoinPolicy};
pub use connection::{
    CommentConnection, CommunityConnection, EventConnection, ModerationActionConnection,
    NotificationConnection, NotificationGroupConnection, PostConnection, PostEdge,
    ReportConnection, SubmissionConnection, TokenConnection, TopicConnection, UserConnection,
    WordConnection,
};
pub use event::{Event, EventKind};
pub use evidence::Evidence;
pub use feed::{Barrier, CommentOrder, NewPosts, PostCount, PostFilter};
pub use feed_event::FeedEvent;
pub use instance::Instance;
pub use json::Json;
pub use moderation::{ModerationAction, ModerationActionKind};
pub use node::Node;
pub use notification::{Notification, NotificationKind};
pub use notification_group::NotificationGroup;
pub use post::poll::PollInput;
pub use post::reaction::Reaction;
pub use post::{CommentPolicy, Unavailability};
pub use reader::{MutedWord, NotificationPreference, NotifyFrom, RecommendationConnection};
pub use report::{Report, ReportStatus};
pub use revision::Revision;
pub use scalar::{CursorText, DateTime, Global, Number, int};
pub use segment::Segment;
pub use submission::{Submission, SubmissionStatus};
pub use token::Token;
pub use trend::Trend;
pub use unread::{MarkedList, Unread};
pub use user_list::UserList;
pub use word::{Word, WordAction};

use crate::engine::{AnyObject, Context, Written, caller, write_keeping};
use crate::model::{self, Seen, Shared};

// These five lead to each other, so they are declared here. Their fields are in their own files.
#[derive(derive_more::From)]
pub struct Comment(Seen<model::Comment>);

#[derive(derive_more::From)]
pub struct Community(Shared<model::Community>);

#[derive(Clone, derive_more::From)]
pub struct Post(Seen<model::Post>);

#[derive(derive_more::From)]
pub struct Topic(Shared<model::Topic>);

#[derive(derive_more::From)]
pub struct User(Shared<model::User>);

/// Each of these is nothing but a cached value, which keeps what is rendered from it. So a resolver
/// of theirs may read only that value and its `Context`: never a clock or a static.
macro_rules! keep_renderings {
    ($($object:ident in $cache:ident),*) => {$(
        impl AnyObject for $object {
            fn write<'a>(&'a self, ctx: &'a Context) -> Written<'a> {
                let Self(value) = self;
                let on_growth = || caller(ctx).weigh_again(|loaders| &loaders.$cache, value.id);
                write_keeping(self, value, ctx, on_growth)
            }
        }
    )*};
}

keep_renderings!(Comment in comments, Post in posts, Topic in topics, User in users);
