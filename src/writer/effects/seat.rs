//! Changes where a user stands with a community, with its counter, log entry and event.

use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    About, ActionKind, Authority, Change, Community, CommunityId, Deed, Direction, EdgeKind, Error,
    EventKind, Limit, ListId, Membership, Memberships, Post, Result, Role, Roster, Scan, Seat,
    Span, Standing, Touched, UserId, UserStatus,
};
use crate::writer::Batch;

/// How many of the earliest members are looked at for one who can act.
const HEIRS: usize = 64;

pub fn no_such_community(id: CommunityId) -> Error {
    NotFound.on("communityId", format!("there is no community {id}"))
}

impl Batch {
    pub async fn standing(&mut self, seat: Seat) -> Result<Option<Standing>> {
        Ok(self.get(|it| &mut it.memberships, &seat).await?.map(|it| it.standing))
    }

    /// Those of the user's that bear on this post.
    pub(in crate::writer) async fn memberships_for(
        &mut self,
        user: UserId,
        post: &Post,
    ) -> Result<Memberships> {
        let Some(community) = post.community.filter(|_| user != UserId::NOBODY) else {
            return Ok(Memberships::default());
        };
        Ok(self
            .get(|it| &mut it.memberships, &(user, community))
            .await?
            .copied()
            .into_iter()
            .collect())
    }

    /// For a comment on the post, or an edit of it.
    pub(in crate::writer) async fn refuse_if_shut_out(
        &mut self,
        user: UserId,
        post: &Post,
    ) -> Result<()> {
        let memberships = self.memberships_for(user, post).await?;
        if post.community.is_some_and(|it| !memberships.may_write_in(it, post.audience)) {
            return Err(NotAllowed.on("postId", "you can no longer write in this post's community"));
        }
        Ok(())
    }

    /// The one that a `communityId` input names, if this user may know of it. A key is no user.
    pub(in crate::writer) async fn known_community(
        &mut self,
        user: Option<UserId>,
        id: CommunityId,
    ) -> Result<Community> {
        let standing = match user {
            Some(user) => self.standing((user, id)).await?,
            None => Some(Standing::In(Role::Owner)),
        };
        let community = self.get(|it| &mut it.communities, &id).await?;
        community
            .filter(|it| it.is_known_to(standing))
            .cloned()
            .ok_or_else(|| no_such_community(id))
    }

    /// Its owners and moderators, the earliest first.
    pub(in crate::writer) async fn staff_of(&mut self, id: CommunityId) -> Result<Vec<Membership>> {
        self.load(|it| &mut it.staff_of, &[id]).await?;
        let is_staff = |it: &&Membership| it.community == id && it.standing.is_staff();
        let mut staff = Vec::from_iter(self.rows.memberships.values().filter(is_staff).copied());
        staff.sort_unstable_by_key(|it| it.id);
        Ok(staff)
    }

    pub(in crate::writer) async fn owners_of(&mut self, id: CommunityId) -> Result<Vec<UserId>> {
        let staff = self.staff_of(id).await?.into_iter();
        Ok(staff.filter(|it| it.standing == Standing::In(Role::Owner)).map(|it| it.user).collect())
    }

    /// Refuses a standing that would pass one of the user's limits, or the community's.
    pub async fn refuse_if_crowded(
        &mut self,
        seat @ (user, community): Seat,
        standing: Standing,
    ) -> Result<()> {
        let (before, roster) = (self.standing(seat).await?, standing.roster());
        if standing.is_staff()
            && !before.is_some_and(Standing::is_staff)
            && self.staff_of(community).await?.len() >= Community::MAX_STAFF
        {
            let cause = format!(
                "a community can have at most {} owners and moderators",
                Community::MAX_STAFF
            );
            return Err(NotAllowed
                .on("role", cause)
                .at_limit(Limit::CommunityStaff, Community::MAX_STAFF));
        }
        if roster != Roster::Bans
            && before.map(Standing::roster) != Some(roster)
            && self.edge_count(ListId::EdgesFrom(EdgeKind::On(roster), user)).await?
                >= Community::MAX_EACH
        {
            let cause = format!(
                "one user can be in, ask to join or be invited to at most {} communities",
                Community::MAX_EACH
            );
            return Err(NotAllowed
                .on(None, cause)
                .at_limit(Limit::Communities, Community::MAX_EACH));
        }
        Ok(())
    }

    /// The only way in which a standing changes. None leaves the user a stranger to it.
    pub async fn seat(
        &mut self,
        seat @ (user, community): Seat,
        standing: Option<Standing>,
    ) -> Result<()> {
        let before = self.get(|it| &mut it.memberships, &seat).await?.copied();
        let [was, is] = [before.map(|it| it.standing), standing];
        if was == is {
            return Ok(());
        }
        let kept = before.filter(|it| Some(it.standing.roster()) == is.map(Standing::roster));
        let row = kept.unwrap_or_else(|| Membership {
            id: self.next_row_id(),
            user,
            community,
            standing: Standing::Asking,
            is_in_home: true,
        });
        self.rows.memberships.set(seat, is.map(|standing| Membership { standing, ..row }));
        for (standing, step) in [(was, -1), (is, 1)] {
            let list = standing.map(|it| ListId::EdgesFrom(EdgeKind::On(it.roster()), user));
            list.and_then(|it| self.rows.edge_counts.edit(&it))
                .into_iter()
                .for_each(|count| *count += step);
        }

        let [was_in, is_in] = [was, is].map(|it| it.and_then(Standing::role).is_some());
        self.edit_community(community).await?.counts.members +=
            i64::from(is_in) - i64::from(was_in);
        self.log_seat(seat, was_in != is_in).await?;
        self.touch(Touched::seat(seat));
        let event = match (was_in, is_in) {
            (false, true) => EventKind::MemberJoined,
            (true, false) => EventKind::MemberLeft,
            (true, true) => EventKind::RoleChanged,
            _ if is == Some(Standing::Asking) => EventKind::JoinRequested,
            _ => return Ok(()),
        };
        self.emit(event, About::community(community, Some(user)));
        Ok(())
    }

    pub(in crate::writer) async fn log_seat(
        &mut self,
        seat: Seat,
        changes_feeds: bool,
    ) -> Result<()> {
        let position = self.log(Change::Seated(seat, changes_feeds));
        let counts = &mut self.edit_user(seat.0).await?.counts;
        counts.has_memberships = true;
        if changes_feeds {
            counts.follows_changed = position;
        }
        Ok(())
    }

    /// Takes a user off its rosters. If that was its last owner, the moderator who has been there
    /// longest inherits it, or else such a member, unless the app runs it.
    pub async fn unseat(&mut self, seat @ (_, id): Seat, standing: Option<Standing>) -> Result<()> {
        let was_owner = self.standing(seat).await? == Some(Standing::In(Role::Owner));
        self.seat(seat, standing).await?;
        let community = self.edit_community(id).await?;
        let is_the_apps = community.external_id.is_some();
        if !was_owner || !community.is_open() || !self.owners_of(id).await?.is_empty() {
            return Ok(());
        }
        let staff = self.staff_of(id).await?;
        let earliest = Scan::new(Span::ALL, Direction::Newer, HEIRS);
        let members = match is_the_apps {
            true => Vec::new(),
            false => {
                self.read().await?.scan_merged(&[id.roster(Roster::Members)], earliest).await?
            }
        };
        let heirs = Vec::from_iter(
            staff.iter().map(|it| it.user).chain(members.iter().map(|it| it.far_end())),
        );
        self.load(|it| &mut it.users, &heirs).await?;
        let is_away = |user: &UserId| {
            self.rows.users.get(user).is_none_or(|it| it.status != UserStatus::Active)
        };
        let Some(heir) = heirs.into_iter().min_by_key(is_away) else { return Ok(()) };

        // The heir is told even when the steps of a deletion, which are quiet, have led here.
        let was_quiet = std::mem::replace(&mut self.is_quiet, false);
        self.seat((heir, id), Some(Standing::In(Role::Owner))).await?;
        let reason = "Its last owner has left.".to_owned();
        let deed = Deed { community: Some(id), reason, ..Deed::new(ActionKind::ChangeRole, heir) };
        self.record(Authority::default(), deed).await?;
        self.is_quiet = was_quiet;
        Ok(())
    }
}
