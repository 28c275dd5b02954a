//! Who follows, blocks and mutes whom.

use std::sync::Arc;

use super::{Caller, Feed, stored_page};
use crate::model::{EdgeKind, ListId, Page, PageRequest, Relation, Result, User, UserId, UserSet};
use crate::writer::follower::SetFollower;
use crate::writer::relation::Relate;

impl Caller {
    pub async fn related(&self, relation: Relation, user: UserId) -> Result<UserSet> {
        Ok(self.loaders().relations.one((relation, user)).await?.unwrap_or_default())
    }

    /// False for an anonymous caller.
    pub async fn viewer_relates(&self, relation: Relation, target: UserId) -> Result<bool> {
        let Some(viewer) = self.viewer() else { return Ok(false) };
        Ok(self.related(relation, viewer).await?.contains(target))
    }

    pub async fn follows_viewer(&self, user: UserId) -> Result<bool> {
        let Some(viewer) = self.viewer() else { return Ok(false) };
        Ok(self.related(Relation::Follow, user).await?.contains(viewer))
    }

    pub async fn targets(
        &self,
        relation: Relation,
        user: UserId,
        request: PageRequest,
    ) -> Result<Page<Arc<User>>> {
        if relation != Relation::Follow {
            self.must_be(user)?;
        }
        self.user_page(&Feed::whole(ListId::EdgesFrom(EdgeKind::Tie(relation), user)), request)
            .await
    }

    pub async fn followers(&self, user: UserId, request: PageRequest) -> Result<Page<Arc<User>>> {
        let list = ListId::EdgesTo(EdgeKind::Tie(Relation::Follow), user.0);
        self.user_page(&Feed::whole(list), request).await
    }

    pub async fn follow_requests(
        &self,
        user: UserId,
        request: PageRequest,
    ) -> Result<Page<Arc<User>>> {
        self.must_be(user)?;
        let askers = self.seen_edges(EdgeKind::Tie(Relation::Request), user.0).await?;
        self.user_page(&askers, request).await
    }

    /// The users at the far ends of some edges.
    pub(super) async fn user_page(
        &self,
        edges: &Feed,
        request: PageRequest,
    ) -> Result<Page<Arc<User>>> {
        let page = stored_page(request, |scan| async move {
            Ok(self.scan(edges, scan).await?.iter().map(|it| (it.key, it.far_end())).collect())
        });
        let page: Page<UserId> = page.await?;
        let users = self.users(&page.values()).await?;
        Ok(page.replace(users))
    }

    pub async fn relate(&self, relation: Relation, target: UserId, present: bool) -> Result<()> {
        let user = self.signed_in()?.user;
        self.write(Relate { relation, user, target, present }).await
    }

    pub async fn set_follower(&self, follower: UserId, present: bool) -> Result<()> {
        self.write(SetFollower { user: self.signed_in()?.user, follower, present }).await
    }
}
