use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Position, SortKey, Timestamp, UserId};

/// How many others one user can follow.
pub const MAX_RELATIONS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub display_name: String,
    pub bio: String,
    pub created_at: Timestamp,
    pub counts: UserCounts,
}

/// The part of a user that changes with their activity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserCounts {
    pub last_post: Option<SortKey>,
    pub posts: i64,
    pub following: i64,
    pub followers: i64,
    /// When the user last changed whose posts they see.
    pub sources_changed: Position,
}

impl User {
    pub fn new(id: UserId, name: &str, created_at: Timestamp) -> Self {
        Self {
            id,
            name: name.to_owned(),
            display_name: name.to_owned(),
            bio: String::new(),
            created_at,
            counts: UserCounts::default(),
        }
    }
}

/// The folded form of a name or title, which is its identity.
pub type NameKey = Vec<u8>;

/// A one-way tie from one user to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Relation {
    Follow,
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
