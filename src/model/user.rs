use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Data, Entry, Error, FileName, NotifyPreferences, PictureKey, Position, Result, Role, SortKey,
    Suspension, Timestamp, UserId,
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
    /// On the site.
    pub role: Role,
    pub status: UserStatus,
    /// When a suspension ends by itself. On a deleted account, when the ban that outlives it ends.
    pub suspended_until: Option<Timestamp>,
    pub suspension_reason: String,
    /// As it was set. `is_asked_first` has what holds.
    pub approves_followers: bool,
    pub is_private: bool,
    /// When `is_private` last changed.
    pub privacy_changed: Option<Position>,
    pub notify_from: NotifyPreferences,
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
    /// When the user last changed whom or what they block or mute, or whose public posts they may see.
    pub hiding_changed: Position,
    /// Whether they have ever had one, so that most people's need no looking up.
    pub has_memberships: bool,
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
            role: Role::Member,
            status: UserStatus::Active,
            suspended_until: None,
            suspension_reason: String::new(),
            approves_followers: false,
            is_private: false,
            privacy_changed: None,
            notify_from: NotifyPreferences::default(),
            created_at,
            counts: UserCounts::default(),
        }
    }

    /// False once the account is deleted. Its row stays, so that its id is never reused.
    pub fn exists(&self) -> bool {
        matches!(self.status, UserStatus::Active | UserStatus::Suspended)
    }

    /// Whether a follow of this user begins as a request.
    pub fn is_asked_first(&self) -> bool {
        self.approves_followers || self.is_private
    }

    /// Whether it was deleted while suspended, and that suspension would still be in force.
    pub fn is_banned_at(&self, now: Timestamp) -> bool {
        !self.exists() && self.suspended_until.is_some_and(|until| until > now)
    }

    /// None unless the user is suspended.
    pub fn suspension_end(&self) -> Option<Timestamp> {
        (self.status == UserStatus::Suspended)
            .then(|| self.suspended_until.unwrap_or(Timestamp::NEVER))
    }

    /// For a user who is suspended or banned.
    pub fn suspension(&self) -> Arc<Suspension> {
        let until = self.suspended_until.filter(|&end| end != Timestamp::NEVER);
        Suspension { reason: self.suspension_reason.clone(), until }.into()
    }

    /// The avatar, if it was uploaded.
    pub fn picture(&self) -> Option<PictureKey> {
        Some(FileName::at_path(self.avatar_url.as_ref()?)?.key)
    }

    /// Whether this user may act at all.
    pub fn authorize(&self) -> Result<()> {
        match self.status {
            UserStatus::Active => Ok(()),
            UserStatus::Suspended => Err(Error::Suspended(self.suspension())),
            UserStatus::Closing | UserStatus::Closed => {
                Err(Error::Unauthenticated("this account has been deleted"))
            }
        }
    }

    /// Most people have never blocked or muted anyone or anything, so that need not be looked up.
    pub fn may_hide(&self) -> bool {
        self.counts.hiding_changed != Position::default()
    }

    pub fn is_admin(&self) -> bool {
        self.role == Role::ADMIN
    }

    /// Whether this user may act with this role on the site.
    pub fn authorize_as(&self, needed: Role) -> Result<()> {
        match needed {
            _ if self.role.allows(needed, None) => self.authorize(),
            Role::ADMIN => Err(Error::Forbidden("only an admin may do this")),
            _ => Err(Error::NO_MODERATOR),
        }
    }
}

/// An account that was erased. A restored database gives its id to someone else, but not with the same time.
#[derive(Clone, Copy)]
pub struct ErasedAccount {
    pub user: UserId,
    pub joined_at: Timestamp,
    /// The end of a suspension that outlives it.
    pub banned_until: Option<Timestamp>,
}

/// `tidings erasures repeat` reads this form, from logs of any release.
impl std::fmt::Display for ErasedAccount {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ban = self.banned_until.map(|it| format!(" banned until {}", it.0)).unwrap_or_default();
        write!(f, "erased the account [{}@{}{ban}]", self.user, self.joined_at.0)
    }
}

impl ErasedAccount {
    /// From what stands between the brackets of that form.
    pub fn read(words: &str) -> Option<Self> {
        let (account, banned_until) = match words.split_once(" banned until ") {
            Some((account, end)) => (account, Some(Timestamp(end.parse().ok()?))),
            None => (words, None),
        };
        let (user, joined_at) = account.split_once('@')?;
        let user = Some(user).filter(|it| it.bytes().all(|it| it.is_ascii_digit()))?;
        let (user, joined_at) = (UserId(user.parse().ok()?), Timestamp(joined_at.parse().ok()?));
        Some(Self { user, joined_at, banned_until })
    }
}

/// The folded form of a name or title, which is its identity.
pub type NameKey = Vec<u8>;

/// A sorted set that is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UserSet(Arc<[UserId]>);

impl UserSet {
    pub fn of_one_if(user: UserId, is_in_it: bool) -> Self {
        Vec::from_iter(is_in_it.then_some(user)).into()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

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
        // Most sets are empty, and those share one place in memory.
        if users.is_empty() { Self::default() } else { Self(users.into()) }
    }
}
