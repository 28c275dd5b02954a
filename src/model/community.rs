//! Communities, and where each user stands with them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Audience, CommunityId, EdgeKind, FileName, ListId, PictureKey, PostId, Role, Roster, Timestamp,
    UserId,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Community {
    pub id: CommunityId,
    pub external_id: Option<Arc<str>>,
    pub name: String,
    pub description: String,
    pub picture_url: Option<String>,
    pub is_private: bool,
    pub join_policy: JoinPolicy,
    pub state: CommunityState,
    /// The latest first. Some may have been deleted since.
    pub pins: Vec<PostId>,
    pub created_at: Timestamp,
    pub counts: CommunityCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommunityCounts {
    pub members: i64,
    /// None of its posts is later. A deletion does not take it back.
    pub last_post_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[repr(i16)]
pub enum JoinPolicy {
    Open = 0,
    Approval = 1,
    Invitation = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[repr(i16)]
pub enum CommunityState {
    Open = 0,
    /// Gone as far as anyone can see, with posts or members still to be purged.
    Closing = 1,
    Closed = 2,
}

impl Community {
    pub const MAX_NAME: usize = 50;
    pub const MAX_DESCRIPTION: usize = 1_000;
    /// How many one user can be in. They can be asking to join as many, and be invited to as many.
    pub const MAX_EACH: i64 = 200;
    /// Owners and moderators together.
    pub const MAX_STAFF: usize = 100;

    pub fn new(id: CommunityId, created_at: Timestamp) -> Self {
        Self {
            id,
            external_id: None,
            name: String::new(),
            description: String::new(),
            picture_url: None,
            is_private: false,
            join_policy: JoinPolicy::Open,
            state: CommunityState::Open,
            pins: Vec::new(),
            created_at,
            counts: CommunityCounts::default(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.state == CommunityState::Open
    }

    /// One that is private and by invitation exists only for its members and those it has invited.
    pub fn is_known_to(&self, standing: Option<Standing>) -> bool {
        let is_secret = self.is_private && self.join_policy == JoinPolicy::Invitation;
        self.is_open() && (!is_secret || standing.is_some_and(|it| it != Standing::Banned))
    }

    /// The widest audience that is within the one wished for, and that a post here may have.
    pub fn audience_for(&self, wished: Audience) -> Audience {
        match wished {
            _ if !self.is_private => wished,
            Audience::Public | Audience::Members => Audience::Members,
            _ => Audience::OnlyMe,
        }
    }

    /// Its picture, if that was uploaded.
    pub fn picture(&self) -> Option<PictureKey> {
        Some(FileName::at_path(self.picture_url.as_ref()?)?.key)
    }
}

impl CommunityId {
    pub fn roster(self, roster: Roster) -> ListId {
        ListId::EdgesTo(EdgeKind::On(roster), self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    In(Role),
    Asking,
    Invited,
    Banned,
}

impl Standing {
    pub fn role(self) -> Option<Role> {
        if let Self::In(role) = self { Some(role) } else { None }
    }

    pub fn is_staff(self) -> bool {
        self.role() > Some(Role::Member)
    }

    /// Moderators and owners are on a second one too.
    pub fn roster(self) -> Roster {
        match self {
            Self::In(_) => Roster::Members,
            Self::Asking => Roster::Requests,
            Self::Invited => Roster::Invitations,
            Self::Banned => Roster::Bans,
        }
    }
}

/// A user's place in a community, whether or not they have one.
pub type Seat = (UserId, CommunityId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Membership {
    /// It orders the rosters.
    pub id: i64,
    pub user: UserId,
    pub community: CommunityId,
    pub standing: Standing,
    pub is_in_home: bool,
}

impl Membership {
    pub fn seat(&self) -> Seat {
        (self.user, self.community)
    }
}

/// All of one user's, by community. It is cheap to clone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memberships(Arc<[Membership]>);

impl Memberships {
    pub fn all(&self) -> &[Membership] {
        &self.0
    }

    pub fn of(&self, community: CommunityId) -> Option<&Membership> {
        self.0.binary_search_by_key(&community, |it| it.community).ok().map(|at| &self.0[at])
    }

    pub fn standing(&self, community: CommunityId) -> Option<Standing> {
        self.of(community).map(|it| it.standing)
    }

    pub fn role(&self, community: CommunityId) -> Option<Role> {
        self.standing(community)?.role()
    }

    /// Those whose posts the user's home timeline merges, in order.
    pub fn in_home(&self) -> Vec<CommunityId> {
        let merged = self.0.iter().filter(|it| it.is_in_home && it.standing.role().is_some());
        merged.map(|it| it.community).collect()
    }

    /// Whether the user may comment on a post there for this audience, or edit their own.
    pub fn may_write_in(&self, community: CommunityId, audience: Audience) -> bool {
        match self.standing(community) {
            Some(Standing::In(_)) => true,
            Some(Standing::Banned) => false,
            _ => audience != Audience::Members,
        }
    }
}

impl FromIterator<Membership> for Memberships {
    fn from_iter<I: IntoIterator<Item = Membership>>(memberships: I) -> Self {
        let mut all = Vec::from_iter(memberships);
        all.sort_unstable_by_key(|it| it.community);
        Self(all.into())
    }
}
