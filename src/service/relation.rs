//! Who follows, blocks and mutes whom.

use std::sync::Arc;

use super::{Caller, stored_page};
use crate::model::{Page, PageRequest, Relation, Result, User, UserId, UserSet};
use crate::store::Tie;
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
        let page =
            stored_page(request, |scan| self.store().targets_of(relation, user, scan)).await?;
        self.user_page(page).await
    }

    pub async fn followers(&self, user: UserId, request: PageRequest) -> Result<Page<Arc<User>>> {
        self.user_page(
            stored_page(request, |scan| self.store().sources_of(Relation::Follow, user, scan))
                .await?,
        )
        .await
    }

    pub(super) async fn user_page(&self, page: Page<UserId>) -> Result<Page<Arc<User>>> {
        let users = self.users(&page.values()).await?;
        Ok(page.replace(users))
    }

    pub async fn relate(&self, relation: Relation, target: UserId, present: bool) -> Result<()> {
        let user = self.signed_in()?.user;
        self.write(Relate { tie: Tie { relation, user, target }, present }).await
    }
}
