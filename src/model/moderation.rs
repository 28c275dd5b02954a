use super::{KeyId, PostId, ReportId, Timestamp, UserId};

/// A complaint about a user, or about one of their posts.
#[derive(Clone, Debug)]
pub struct Report {
    pub id: ReportId,
    pub reporter: UserId,
    pub user: UserId,
    pub post: Option<PostId>,
    pub reason: String,
    pub created_at: Timestamp,
    pub status: ReportStatus,
}

/// A user, and perhaps one post of theirs.
pub type Accused = (UserId, Option<PostId>);

impl Report {
    pub fn is_open(&self) -> bool {
        self.status == ReportStatus::Open
    }

    /// Without a post, any report against the user is.
    pub fn is_about(&self, (user, post): Accused) -> bool {
        self.user == user && post.is_none_or(|post| self.post == Some(post))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportStatus {
    Open = 0,
    Resolved = 1,
}

/// By whose right something is done to others. The command line has neither.
#[derive(Clone, Copy, Debug, Default)]
pub struct Authority {
    pub admin: Option<UserId>,
    pub key: Option<KeyId>,
}

impl Authority {
    pub fn key(key: KeyId) -> Self {
        Self { admin: None, key: Some(key) }
    }
}

/// The record of something that an admin, a service key or an operator did.
#[derive(Clone, Debug)]
pub struct ModerationAction {
    pub id: i64,
    pub by: Authority,
    pub kind: ActionKind,
    pub user: UserId,
    pub post: Option<PostId>,
    pub note: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i16)]
pub enum ActionKind {
    RemovePost = 0,
    SuspendUser = 1,
    RestoreUser = 2,
    ResolveReport = 3,
    GrantAdmin = 4,
    RevokeAdmin = 5,
    SetPassword = 6,
    RemoveComment = 7,
    UpsertUser = 8,
    IssueToken = 9,
    EraseUser = 10,
}
