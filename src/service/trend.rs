//! Trending topics. Counting them reads every recent post, so one count serves many requests.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Caller;
use crate::model::{Error, Mark, PageRequest, Result, Timestamp, Topic, TopicId};
use crate::store::SlowConnection;

/// One account cannot make a trend.
const MIN_AUTHORS: i64 = 2;
/// More than a page, since some may be hidden, then or later.
const KEPT: usize = 10 * PageRequest::MAX_SIZE;
const MAX_AGE: Duration = Duration::from_mins(1);
/// A count that is quicker than this is simply made again after a write.
const CHEAP: Duration = Duration::from_millis(20);
/// Otherwise it is kept for this many times as long as it took.
const THRIFT: u32 = 100;

#[derive(Default)]
pub struct Trends(Arc<Mutex<Option<Count>>>);

struct Count {
    topics: Vec<(TopicId, i64)>,
    mark: Mark,
    made: Instant,
    took: Duration,
}

impl Count {
    fn serves(&self, mark: Mark) -> bool {
        let age = self.made.elapsed();
        let is_recent_enough =
            self.took > CHEAP && age < self.took * THRIFT && mark.history == self.mark.history;
        age < MAX_AGE && (mark == self.mark || is_recent_enough)
    }
}

impl Caller {
    /// Each with its number of authors.
    pub async fn trends(&self, limit: usize) -> Result<Vec<(Arc<Topic>, i64)>> {
        let mut last = self.services.trends.0.clone().lock_owned().await;
        let mark = self.services.log.mark();
        if !last.as_ref().is_some_and(|count| count.serves(mark)) {
            let since = Timestamp::now().minus(self.policy().trend_window);
            let unseen = self.sight_of(None).await?.unlisted_users();
            let min_age = self.policy().safety.trend_account_age;
            let count = move |store: Arc<SlowConnection>| async move {
                let started = Instant::now();
                let counts = store.authors_by_topic(since, MIN_AUTHORS, &unseen, min_age).await?;
                let mut topics = Vec::from_iter(counts);
                topics.sort_unstable_by_key(|&(topic, authors)| Reverse((authors, topic)));
                topics.truncate(KEPT);
                *last = Some(Count { topics, mark, made: Instant::now(), took: started.elapsed() });
                Ok(last)
            };
            // Others are waiting for this count, so it goes on even if this request ends.
            let services = self.services.clone();
            let counting = tokio::spawn(async move { services.lane.run(None, count).await });
            last = counting.await.map_err(Error::internal)??;
        }
        let ranked = last.as_ref().map(|count| count.topics.clone()).unwrap_or_default();
        drop(last);
        let (mut trends, mut ranked) = (Vec::new(), ranked.into_iter());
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
}
