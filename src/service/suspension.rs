//! Who is suspended, and the ending of suspensions that have run out.

use std::sync::Arc;
use std::time::Duration;

use super::{Caller, Services, filtered_page};
use crate::model::{Change, Page, PageRequest, Result, SortKey, Timestamp, User, UserId};
use crate::writer::suspension::EndSuspensions;

/// The database's clock decides, and may be a little behind this one.
const SHORTEST_WAIT: Duration = Duration::from_millis(50);
const AFTER_FAILURE: Duration = Duration::from_secs(1);

impl Services {
    pub async fn keep_ending_suspensions(&self) {
        let mut news = self.log.watch();
        loop {
            let wait = self.end_suspensions().await.unwrap_or_else(|error| {
                tracing::debug!(error = error.detail(), "cannot end suspensions");
                AFTER_FAILURE
            });
            news.wait_for(wait.max(SHORTEST_WAIT), |it| *it == Change::SuspensionTimed).await;
        }
    }

    /// Returns how long it is until the next is due.
    async fn end_suspensions(&self) -> Result<Duration> {
        let next = self.database.reads.suspension_ends(1).await?.pop();
        let wait = next.map_or(Duration::MAX, |(_, end)| end.since(Timestamp::now()));
        if wait.is_zero() {
            self.writer.run(EndSuspensions).await?;
        }
        Ok(wait)
    }
}

impl Caller {
    /// The newest account first.
    pub async fn suspended_users(&self, request: PageRequest) -> Result<Page<Arc<User>>> {
        self.moderator().await?;
        let barred = &self.sight().await?.barred;
        filtered_page(request, |scan| async move {
            let (span, key) = (scan.span.by_id(), |user: &UserId| SortKey::by_id(user.0));
            let within = barred
                .as_slice()
                .iter()
                .rev()
                .filter(|it| span.above < key(it) && key(it) <= span.up_to);
            let ids = Vec::from_iter(within.take(scan.limit).copied());
            Ok(ids.iter().map(key).zip(self.users(&ids).await?).collect())
        })
        .await
    }
}
