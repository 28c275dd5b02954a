//! Searching posts, users and topics.

use crate::model::{
    Error, Id, ListId, Page, PageRequest, Post, Reach, Result, Scan, Seen, Shared, Sieve, SortKey,
    Span, Timestamp, Topic, User, UserId,
};
use crate::service::{Caller, FeedOptions, Sources, input, stored_page};
use crate::store::Corpus;
use crate::text::{MENTION_MARKS, Needle, TOPIC_MARKS};

const GLANCE: usize = 100;
/// A word is common if a glance finds this many.
const COMMON: usize = 10;

pub(in crate::service) fn needle(query: &str) -> Result<Needle> {
    input::sought("query", query)?;
    Needle::new(query).ok_or_else(|| Error::bad_input("`query` is blank"))
}

/// Names and titles are stored without the marks that people type round them.
fn unmarked(query: &str, marks: [char; 2]) -> &str {
    Some(query.trim().trim_matches(marks)).filter(|it| !it.trim().is_empty()).unwrap_or(query)
}

/// Which posts a search is among.
pub struct Narrowing {
    pub author: Option<UserId>,
    pub from: Option<Timestamp>,
    /// The first time that is left out.
    pub until: Option<Timestamp>,
    pub options: FeedOptions,
}

impl Narrowing {
    fn within(&self, Span { above, up_to }: Span) -> Span {
        let below = |time: Timestamp| SortKey::new(time.0.saturating_sub(1), i64::MAX);
        Span {
            above: above.max(self.from.map_or(SortKey::MIN, below)),
            up_to: up_to.min(self.until.map_or(SortKey::MAX, below)),
        }
    }
}

impl Caller {
    pub async fn search_posts(
        &self,
        query: &str,
        among: &Narrowing,
        request: PageRequest,
    ) -> Result<Page<Seen<Post>>> {
        let needle = &needle(query)?;
        if among.from.zip(among.until).is_some_and(|(from, until)| from > until) {
            return Err(Error::bad_input("`from` is later than `until`"));
        }
        stored_page(request, |scan| self.find_posts(needle, among, scan)).await
    }

    async fn find_posts(
        &self,
        needle: &Needle,
        among: &Narrowing,
        mut scan: Scan,
    ) -> Result<Vec<(SortKey, Seen<Post>)>> {
        scan.span =
            among.within(Span { up_to: scan.span.up_to.min(self.watermark().newest), ..scan.span });
        let list = Sources::List(among.author.map_or(ListId::Public, ListId::Authored));
        let walked = &self.feed(list, FeedOptions::default()).await?.of_any_audience();
        let wanted = &self
            .feed(Sources::List(ListId::Public), among.options.clone())
            .await?
            .of_any_audience();
        let mut found = Vec::new();
        // A common word is found sooner among the next posts, which are likely to be cached.
        loop {
            let mut next = self.scan_posts(walked, Scan { limit: GLANCE, ..scan }).await?;
            let rest = next.get(GLANCE - 1).map(|&(last, _)| scan.span.past(last, scan.direction));
            next.retain(|(_, post)| wanted.admits(&post.entry()));
            let texts = next.iter().map(|(key, post)| (*key, post.whole_text())).collect();
            let matches = self.matching(needle, texts).await?;
            next.retain(|(key, _)| matches.contains(key));
            found.extend(next.into_iter().take(scan.limit - found.len()));
            let Some(rest) = rest.filter(|_| found.len() < scan.limit) else { return Ok(found) };
            scan.span = rest;
            if matches.len() < COMMON {
                break;
            }
        }
        let sieve = Sieve { only_author: among.author, ..wanted.slow_sieve(self.viewer()) };
        let rest = Scan { limit: scan.limit - found.len(), sieve, ..scan };
        let load = |ids: Vec<i64>| async move {
            let posts = self.posts(&typed(ids), Reach::Listed).await?.into_iter();
            Ok(posts.map(|post| post.filter(|it| wanted.admits(&it.entry()))).collect())
        };
        found.extend(self.find(Corpus::Posts, needle, rest, load).await?);
        Ok(found)
    }

    pub async fn search_users(
        &self,
        query: &str,
        request: PageRequest,
    ) -> Result<Page<Shared<User>>> {
        let needle = &needle(unmarked(query, MENTION_MARKS))?;
        stored_page(request, |scan| self.find_users(Corpus::Users, needle, scan)).await
    }

    pub(super) async fn find_users(
        &self,
        corpus: Corpus,
        needle: &Needle,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Shared<User>)>> {
        let sight = &self.sight().await?;
        let load = |ids: Vec<i64>| async move {
            let users = self.users(&typed(ids)).await?.into_iter();
            Ok(users.map(|user| user.filter(|it| it.exists() && sight.lists_user(it.id))).collect())
        };
        self.find(corpus, needle, scan, load).await
    }

    pub async fn search_topics(
        &self,
        query: &str,
        request: PageRequest,
    ) -> Result<Page<Shared<Topic>>> {
        let needle = &needle(unmarked(query, TOPIC_MARKS))?;
        let load = |ids: Vec<i64>| async move { self.listed_topics(&typed(ids)).await };
        stored_page(request, |scan| self.find(Corpus::Topics, needle, scan, load)).await
    }
}

fn typed<I: Id>(ids: Vec<i64>) -> Vec<I> {
    ids.into_iter().map(I::from).collect()
}
