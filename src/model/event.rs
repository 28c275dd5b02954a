//! What happened, as an app's back end is told. Events hold ids and no text.

use strum::VariantArray;

use super::{CommentId, CommunityId, EventId, Mark, NotificationKind, PostId, Timestamp, UserId};

#[derive(Clone, Debug)]
pub struct Event {
    /// Its position in the log.
    pub id: EventId,
    pub kind: EventKind,
    pub actor: Option<UserId>,
    pub about: About,
    pub created_at: Timestamp,
    /// For `UserErased`, since their row no longer has it.
    pub erased_external_id: Option<String>,
}

/// Whom and what an event concerns.
#[derive(Clone, Copy, Debug, Default)]
pub struct About {
    pub user: Option<UserId>,
    pub post: Option<PostId>,
    pub comment: Option<CommentId>,
    pub community: Option<CommunityId>,
    /// The kind of a notification, or the id of a report, a submission or an action.
    pub detail: Option<i64>,
    /// That of a like.
    pub mark: Mark,
}

impl About {
    pub fn user(user: UserId) -> Self {
        Self { user: Some(user), ..Self::default() }
    }

    pub fn community(community: CommunityId, user: Option<UserId>) -> Self {
        Self { user, community: Some(community), ..Self::default() }
    }

    pub fn post(post: PostId, user: Option<UserId>) -> Self {
        Self { user, post: Some(post), ..Self::default() }
    }
}

impl Event {
    pub fn detail_of(&self, kind: EventKind) -> Option<i64> {
        self.about.detail.filter(|_| self.kind == kind)
    }

    /// None unless it is about a like.
    pub fn reaction(&self) -> Option<Mark> {
        use EventKind::{Liked, ReactionChanged, Unliked};
        let is_notice = self.notification_kind() == Some(NotificationKind::Like);
        (is_notice || matches!(self.kind, Liked | Unliked | ReactionChanged))
            .then_some(self.about.mark)
    }

    pub fn notification_kind(&self) -> Option<NotificationKind> {
        NotificationKind::from_repr(self.detail_of(EventKind::Notified)? as i16)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::FromRepr,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
#[repr(i16)]
pub enum EventKind {
    UserCreated = 0,
    UserUpdated = 1,
    UserErased = 2,
    Followed = 3,
    Unfollowed = 4,
    PostCreated = 5,
    PostEdited = 6,
    PostRemoved = 7,
    Liked = 8,
    Unliked = 9,
    CommentCreated = 10,
    CommentRemoved = 11,
    Notified = 12,
    Reported = 13,
    SubmissionHeld = 14,
    Moderated = 15,
    Blocked = 16,
    Unblocked = 17,
    Muted = 18,
    Unmuted = 19,
    FollowRequested = 20,
    FollowRequestEnded = 21,
    CommunityCreated = 22,
    CommunityUpdated = 23,
    CommunityClosed = 24,
    MemberJoined = 25,
    MemberLeft = 26,
    RoleChanged = 27,
    JoinRequested = 28,
    ReactionChanged = 29,
}

/// A bit for each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventKinds(pub i64);

impl EventKinds {
    /// Those that later versions add, too.
    pub const ALL: Self = Self(-1);

    /// None stands for all.
    pub fn of(kinds: Option<impl IntoIterator<Item = EventKind>>) -> Self {
        Self(
            kinds.map_or(Self::ALL.0, |kinds| {
                kinds.into_iter().fold(0, |all, it| all | 1 << it as i16)
            }),
        )
    }

    /// None for all.
    pub fn listed(self) -> Option<Vec<EventKind>> {
        let kinds = EventKind::VARIANTS.iter().copied().filter(|&it| self.0 & 1 << it as i16 != 0);
        (self != Self::ALL).then(|| kinds.collect())
    }
}
