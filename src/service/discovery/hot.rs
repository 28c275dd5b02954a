//! Hot posts.

use std::collections::HashMap;
use std::sync::Arc;

use super::ranking::{RANKED, Ranking, decode, encode};
use crate::cache::Memo;
use crate::model::{
    Cursor, ListId, Page, PageRequest, Post, PostId, Result, Seen, SortKey, Timestamp, TopicId,
};
use crate::service::slow::shared_answer::SharedAnswer;
use crate::service::{Caller, FeedOptions, Sources};
use crate::store::{SlowConnection, Store};

/// One account cannot make a post hot.
pub(super) const MIN_PEOPLE: i64 = 2;
const POSTS_PER_COUNT: usize = 256;
const RANKING_BYTES: u64 = (RANKED * size_of::<PostId>()) as u64;
const TOPICS_KEPT: u64 = 1024;

pub struct HotPosts {
    all: SharedAnswer<Ranking>,
    by_topic: Memo<TopicId, SharedAnswer<Ranking>>,
}

impl Default for HotPosts {
    fn default() -> Self {
        Self { all: SharedAnswer::default(), by_topic: Memo::new(TOPICS_KEPT * RANKING_BYTES) }
    }
}

impl Caller {
    pub async fn hot_posts(
        &self,
        topic: Option<TopicId>,
        options: FeedOptions,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Page<Seen<Post>>> {
        let (after, ranking) = Cursor::split_note(after, decode)?;
        let request = PageRequest::forward(first, after)?;
        let ranking = &match ranking {
            Some(ranking) => ranking,
            None => self.ranking(topic).await?,
        };
        // Since it was ranked, a post may have been narrowed or edited, or its author gone private.
        let (sight, wanted) =
            (self.sight().await?, self.feed(Sources::List(ListId::Public), options).await?);
        let belongs = |post: &Seen<Post>| {
            sight.is_open_to_all(post) && topic.is_none_or(|it| post.topics().contains(&it))
        };
        let mut page = self.ranked_page(ranking, &wanted, belongs, request).await?;
        page.notes = vec![encode(ranking).into(); page.items.len()];
        Ok(page)
    }

    pub(super) async fn ranking(&self, topic: Option<TopicId>) -> Result<Ranking> {
        let (now, policy) = (Timestamp::now(), self.policy());
        let made_by =
            policy.safety.trend_account_age.map_or(Timestamp(i64::MAX), |age| now.minus(age));
        let since = now.minus(policy.hot_window);
        let work = move |store: Arc<SlowConnection>| async move {
            rank(&store, topic, since, made_by).await
        };
        let HotPosts { all, by_topic } = &self.services.hot_posts;
        let Some(topic) = topic else { return self.site_answer(all, work).await };
        self.topic_must_exist(topic).await?;
        self.paid_answer(&by_topic.get_or_default(&topic, RANKING_BYTES), work).await
    }
}

/// Responses are counted on a post's row, and are never fewer than the people who made them. So
/// people are counted only for the posts whose responses could earn them a place.
async fn rank(
    store: &Store,
    topic: Option<TopicId>,
    since: Timestamp,
    made_by: Timestamp,
) -> Result<Ranking> {
    let now = Timestamp::now();
    let score = |key: SortKey, people: i64| {
        people as f64 / (now.since(key.time).as_secs_f64() / 3600.0 + 2.0).powf(1.5)
    };
    let sort = |posts: &mut Vec<(f64, SortKey)>| {
        posts.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)))
    };
    let answered = store.answered_posts(topic, since, MIN_PEOPLE).await?;
    let mut hopefuls =
        Vec::from_iter(answered.into_iter().map(|(key, responses)| (score(key, responses), key)));
    sort(&mut hopefuls);
    let mut best: Vec<(f64, SortKey)> = Vec::new();
    for hopefuls in hopefuls.chunks(POSTS_PER_COUNT) {
        if best.get(RANKED - 1).is_some_and(|last| last.0 > hopefuls[0].0) {
            break;
        }
        let ids = Vec::from_iter(hopefuls.iter().map(|(_, key)| PostId(key.id)));
        let people = HashMap::<_, _>::from_iter(store.people_who_answered(&ids, made_by).await?);
        best.extend(hopefuls.iter().filter_map(|&(_, key)| {
            let &people = people.get(&PostId(key.id)).filter(|&&it| it >= MIN_PEOPLE)?;
            Some((score(key, people), key))
        }));
        sort(&mut best);
        best.truncate(RANKED);
    }
    Ok(best.iter().map(|(_, key)| PostId(key.id)).collect())
}
