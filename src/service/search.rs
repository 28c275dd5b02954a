//! The index proposes and the text decides, so every back end gives the same results.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use super::{Caller, Feed, FeedOptions, Sources, filtered_page, input, scan_until, stored_page};
use crate::model::{
    Error, Id, ListId, Page, PageRequest, Post, PostId, Reach, Result, Scan, Seen, Sieve, SortKey,
    Span, Timestamp, Topic, User, UserId,
};
use crate::store::Corpus;
use crate::text::{Needle, Terms};

const GLANCE: usize = 100;
const GLANCES_AT_AN_AUTHOR: usize = 5;
/// A word is common if a glance finds this many.
const COMMON: usize = 10;
const SPARE_PROPOSALS: usize = 10;
const BYTES_PER_TURN: usize = 32 << 10;

type Candidates = Vec<(SortKey, Option<Seen<Post>>)>;

fn needle(query: &str) -> Result<Needle> {
    input::sought("query", query)?;
    Needle::new(query).ok_or_else(|| Error::bad_input("`query` is blank"))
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
        stored_page(request, |scan| self.find_posts(needle.clone(), among, scan)).await
    }

    async fn find_posts(
        &self,
        mut needle: Needle,
        among: &Narrowing,
        mut scan: Scan,
    ) -> Result<Vec<(SortKey, Seen<Post>)>> {
        scan.span =
            among.within(Span { up_to: scan.span.up_to.min(self.mark().newest), ..scan.span });
        let list = Sources::List(among.author.map_or(ListId::Public, ListId::Authored));
        let walked = &self.feed(list, FeedOptions::default()).await?.of_any_audience();
        let wanted = &self
            .feed(Sources::List(ListId::Public), among.options.clone())
            .await?
            .of_any_audience();
        // Most people have fewer posts than a common word does.
        let mut patience = if among.author.is_some() { GLANCES_AT_AN_AUTHOR } else { 1_usize };
        let mut found = Vec::new();
        // The index must sort an era's posts with a word, and a common one is found sooner among
        // the next posts. A glance at those also shows which of the needle's terms are rare.
        loop {
            let mut next = self.scan_posts(walked, Scan { limit: GLANCE, ..scan }).await?;
            let rest = next.get(GLANCE - 1).map(|&(last, _)| scan.span.past(last, scan.direction));
            next.retain(|(_, post)| wanted.admits(&post.entry()));
            let texts = next.iter().map(|(_, post)| (post.id, post.content.clone())).collect();
            let matches = self.matching(&mut needle, texts, scan.limit - found.len()).await?;
            next.retain(|(_, post)| matches.contains(&post.id));
            found.extend(next.into_iter().take(scan.limit - found.len()));
            let Some(rest) = rest.filter(|_| found.len() < scan.limit) else { return Ok(found) };
            scan.span = rest;
            patience = patience.saturating_sub(1);
            if matches.len() < COMMON && patience == 0 {
                break;
            }
        }
        let limit = scan.limit - found.len();
        // Some more than are needed, since asking again costs as much.
        let sieve = Sieve { only_author: among.author, ..wanted.slow_sieve(self.viewer()) };
        let rest = Scan { limit: limit + SPARE_PROPOSALS, sieve, ..scan };
        let lessons = &Mutex::new((needle.first_terms(), needle));
        let ask = |scan| async move {
            let (terms, needle) = &mut *lessons.lock().await;
            let keys = self.proposals(Corpus::Posts, terms.clone(), scan).await?;
            let judged = self.confirmed(needle, wanted, &keys, limit).await;
            // The posts that did not match show which terms would have ruled them out.
            *terms = needle.terms();
            judged
        };
        found.extend(scan_until(limit, rest, ask).await?);
        Ok(found)
    }

    /// The keys, with the posts that do match. It may stop once `enough` do.
    async fn confirmed(
        &self,
        needle: &mut Needle,
        wanted: &Feed,
        keys: &[SortKey],
        enough: usize,
    ) -> Result<Candidates> {
        let (mut judged, mut found) = (Candidates::new(), 0);
        for keys in keys.chunks(GLANCE) {
            let ids = ids_of(keys);
            let texts = self.slowly(|store| async move { store.texts(&ids).await }).await?;
            let matches = self.matching(needle, texts, usize::MAX).await?;
            let posts = self.posts(&matches, Reach::Listed).await?.into_iter().flatten();
            let posts = posts.filter(|post| wanted.admits(&post.entry()));
            let mut posts: HashMap<_, _> = posts.map(|post| (post.id.0, post)).collect();
            found += posts.len();
            judged.extend(keys.iter().map(|&key| (key, posts.remove(&key.id))));
            if found >= enough {
                break;
            }
        }
        Ok(judged)
    }

    /// The posts that match. It may stop once `enough` do. Folding a text is slow, so it is done
    /// in the lane, off the async threads, a few posts to a turn.
    async fn matching(
        &self,
        needle: &mut Needle,
        texts: Vec<(PostId, impl AsRef<str> + Send + 'static)>,
        enough: usize,
    ) -> Result<Vec<PostId>> {
        let (mut texts, mut matches) = (texts.into_iter(), Vec::new());
        while texts.len() > 0 && matches.len() < enough {
            let (mut tried, mut turn, mut bytes) = (needle.clone(), Vec::new(), 0);
            while bytes < BYTES_PER_TURN
                && let Some((id, text)) = texts.next()
            {
                bytes += text.as_ref().len();
                turn.push((id, text));
            }
            let judge = move || {
                turn.retain(|(_, text)| tried.try_on(text.as_ref()));
                (tried, turn)
            };
            let judging = |_| async { spawn_blocking(judge).await.map_err(Error::internal) };
            (*needle, turn) = self.slowly(judging).await?;
            matches.extend(turn.iter().map(|&(id, _)| id));
        }
        Ok(matches)
    }

    pub async fn search_users(&self, query: &str, request: PageRequest) -> Result<Page<Arc<User>>> {
        let (needle, sight) = (&needle(query)?, &self.sight().await?);
        filtered_page(request, |scan| async move {
            let keys = self.proposals(Corpus::Users, needle.terms(), scan).await?;
            let ids = ids_of(&keys);
            Ok(decide(keys, self.users(&ids).await?, |user| {
                sight.lists_user(user.id) && needle.is_in(&user.searchable())
            }))
        })
        .await
    }

    pub async fn search_topics(
        &self,
        query: &str,
        request: PageRequest,
    ) -> Result<Page<Arc<Topic>>> {
        let needle = &needle(query)?;
        filtered_page(request, |scan| async move {
            let keys = self.proposals(Corpus::Topics, needle.terms(), scan).await?;
            let ids = ids_of(&keys);
            Ok(decide(keys, self.listed_topics(&ids).await?, |topic| needle.is_in(&topic.title)))
        })
        .await
    }

    async fn proposals(&self, corpus: Corpus, terms: Terms, scan: Scan) -> Result<Vec<SortKey>> {
        self.slowly(|store| async move { store.search(corpus, &terms, scan).await }).await
    }
}

fn ids_of<I: Id>(keys: &[SortKey]) -> Vec<I> {
    keys.iter().map(|key| key.id.into()).collect()
}

fn decide<T>(
    keys: Vec<SortKey>,
    rows: Vec<Option<T>>,
    matches: impl Fn(&T) -> bool,
) -> Vec<(SortKey, Option<T>)> {
    keys.into_iter().zip(rows).map(|(key, row)| (key, row.filter(&matches))).collect()
}
