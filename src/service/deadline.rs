//! What is done when its time comes. Every node tries, and the writer lets one succeed.

use std::time::Duration;

use super::Services;
use crate::model::{Change, Result, Timestamp};

/// The database's clock decides, and may be a little behind this one.
const SHORTEST_WAIT: Duration = Duration::from_millis(20);
/// A timer does not follow the clock when that is set, or when the machine sleeps.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const AFTER_FAILURE: Duration = Duration::from_millis(500);

impl Services {
    pub async fn keep_deadlines(&self) {
        tokio::join!(
            self.keep_up_with("end suspensions", Self::end_suspensions),
            self.keep_up_with("run errands", Self::run_errands),
            self.keep_up_with("end mutes", Self::end_mutes),
            self.keep_up_with("send scheduled posts", Self::send_scheduled),
        );
    }

    /// `step` does some of what is due, and returns the time of the first thing that it found.
    async fn keep_up_with<'a, F>(&'a self, work: &str, step: impl Fn(&'a Self) -> F)
    where
        F: Future<Output = Result<Option<Timestamp>>>,
    {
        let mut news = self.log.watch();
        loop {
            let next = Box::pin(step(self)).await.unwrap_or_else(|error| {
                tracing::debug!(error = error.detail(), "cannot {work}");
                Some(Timestamp::now().plus(AFTER_FAILURE))
            });
            let wait = next.map_or(Duration::MAX, |at| {
                at.since(Timestamp::now()).clamp(SHORTEST_WAIT, LONGEST_WAIT)
            });
            let is_sooner = |change: &Change| matches!(*change, Change::Timed(at) if next.is_none_or(|next| at < next));
            news.wait_for(wait, is_sooner).await;
        }
    }
}
