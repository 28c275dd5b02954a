//! What a row of any format says. Where a part is optional, none means that its table has no such
//! column, and an update leaves that part as it is.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::{
    Attachment, Audience, CommentId, CommentPolicy, CommunityId, Data, Draft, Mark, Pair, Poll,
    PostCounts, PostId, PostState, Seat, Standing, Timestamp, UserId,
};

use crate::writer::community::CommunityEdit;

#[derive(Clone)]
pub struct UserRecord {
    pub id: UserId,
    pub name: String,
    pub naming: Naming,
    pub is_twin: bool,
    pub external_id: Option<String>,
    /// Empty means the name. In this and the next three, empty clears what was there.
    pub display_name: Option<String>,
    pub bio: Option<String>,
    pub avatar_url: Option<String>,
    pub data: Option<String>,
    /// In the place of an address.
    pub avatar_file: Option<PathBuf>,
    pub is_private: Option<bool>,
    pub approves_followers: Option<bool>,
    pub suspension: Option<Option<Suspension>>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub deleted_at: Option<Timestamp>,
}

#[derive(Clone)]
pub struct Suspension {
    pub until: Option<Timestamp>,
    pub reason: String,
}

/// Where a name comes from. Of several for one user the first of these is taken, and only two that
/// were both given are a conflict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Given,
    /// An app's, which may repeat and hold spaces, so that a free one is derived from it.
    Wished,
    /// What the user was called on the day.
    Nickname,
    Folder,
    Unknown,
}

impl UserRecord {
    pub fn new(id: UserId, name: String) -> Self {
        Self {
            id,
            name,
            naming: Naming::Given,
            is_twin: false,
            external_id: None,
            display_name: None,
            bio: None,
            avatar_url: None,
            data: None,
            avatar_file: None,
            is_private: None,
            approves_followers: None,
            suspension: None,
            created_at: None,
            updated_at: None,
            deleted_at: None,
        }
    }
}

#[derive(Clone)]
pub struct PostRecord {
    pub id: PostId,
    /// `NOBODY` for an object.
    pub author: UserId,
    /// What it reposts, which may itself be a repost.
    pub parent: Option<PostId>,
    pub created_at: Timestamp,
    pub state: PostState,
    pub body: PostBody,
    /// Its likes and comments, where a first load has counted them ahead.
    pub counts: PostCounts,
}

/// The part of a post that waits on disk.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PostBody {
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub community: Option<CommunityId>,
    /// An address that is a path names a file, which is yet to be stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachments: Option<Vec<Attachment>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<Audience>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment_policy: Option<CommentPolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poll: Option<Poll>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Timestamp>,
}

impl PostRecord {
    pub fn new(
        id: PostId,
        author: UserId,
        parent: Option<PostId>,
        created_at: Timestamp,
        body: PostBody,
    ) -> Self {
        Self {
            id,
            author,
            parent,
            created_at,
            state: PostState::Live,
            body,
            counts: PostCounts::default(),
        }
    }
}

/// A post that is yet to be published. It has no number, and `created_at` is its time.
#[derive(Clone)]
pub struct ScheduledRecord(pub PostRecord);

impl ScheduledRecord {
    pub fn draft(&self) -> Draft {
        let body = self.0.body.clone();
        Draft {
            content: body.content,
            parent: None,
            community: body.community,
            attachments: body.attachments.unwrap_or_default(),
            audience: body.audience.unwrap_or_default(),
            comment_policy: body.comment_policy.unwrap_or_default(),
            kind: body.kind.filter(|it| !it.is_empty()),
            external_id: body.external_id,
            data: body.data.and_then(Data::stored),
            poll: body.poll,
        }
    }
}

/// How a post's row was come by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// From the table that holds it.
    Exact,
    /// From a page, whose times and texts differ from one crawl to the next.
    Crawled,
    /// Likewise, and only as quoted in a repost, which may abridge it.
    Quoted,
}

#[derive(Clone)]
pub struct CommentRecord {
    pub id: CommentId,
    pub post: PostId,
    pub author: UserId,
    pub parent: Option<CommentId>,
    pub created_at: Timestamp,
    pub state: PostState,
    pub body: CommentBody,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CommentBody {
    pub content: String,
    pub external_id: Option<String>,
    pub data: Option<String>,
}

#[derive(Clone)]
pub struct CommunityRecord {
    pub id: CommunityId,
    pub external_id: Option<String>,
    pub edit: CommunityEdit,

    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub is_closed: bool,
}

#[derive(Clone, Copy)]
pub struct MemberRecord {
    pub seat: Seat,
    /// None if it has ended.
    pub standing: Option<Standing>,
    pub is_in_home: bool,
    pub updated_at: Option<Timestamp>,
}

/// A follow, a like, or any other edge.
#[derive(Clone, Copy)]
pub struct Tie {
    pub pair: Pair,
    /// When it was made, or when it ended. Zero if the row does not say.
    pub at: Timestamp,
    pub is_ended: bool,
    /// None if the row does not say. Until validation, an emoji's is its place among the stage's.
    pub mark: Option<Mark>,
}

impl From<Pair> for Tie {
    fn from(pair: Pair) -> Self {
        Self { pair, at: Timestamp(0), is_ended: false, mark: None }
    }
}

/// The file that an attachment names, if it is one that has yet to be stored.
pub fn file_of(attachment: &Attachment) -> Option<&str> {
    attachment
        .url
        .strip_prefix("file:")
        .or_else(|| attachment.thumbnail_url()?.strip_prefix("file:"))
}
