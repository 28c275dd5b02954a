//! The values that every other module speaks in. Nothing here does I/O.

mod attachment;
mod audience;
mod change;
mod comment;
mod cursor;
mod data;
mod draft;
mod edge;
mod edge_kind;
mod error;
mod event;
mod evidence;
mod facets;
mod group;
mod head;
mod id;
mod key;
mod list;
mod marker;
mod moderation;
mod notification;
mod page;
mod picture;
mod post;
mod receipt;
mod removal;
mod revision;
mod scan;
mod sight;
mod submission;
mod time;
mod token;
mod topic;
mod user;
mod webhook;
mod word;

pub use attachment::{Attachment, AttachmentKind, MAX_ATTACHMENTS};
pub use audience::Audience;
pub use change::{Change, LogBatch, Mark, Position};
pub use comment::{Comment, CommentCounts, ThreadOrder};
pub use cursor::Cursor;
pub use data::Data;
pub use draft::{CommentDraft, Draft, Edit, Proposal};
pub use edge::{Edge, Pair};
pub use edge_kind::{EdgeKind, Effect, MAX_PINS, Target};
pub use error::{Error, Rejection, RejectionCode, Result, quote};
pub use event::{About, Event, EventKind, EventKinds};
pub use evidence::Evidence;
pub use facets::{Facets, KindHash};
pub use group::Group;
pub use head::Head;
pub use id::{
    CommentId, EventId, GlobalId, GroupId, Id, KeyId, NotificationId, PostId, ReportId,
    SubmissionId, TokenId, TopicId, UserId,
};
pub use key::{KeyScope, Scopes, ServiceKey};
pub use list::{Direction, Entry, ListId, SortKey, Span};
pub use marker::{MarkedList, Markers};
pub use moderation::{
    Accused, ActionKind, Authority, Deed, ModerationAction, Report, ReportStatus,
};
pub use notification::{Cause, Notification, NotificationKind, Occasion};
pub use page::{Page, PageRequest};
pub use picture::{FileName, Format, Holder, HolderKind, Picture, PictureKey, PictureState};
pub use post::{CommentPolicy, Link, LinkTarget, Post, PostCounts, PostState};
pub use receipt::{Receipt, ReceiptKey};
pub use removal::{Removal, Shift};
pub use revision::{Edits, Revision};
pub use scan::{Scan, Sieve};
pub use sight::{Reach, Seen, Sight};
pub use submission::{Submission, SubmissionStatus};
pub use time::Timestamp;
pub use token::{Subject, Token, TokenHash};
pub use topic::{Topic, TopicCounts};
pub use user::{LastKeys, MAX_RELATIONS, NameKey, Relation, User, UserCounts, UserSet, UserStatus};
pub use webhook::{Progress, Webhook};
pub use word::{Word, WordAction};
