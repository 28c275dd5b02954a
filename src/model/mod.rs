//! The values that every other module speaks in. Nothing here does I/O.

mod change;
mod comment;
mod community;
mod edge;
mod edge_kind;
mod error;
mod event;
mod group;
mod head;
mod id;
mod installation;
mod key;
mod list;
mod moderation;
mod notification;
mod notification_kind;
mod picture;
mod post;
mod reader;
mod receipt;
mod shared;
mod sight;
mod subject;
mod time;
mod token;
mod topic;
mod touch;
mod user;
mod webhook;

pub use change::{Change, LogBatch, Watermark};
pub use comment::{Comment, CommentCounts, ThreadOrder};
pub use community::{
    Community, CommunityCounts, CommunityState, JoinPolicy, Membership, Memberships, Seat, Standing,
};
pub use edge::{Edge, Pair};
pub use edge_kind::{Circle, EdgeKind, Effect, MAX_PINS, Relation, Roster, Target};
pub use error::{Error, Limit, Rejection, RejectionCode, Result, Suspension, quote};
pub use event::{About, Event, EventKind, EventKinds};
pub use group::Group;
pub use head::Head;
pub use id::{
    CommentId, CommunityId, EventId, GlobalId, GroupId, Id, KeyId, NotificationId, PollId,
    PollOptionId, PostId, ReportId, SubmissionId, TokenId, TopicId, UserId,
};
pub use installation::{Home, Installation};
pub use key::{KeyScope, Scopes, ServiceKey};
pub use list::cursor::Cursor;
pub use list::facets::{Facets, KindHash};
pub use list::given::Given;
pub use list::page::{Page, PageRequest};
pub use list::removal::{Removal, Shift};
pub use list::scan::{Scan, Sieve};
pub use list::{Direction, Entry, ListId, Origin, Repost, SortKey, Span};
pub use moderation::evidence::Evidence;
pub use moderation::report::{Accused, Report, ReportStatus};
pub use moderation::role::Role;
pub use moderation::submission::{Submission, SubmissionStatus};
pub use moderation::word::{Word, WordAction};
pub use moderation::{ActionKind, Authority, Deed, ModerationAction, Notice};
pub use notification::{Cause, Notification, Occasion};
pub use notification_kind::NotificationKind;
pub use picture::{
    Exposure, FileName, Format, Holder, HolderKind, Picture, PictureKey, PictureState,
};
pub use post::attachment::{Attachment, AttachmentKind, MAX_ATTACHMENTS};
pub use post::audience::Audience;
pub use post::data::Data;
pub use post::draft::{CommentDraft, Draft, Edit, Proposal};
pub use post::emoji::Emoji;
pub use post::errand::{Errand, ErrandKind};
pub use post::mark::Mark;
pub use post::poll::Poll;
pub use post::revision::{Edits, Revision};
pub use post::tallies::{Counted, Tallies};
pub use post::{CommentPolicy, Link, LinkTarget, Post, PostCounts, PostState};
pub use reader::{MarkedList, Markers, MutedWord, NotifyFrom, NotifyPreferences};
pub use receipt::{Receipt, ReceiptKey};
pub use shared::{Renderings, Shared};
pub use sight::{Reach, Seen, Sight, Withheld};
pub use subject::{ExternalKey, HeldName, Subject};
pub use time::{Position, Timestamp};
pub use token::{Token, TokenHash};
pub use topic::{Topic, TopicCounts};
pub use touch::{Aspect, Touch, Touched};
pub use user::{
    ErasedAccount, LastKeys, MAX_RELATIONS, NameKey, User, UserCounts, UserSet, UserStatus,
};
pub use webhook::{Progress, SetAside, Webhook};
