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
        let (barred, blocked, muted) = tokio::try_join!(
            self.loaders().barred.one(()),
            related(Relation::Block),
            related(Relation::Mute),
        )?;
        Ok(Sight { viewer, barred: barred.unwrap_or_default(), blocked, muted })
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
