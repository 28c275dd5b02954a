//! Making, describing and closing a community, and pinning its posts.

use std::sync::Arc;

use super::effects::seat::no_such_community;
use super::effects::sight::no_such_post;
use super::{Batch, Command};
use crate::model::RejectionCode::{Blank, NotAllowed, Taken};
use crate::model::{
    About, ActionKind, Audience, Authority, Community, CommunityId, CommunityState, Deed, Error,
    EventKind, ExternalKey, HolderKind, JoinPolicy, Limit, ListId, MAX_PINS, Post, PostId,
    PostState, Result, Role, Scan, Standing, Touched, UserId,
};
use crate::text::{Screened, Texts, Worded, is_typed};

/// None leaves a field as it is.
#[derive(Clone, Default)]
pub struct CommunityEdit {
    pub name: Option<String>,
    pub description: Option<String>,
    /// An empty one takes the picture away.
    pub picture_url: Option<String>,
    pub is_private: Option<bool>,
    pub join_policy: Option<JoinPolicy>,
}

impl Worded for CommunityEdit {
    fn texts(&self) -> Texts<'_> {
        let fields = [
            ("name", &self.name),
            ("description", &self.description),
            ("pictureUrl", &self.picture_url),
        ];
        let texts = fields.into_iter().filter_map(|(field, text)| Some((field, text.as_deref()?)));
        texts
            .filter(|it| is_typed(it.1))
            .map(|(field, text)| ((field, None), text.into()))
            .collect()
    }
}

impl CommunityEdit {
    /// `is_new` if nothing has been promised to anyone yet.
    pub fn applied_to(&self, before: &Community, is_new: bool) -> Result<Community> {
        let (edit, it) = (self.clone(), before.clone());
        let is_private = edit.is_private.unwrap_or(it.is_private);
        let turns = is_private != it.is_private;
        if turns && !is_new && it.is_private {
            return Err(NotAllowed.on("isPrivate", "a private community never becomes public"));
        }
        if turns && it.counts.last_post_at.is_some() {
            let cause = "its posts have been public, so it cannot become private; post for MEMBERS from now on, or make a new community";
            return Err(NotAllowed.on("isPrivate", cause));
        }
        // Or anyone could walk into a private one whose maker had not thought of it.
        let usual = if turns && it.join_policy == JoinPolicy::Open {
            JoinPolicy::Approval
        } else {
            it.join_policy
        };
        let after = Community {
            name: edit.name.unwrap_or(it.name),
            description: edit.description.unwrap_or(it.description),
            picture_url: edit.picture_url.or(it.picture_url).filter(|url| !url.is_empty()),
            join_policy: edit.join_policy.unwrap_or(usual),
            is_private,
            ..it
        };
        if after.name.is_empty() {
            return Err(Blank.on("name", "a new community needs a name"));
        }
        Ok(after)
    }
}

pub enum Which {
    New,
    Numbered(CommunityId),
    /// It is made if there is none.
    KnownAs(Arc<str>),
}

/// A user who makes one is its owner.
pub struct SaveCommunity {
    pub by: Authority,
    pub which: Which,
    pub edit: Screened<CommunityEdit>,
}

impl Command for SaveCommunity {
    type Output = CommunityId;

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<CommunityId> {
        let (id, external_id) = match &self.which {
            Which::New => (None, None),
            Which::Numbered(id) => (Some(*id), None),
            Which::KnownAs(id) => {
                let key = ExternalKey::Community(id.clone());
                (
                    batch.get(|it| &mut it.externals, &key).await?.map(|&it| it.into()),
                    Some(id.clone()),
                )
            }
        };
        if let Some(id) = id.filter(|_| external_id.is_some())
            && !batch.get(|it| &mut it.communities, &id).await?.is_some_and(Community::is_open)
        {
            return Err(
                Taken.on("externalId", "the community with this external id has been closed")
            );
        }
        // No community has the id 0, so its maker has no standing there yet.
        let before = match id {
            Some(id) => batch.governed_community(self.by, id, Role::Owner).await?.0,
            None => Community { external_id, ..Community::new(CommunityId(0), batch.now()) },
        };
        let mut after = self.edit.applied_to(&before, id.is_none())?;
        let picture = after.picture().filter(|_| after.picture() != before.picture());
        batch
            .confirm_picture(self.by.admin.unwrap_or(UserId::NOBODY), picture, "pictureUrl")
            .await?;
        let (maker, owner) = (self.by.admin.filter(|_| id.is_none()), Standing::In(Role::Owner));
        if let Some(maker) = maker {
            batch.refuse_if_crowded((maker, before.id), owner).await?;
        }
        if after == before {
            return Ok(before.id);
        }

        after.id = id.unwrap_or_else(|| CommunityId(batch.next_row_id()));
        let (event, id) =
            (id.map_or(EventKind::CommunityCreated, |_| EventKind::CommunityUpdated), after.id);
        batch.save_community(after);
        batch.emit(event, About::community(id, None));
        if let Some(maker) = maker {
            batch.rows.memberships.know_absent((maker, id));
            batch.seat((maker, id), Some(owner)).await?;
        }
        Ok(id)
    }
}

/// Its posts and members go afterwards, in small steps. Doing it twice changes nothing.
pub struct CloseCommunity {
    pub by: Authority,
    pub community: CommunityId,
    pub reason: String,
}

impl Command for CloseCommunity {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { by, community: id, .. } = *self;
        let community = batch.get(|it| &mut it.communities, &id).await?.cloned();
        let community = community.ok_or_else(|| no_such_community(id))?;
        let owners = batch.owners_of(id).await?;
        let is_own = by.admin.is_some_and(|it| owners.contains(&it));
        if !is_own && batch.confirm(by, Role::Moderator).await.is_err() {
            return batch.governed_community(by, id, Role::Owner).await.map(drop);
        }
        if !community.is_open() {
            return Ok(());
        }
        if !is_own {
            for &owner in &owners {
                batch.confirm_over(by, None, Some(owner)).await?;
            }
            let deed = Deed::new(ActionKind::CloseCommunity, owners.first().copied());
            batch
                .record(
                    by,
                    Deed { note: community.name.clone(), reason: self.reason.clone(), ..deed },
                )
                .await?;
        }
        batch.close_community(community);
        Ok(())
    }
}

/// Doing either twice changes nothing.
pub struct PinInCommunity {
    pub user: UserId,
    pub post: PostId,
    pub present: bool,
}

impl Command for PinInCommunity {
    type Output = CommunityId;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<CommunityId> {
        let post = batch.witnessed_post(self.user, self.post).await?;
        let post = post
            .filter(|it| it.is_live() || !self.present)
            .ok_or_else(|| no_such_post(self.post))?;
        let id = post
            .community
            .ok_or_else(|| NotAllowed.on("postId", "this post is in no community"))?;
        let by = Authority { admin: Some(self.user), key: None };
        let (community, _) = batch.governed_community(by, id, Role::Moderator).await?;
        if community.pins.contains(&post.id) == self.present {
            return Ok(id);
        }
        // One that no moderator can see any longer could never be unpinned.
        batch.load(|it| &mut it.posts, &community.pins).await?;
        let is_shared = |it: &Post| it.is_live() && it.audience != Audience::OnlyMe;
        let stays = |it: &PostId| *it != post.id && batch.rows.posts.get(it).is_some_and(is_shared);
        let others = community.pins.iter().copied().filter(stays);
        let pins = Vec::from_iter(self.present.then_some(post.id).into_iter().chain(others));
        if pins.len() > MAX_PINS as usize {
            let cause = format!("a community can have at most {MAX_PINS} pinned posts");
            return Err(NotAllowed.on(None, cause).at_limit(Limit::PinnedPosts, MAX_PINS));
        }
        batch.edit_community(id).await?.pins = pins;
        Ok(id)
    }
}

impl Batch {
    /// With the role that `by` has there, which is at least `needed`. A key has none, and may do anything.
    pub(super) async fn governed_community(
        &mut self,
        by: Authority,
        id: CommunityId,
        needed: Role,
    ) -> Result<(Community, Option<Role>)> {
        let community = self.known_community(by.admin, id).await?;
        let Some(user) = by.admin else { return Ok((community, None)) };
        match self.standing((user, id)).await?.and_then(Standing::role) {
            Some(held) if held.allows(needed, None) => Ok((community, Some(held))),
            _ if needed == Role::Owner => Err(Error::Forbidden("only its owners may do this")),
            _ => Err(Error::Forbidden("only its moderators may do this")),
        }
    }

    /// One that is stored must have been loaded.
    pub fn save_community(&mut self, community: Community) {
        let (id, holder) = (community.id, (HolderKind::Community, community.id.0));
        if community.picture() != self.rows.communities.get(&id).and_then(Community::picture) {
            self.release_pictures(holder);
            self.hold_pictures(holder, community.picture());
        }
        if let Some(external_id) = community.external_id.clone() {
            self.rows.externals.set(ExternalKey::Community(external_id), id.0);
        }
        self.touch(Touched::community(id));
        self.rows.communities.set(id, community);
    }

    pub fn close_community(
        &mut self,
        Community { id, external_id, is_private, counts, .. }: Community,
    ) {
        let state = CommunityState::Closing;
        self.save_community(Community {
            external_id,
            is_private,
            counts,
            state,
            ..Community::new(id, self.now())
        });
        self.leaves_work = true;
        self.emit(EventKind::CommunityClosed, About::community(id, None));
    }

    /// One step of one unfinished closing, if there is one. Posts go first, so that members' streams hear of it.
    pub(super) async fn purge_community(&mut self, rows: usize) -> Result<bool> {
        let store = self.read().await?;
        let Some(id) = store.closing_community().await? else { return Ok(false) };
        let posts = store.scan_merged(&[ListId::Community(id)], Scan::newest(rows)).await?;
        if !posts.is_empty() {
            let posts = Vec::from_iter(posts.iter().map(|it| PostId(it.key.id)));
            return self.remove_posts(&posts, PostState::Deleted).await.map(|()| true);
        }
        let seats =
            Vec::from_iter(store.memberships_in(id, rows).await?.iter().map(|it| it.seat()));
        self.load(|it| &mut it.memberships, &seats).await?;
        self.load(|it| &mut it.users, &Vec::from_iter(seats.iter().map(|it| it.0))).await?;
        for &seat in &seats {
            self.seat(seat, None).await?;
        }
        if seats.is_empty() {
            self.edit_community(id).await?.state = CommunityState::Closed;
        }
        Ok(true)
    }
}
