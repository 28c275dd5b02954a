//! Trending topics. Counting them reads every recent post, so one count serves many requests.

use std::cmp::Reverse;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::Caller;
use super::kept::Kept;
use crate::model::{Error, PageRequest, Result, Timestamp, Topic, TopicId};
use crate::store::SlowConnection;

/// One account cannot make a trend.
const MIN_AUTHORS: i64 = 2;
/// More than a page, since some may be hidden, then or later.
const KEPT: usize = 10 * PageRequest::MAX_SIZE;

#[derive(Default)]
pub struct Trends {
    last: Kept<Arc<[(TopicId, i64)]>>,
    /// Held through a count, so that its readers wait here rather than in the lane.
    counting: Arc<Mutex<()>>,
}

impl Caller {
    /// Each with its number of authors.
    pub async fn trends(&self, limit: usize) -> Result<Vec<(Arc<Topic>, i64)>> {
        let ranked = self.ranked_topics().await?;
        let (mut trends, mut ranked) = (Vec::new(), ranked.iter().copied());
        while trends.len() < limit && ranked.len() > 0 {
            let (ids, authors): (Vec<_>, Vec<i64>) =
                ranked.by_ref().take(limit - trends.len()).unzip();
            let topics = self.loaders().topics.many(&ids).await?.into_iter().zip(authors);
            trends.extend(topics.filter_map(|(topic, authors)| {
                Some((topic.filter(|it| it.hidden_at.is_none())?, authors))
            }));
        }
        Ok(trends)
    }

    async fn ranked_topics(&self) -> Result<Arc<[(TopicId, i64)]>> {
        let Trends { last, counting } = &self.services.trends;
        let (counting, mark) = (counting.clone().lock_owned().await, self.services.log.mark());
        if let Some(topics) = last.at(mark) {
            return Ok(topics);
        }
        let since = Timestamp::now().minus(self.policy().trend_window);
        let unseen = self.sight_of(None).await?.unlisted_users();
        let (min_age, last) = (self.policy().safety.trend_account_age, last.clone());
        let count = move |store: Arc<SlowConnection>| {
            last.renew(mark, async move {
                let mut topics = Vec::from_iter(
                    store.authors_by_topic(since, MIN_AUTHORS, &unseen, min_age).await?,
                );
                topics.sort_unstable_by_key(|&(topic, authors)| Reverse((authors, topic)));
                Ok(topics.into_iter().take(KEPT).collect())
            })
        };
        // Others are waiting for this count, so it goes on even if this request ends.
        let services = self.services.clone();
        let counted =
            tokio::spawn(async move { (services.lane.run(None, count).await, counting).0 });
        counted.await.map_err(Error::internal)?
    }
}
