//! Loads what decides what the caller sees.

use std::sync::Arc;

use super::Caller;
use crate::model::{Relation, Result, Sight, UserId, UserSet};

impl Caller {
    /// It is kept until the caller's mark moves, or they sign in or out.
    pub(super) async fn sight(&self) -> Result<Arc<Sight>> {
        let viewer = self.viewer();
        let kept = self.sight.lock().clone();
        match kept.filter(|sight| sight.viewer == viewer) {
            Some(sight) => Ok(sight),
            None => {
                let sight = Arc::new(Box::pin(self.sight_of(viewer)).await?);
                Ok(self.sight.lock().insert(sight).clone())
            }
        }
    }

    /// With no viewer, it is for what must be the same for everyone.
    pub(super) async fn sight_of(&self, viewer: Option<UserId>) -> Result<Sight> {
        let related = |relation| self.related_if(relation, viewer);
        let mutuals = async {
            let Some(viewer) = viewer else { return Ok(None) };
            self.loaders().mutuals.one(viewer).await
        };
        let (barred, blocked, muted, followed, mutuals) = tokio::try_join!(
            self.loaders().barred.one(()),
            related(Relation::Block),
            related(Relation::Mute),
            related(Relation::Follow),
            mutuals,
        )?;
        let (barred, mutuals) = (barred.unwrap_or_default(), mutuals.unwrap_or_default());
        Ok(Sight { viewer, barred, blocked, muted, followed, mutuals })
    }

    pub(super) async fn related_if(
        &self,
        relation: Relation,
        user: Option<UserId>,
    ) -> Result<UserSet> {
        let Some(user) = user else { return Ok(UserSet::default()) };
        self.related(relation, user).await
    }
}
