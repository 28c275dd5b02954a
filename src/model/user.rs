use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Data, Entry, Error, FileName, PictureKey, Position, Result, SortKey, Timestamp, UserId,
};

/// How many others one user can follow, block, mute or be waiting for.
pub const MAX_RELATIONS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct User {
    pub id: UserId,
    pub name: String,
    /// Whether another's name differs only in invisible characters, and has the key for both.
    pub is_twin: bool,
    pub display_name: String,
    pub bio: String,
    pub avatar_url: Option<String>,
    pub external_id: Option<String>,
    pub data: Option<Data>,
    pub is_admin: bool,
    pub status: UserStatus,
    /// When a suspension ends by itself.
    pub suspended_until: Option<Timestamp>,
    /// Whether a follow of this user begins as a request.
    pub approves_followers: bool,
    pub created_at: Timestamp,
    pub counts: UserCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[repr(i16)]
pub enum UserStatus {
    Active = 0,
    Suspended = 1,
    /// Deleted as far as anyone can see, with rows still to be purged.
    Closing = 2,
    Closed = 3,
}

impl UserStatus {
    /// Whether the user has posts that no one may see.
    pub fn is_barred(self) -> bool {
        matches!(self, Self::Suspended | Self::Closing)
    }
}

/// The part of a user that changes with their activity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserCounts {
    pub last_posts: LastKeys,
    /// The public ones.
    pub posts: i64,
    pub following: i64,
    pub followers: i64,
    pub follows_changed: Position,
    /// When the user last changed whom they block or mute.
    pub hiding_changed: Position,
}

/// Where a list of posts ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastKeys {
    pub public: Option<SortKey>,
    /// Set if the newest of all is not public.
    pub restricted: Option<SortKey>,
}

impl LastKeys {
    pub fn newest(self) -> SortKey {
        self.restricted.or(self.public).unwrap_or(SortKey::MIN)
    }

    pub fn add(&mut self, entry: Entry) {
        let (key, is_public) = (Some(entry.key), entry.audience.is_public());
        if entry.key > self.newest() {
            self.restricted = key.filter(|_| !is_public);
        }
        self.public = self.public.max(key.filter(|_| is_public));
    }
}

impl User {
    pub fn new(id: UserId, name: &str, created_at: Timestamp) -> Self {
        Self {
            id,
            name: name.to_owned(),
            is_twin: false,
            display_name: name.to_owned(),
            bio: String::new(),
            avatar_url: None,
            external_id: None,
            data: None,
            is_admin: false,
            status: UserStatus::Active,
            suspended_until: None,
            approves_followers: false,
            created_at,
            counts: UserCounts::default(),
        }
    }

    /// False once the account is deleted. Its row stays, so that its id is never reused.
    pub fn exists(&self) -> bool {
        matches!(self.status, UserStatus::Active | UserStatus::Suspended)
    }

    /// The avatar, if it was uploaded.
    pub fn picture(&self) -> Option<PictureKey> {
        Some(FileName::at_path(self.avatar_url.as_ref()?)?.key)
    }

    /// What a search of users looks in.
    pub fn searchable(&self) -> String {
        format!("{} {}", self.name, self.display_name)
    }

    /// Whether this user may act at all.
    pub fn authorize(&self) -> Result<()> {
        match self.status {
            UserStatus::Active => Ok(()),
            UserStatus::Suspended => Err(Error::Forbidden("this account is suspended")),
            UserStatus::Closing | UserStatus::Closed => {
                Err(Error::Unauthenticated("this account has been deleted"))
            }
        }
    }

    pub fn authorize_admin(&self) -> Result<()> {
        if self.is_admin {
            self.authorize()
        } else {
            Err(Error::Forbidden("only an admin may do this"))
        }
    }
}

/// The folded form of a name or title, which is its identity.
pub type NameKey = Vec<u8>;

/// A one-way tie from one user to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Relation {
    Follow,
    Block,
    Mute,
    /// A follow that waits for its target to accept it.
    Request,
}

impl Relation {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Follow => "follow",
            Self::Block => "block",
            Self::Mute => "mute",
            Self::Request => "request",
        }
    }
}

/// A sorted set that is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserSet(Arc<[UserId]>);

impl UserSet {
    pub fn contains(&self, user: UserId) -> bool {
        self.0.binary_search(&user).is_ok()
    }

    pub fn as_slice(&self) -> &[UserId] {
        &self.0
    }

    /// This set with `user` in it or out of it.
    pub fn with(&self, user: UserId, present: bool) -> Self {
        match (self.0.binary_search(&user), present) {
            (Err(at), true) => Self([&self.0[..at], &[user], &self.0[at..]].concat().into()),
            (Ok(at), false) => Self([&self.0[..at], &self.0[at + 1..]].concat().into()),
            _ => self.clone(),
        }
    }
}

impl From<Vec<UserId>> for UserSet {
    fn from(mut users: Vec<UserId>) -> Self {
        users.sort_unstable();
        users.dedup();
        Self(users.into())
    }
}
