//! Communities, and who may see what of them.

use std::cmp::Reverse;
use std::sync::Arc;

use super::discovery::search::needle;
use super::{Caller, Feed, filtered_page, input, stored_page};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    Community, CommunityId, Error, ExternalKey, Id, KeyScope, Membership, Memberships,
    ModerationAction, Page, PageRequest, Post, PostId, Reach, Report, ReportStatus, Result, Role,
    Roster, Seen, Shared, SortKey, User, UserId,
};
use crate::text;
use crate::writer::community::{
    CloseCommunity, CommunityEdit, PinInCommunity, SaveCommunity, Which,
};
use crate::writer::member::{Choice, Choose, Rule, Ruling};

impl Caller {
    /// None if the caller may not know of it.
    pub async fn community(&self, id: CommunityId) -> Result<Option<Shared<Community>>> {
        let Some(community) = self.loaders().communities.one(id).await? else { return Ok(None) };
        let is_known = community.is_known_to(self.sight().await?.memberships.standing(id))
            || community.is_open() && self.oversees().await?;
        Ok(is_known.then_some(community))
    }

    /// The app and the site's moderators know of every community.
    async fn oversees(&self) -> Result<bool> {
        let is_the_app =
            [KeyScope::Users, KeyScope::Events].iter().any(|&it| self.key_with(it).is_ok());
        Ok(is_the_app || self.is_moderator().await?)
    }

    pub async fn community_known_as(&self, id: &str) -> Result<Option<CommunityId>> {
        let key = ExternalKey::Community(id.into());
        Ok(self.loaders().externals.one(key).await?.map(CommunityId))
    }

    /// A community has no number in the API, so none can be mistaken for the app's own.
    pub fn community_meant(&self, text: &str) -> Result<CommunityId> {
        CommunityId::parse_global(text)
    }

    pub async fn membership(&self, id: CommunityId) -> Result<Option<Membership>> {
        Ok(self.sight().await?.memberships.of(id).copied())
    }

    /// Whether its posts and members are shown to the viewer.
    pub(super) async fn is_let_into(&self, id: CommunityId) -> Result<bool> {
        let is_member = self.sight().await?.memberships.role(id).is_some();
        let community = self.loaders().communities.one(id).await?;
        // A member's stream goes on to hear of each post that a closing removes.
        Ok(is_member || community.is_some_and(|it| !it.is_private))
    }

    async fn moderates(&self, id: CommunityId) -> Result<bool> {
        let role = self.sight().await?.memberships.role(id);
        Ok(role.is_some_and(|it| it.allows(Role::Moderator, None)))
    }

    /// The site's moderators, and those of the community if there is one.
    pub(super) async fn must_moderate(&self, community: Option<CommunityId>) -> Result<()> {
        match community {
            Some(id) if self.moderates(id).await? => Ok(()),
            _ => self.moderator().await.map(drop),
        }
    }

    /// Its own moderators, and the app.
    async fn must_run(&self, id: CommunityId) -> Result<()> {
        let runs =
            self.authority_as(KeyScope::Users)?.admin.is_none() || self.moderates(id).await?;
        runs.then_some(()).ok_or(Error::Forbidden("only its moderators may read this"))
    }

    pub async fn roster(
        &self,
        id: CommunityId,
        roster: Roster,
        request: PageRequest,
    ) -> Result<Page<Shared<User>>> {
        if matches!(roster, Roster::Requests | Roster::Invitations | Roster::Bans) {
            self.must_run(id).await?;
        } else if !self.is_let_into(id).await? && self.key_with(KeyScope::Users).is_err() {
            return Err(Error::Forbidden("only its members may read this"));
        }
        // Whom an account follows is as private as the account, and so is what it has joined.
        let list = id.roster(roster);
        let is_insider = self.sight().await?.memberships.role(id).is_some()
            || self.key_with(KeyScope::Users).is_ok();
        let feed = if is_insider { Feed::whole(list) } else { self.open_accounts_in(list).await? };
        self.user_page(&feed, request).await
    }

    /// Those in which the user has a standing on this roster, the latest first.
    pub async fn communities_of(
        &self,
        user: &User,
        roster: Roster,
        request: PageRequest,
    ) -> Result<Page<Shared<Community>>> {
        if roster != Roster::Members {
            self.must_be(user.id)?;
        }
        let sight = &self.sight().await?;
        let theirs = match sight.opens(user.id) && sight.unmuted().lists_user(user.id) {
            true => self.services.memberships_of(user).await?,
            false => Memberships::default(),
        };
        let mut theirs =
            Vec::from_iter(theirs.all().iter().filter(|it| it.standing.roster() == roster));
        theirs.sort_unstable_by_key(|it| Reverse(it.id));
        let ids = Vec::from_iter(theirs.iter().map(|it| it.community));
        let is_shown = |it: &Shared<Community>| {
            it.is_open()
                && (!it.is_private
                    || sight.viewer == Some(user.id)
                    || sight.memberships.role(it.id).is_some())
        };
        let communities = self.loaders().communities.many(&ids).await?;
        let shown = theirs.iter().zip(communities).filter_map(|(it, community)| {
            Some((SortKey::by_id(it.id), community.filter(is_shown)?))
        });
        let shown = &Vec::from_iter(shown);
        stored_page(request, |scan| async move {
            let span = scan.span.by_id();
            let within = shown.iter().filter(|it| span.above < it.0 && it.0 <= span.up_to);
            Ok(within.take(scan.limit).cloned().collect())
        })
        .await
    }

    /// The largest first. A blank query finds them all.
    pub async fn search_communities(
        &self,
        query: &str,
        request: PageRequest,
    ) -> Result<Page<Shared<Community>>> {
        let needle = &(!text::is_blank(query)).then(|| needle(query)).transpose()?;
        let (memberships, oversees) = (&self.sight().await?.memberships, self.oversees().await?);
        let is_found = |it: &Community| {
            let is_alive = it.counts.members > 0 || it.external_id.is_some();
            let holds =
                |needle: &text::Needle| needle.is_in(&format!("{}\n{}", it.name, it.description));
            let is_listed = oversees || is_alive && it.is_known_to(memberships.standing(it.id));
            is_listed && needle.as_ref().is_none_or(holds)
        };
        filtered_page(self, request, |scan| async move {
            let rows = self
                .slowly(move |store| async move { store.communities_by_size(scan).await })
                .await?;
            Ok(rows.into_iter().map(|(key, it)| (key, is_found(&it).then(|| it.into()))).collect())
        })
        .await
    }

    pub async fn pinned_in(&self, community: &Community) -> Result<Vec<Seen<Post>>> {
        let pins = if self.is_let_into(community.id).await? { &community.pins[..] } else { &[] };
        Ok(self.posts(pins, Reach::Listed).await?.into_iter().flatten().collect())
    }

    pub async fn reports_in(
        &self,
        id: CommunityId,
        status: ReportStatus,
        request: PageRequest,
    ) -> Result<Page<Report>> {
        self.must_moderate(Some(id)).await?;
        stored_page(request, |scan| self.loaders().uncached.reports_in(id, status, scan)).await
    }

    pub async fn log_of(
        &self,
        id: CommunityId,
        request: PageRequest,
    ) -> Result<Page<ModerationAction>> {
        self.must_run(id).await?;
        stored_page(request, |scan| self.loaders().uncached.actions_in(id, scan)).await
    }

    pub fn may_create_communities(&self) -> bool {
        self.is_vouched_for() || self.policy().anyone_creates_communities()
    }

    pub async fn create_community(&self, edit: CommunityEdit) -> Result<CommunityId> {
        self.signed_in()?;
        if !self.may_create_communities() {
            return Err(NotAllowed.on(None, "only the app can create a community here"));
        }
        self.save_community(Which::New, edit).await
    }

    pub async fn upsert_community(
        &self,
        external_id: &str,
        edit: CommunityEdit,
    ) -> Result<CommunityId> {
        self.key_with(KeyScope::Users)?;
        text::check_external_id(external_id).map_err(|it| input::rejection("externalId", it))?;
        self.save_community(Which::KnownAs(Arc::from(external_id)), edit).await
    }

    pub async fn update_community(&self, id: CommunityId, edit: CommunityEdit) -> Result<()> {
        self.leave_community_to_the_app(id).await?;
        self.save_community(Which::Numbered(id), edit).await.map(drop)
    }

    async fn leave_community_to_the_app(&self, id: CommunityId) -> Result<()> {
        let is_external = self.community(id).await?.is_some_and(|it| it.external_id.is_some());
        self.leave_to_the_app(is_external && self.viewer().is_some(), Some("communityId"))
    }

    async fn save_community(&self, which: Which, mut edit: CommunityEdit) -> Result<CommunityId> {
        let by = self.authority_as(KeyScope::Users)?;
        edit.name =
            edit.name.map(|it| input::line("name", &it, Community::MAX_NAME)).transpose()?;
        let description =
            |it: String| input::optional("description", &it, Community::MAX_DESCRIPTION);
        edit.description = edit.description.map(description).transpose()?;
        if let Some(url) = edit.picture_url.as_mut().filter(|it| !it.is_empty()) {
            *url = input::url("pictureUrl", url)?;
            if let Some((_, name)) = self.picture_at(url, "pictureUrl").await? {
                *url = name.path();
            }
        }
        let edit = self.screen(edit).await?;
        edit.must_be_clear()?;
        self.write(SaveCommunity { by, which, edit }).await
    }

    pub async fn close_community(
        &self,
        community: CommunityId,
        reason: Option<&str>,
    ) -> Result<()> {
        let by = self.authority_as(KeyScope::Moderate).or(self.authority_as(KeyScope::Users))?;
        if !self.is_moderator().await? {
            self.leave_community_to_the_app(community).await?;
        }
        self.write(CloseCommunity { by, community, reason: input::note("reason", reason)? }).await
    }

    pub async fn choose(&self, community: CommunityId, choice: Choice) -> Result<()> {
        self.write(Choose((self.signed_in()?.user, community), choice)).await
    }

    pub async fn rule(
        &self,
        community: CommunityId,
        user: impl Future<Output = Result<UserId>>,
        ruling: Ruling,
        reason: Option<&str>,
    ) -> Result<UserId> {
        let (by, user) = (self.authority_as(KeyScope::Users)?, user.await?);
        let reason = self.screen(Reason(input::note("reason", reason)?)).await?;
        reason.must_be_clear()?;
        self.write(Rule { by, seat: (user, community), ruling, reason: reason.0.clone() })
            .await
            .map(|()| user)
    }

    pub async fn pin_in_community(&self, post: PostId, present: bool) -> Result<CommunityId> {
        self.write(PinInCommunity { user: self.signed_in()?.user, post, present }).await
    }
}

/// Anyone can moderate a community of their own, so what they tell others is screened.
struct Reason(String);

impl text::Worded for Reason {
    fn texts(&self) -> text::Texts<'_> {
        vec![(("reason", None), self.0.as_str().into())]
    }
}
