//! Trending topics. Counting them reads every recent post, so one count serves many requests.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::model::{PageRequest, Result, Shared, Timestamp, Topic, TopicId};
use crate::service::Caller;
use crate::service::slow::shared_answer::SharedAnswer;

/// One account cannot make a trend.
const MIN_AUTHORS: i64 = 2;
/// More than a page, since some may be hidden, then or later.
const KEPT: usize = 10 * PageRequest::MAX_SIZE;

#[derive(Default)]
pub struct Trends(SharedAnswer<Arc<[(TopicId, i64)]>>);

impl Caller {
    /// The trending topics, with their numbers of authors.
    pub async fn trends(&self, limit: usize) -> Result<Vec<(Shared<Topic>, i64)>> {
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
        let since = Timestamp::now().minus(self.policy().trend_window);
        let min_age = self.policy().safety.trend_account_age;
        self.site_answer(&self.services.trends.0, move |store| async move {
            let mut topics = store.authors_by_topic(since, MIN_AUTHORS, min_age).await?;
            topics.sort_unstable_by_key(|&(topic, authors)| Reverse((authors, topic)));
            Ok(topics.into_iter().take(KEPT).collect())
        })
        .await
    }
}
