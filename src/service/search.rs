//! The index proposes and the text decides, so every back end gives the same results.

use std::sync::Arc;

use tokio::task::spawn_blocking;

use super::{Caller, FeedOptions, Sources, filtered_page, scan_kept, stored_page};
use crate::model::{
    Error, Id, ListId, Page, PageRequest, Post, Reach, Result, Scan, Seen, SortKey, Topic, User,
};
use crate::store::Corpus;
use crate::text::Needle;

const MAX_QUERY_CHARS: usize = 200;
const GLANCE: usize = 100;
const BYTES_PER_TURN: usize = 32 << 10;

type Candidates = Vec<(SortKey, Option<Seen<Post>>)>;

fn needle(query: &str) -> Result<Needle> {
    let length = query.chars().count();
    if length > MAX_QUERY_CHARS {
        return Err(Error::bad_input(format!(
            "`query` is {length} characters long; the limit is {MAX_QUERY_CHARS}"
        )));
    }
    Needle::new(query).ok_or_else(|| Error::bad_input("`query` is blank"))
}

impl Caller {
    pub async fn search_posts(
        &self,
        query: &str,
        request: PageRequest,
    ) -> Result<Page<Seen<Post>>> {
        let needle = &needle(query)?;
        stored_page(request, |scan| self.find_posts(needle, scan)).await
    }

    async fn find_posts(
        &self,
        needle: &Needle,
        mut scan: Scan,
    ) -> Result<Vec<(SortKey, Seen<Post>)>> {
        scan.span.up_to = scan.span.up_to.min(self.mark().newest);
        let everyone = self.feed(Sources::List(ListId::Public), FeedOptions::default()).await?;
        let everyone = &everyone.of_any_audience();
        let mut found = Vec::new();
        // The index must sort all of a word's posts, which is slow for a common one. That is found
        // sooner among the next posts, so look there for as long as each glance finds something.
        loop {
            let next = self.scan_posts(everyone, Scan { limit: GLANCE, ..scan }).await?;
            let rest = next.get(GLANCE - 1).map(|&(last, _)| scan.span.past(last, scan.direction));
            let before = found.len();
            let next = next.into_iter().map(|(key, post)| (key, Some(post))).collect();
            let matches = self.matching(needle, next, scan.limit - before).await?.into_iter();
            found.extend(
                matches.filter_map(|(key, post)| Some((key, post?))).take(scan.limit - before),
            );
            let Some(rest) = rest.filter(|_| found.len() < scan.limit) else { return Ok(found) };
            scan.span = rest;
            if found.len() == before {
                break;
            }
        }
        let limit = scan.limit - found.len();
        let rest = scan_kept(Scan { limit, ..scan }, |scan| async move {
            let (keys, ids) = self.proposals(Corpus::Posts, needle, scan).await?;
            let posts = self.posts(&ids, Reach::Listed).await?;
            self.matching(needle, keys.into_iter().zip(posts).collect(), limit).await
        });
        found.extend(rest.await?);
        Ok(found)
    }

    /// Takes away the posts that do not match, and may stop once `enough` do. Folding a text is
    /// slow, so it is done in the lane, off the async threads, a few posts to a turn.
    async fn matching(
        &self,
        needle: &Needle,
        posts: Candidates,
        enough: usize,
    ) -> Result<Candidates> {
        let (mut posts, mut judged, mut matches) = (posts.into_iter(), Candidates::new(), 0);
        while posts.len() > 0 && matches < enough {
            let (needle, mut turn, mut bytes) = (needle.clone(), Candidates::new(), 0);
            while bytes < BYTES_PER_TURN
                && let Some((key, post)) = posts.next()
            {
                bytes += post.as_ref().map_or(0, |post| post.content.len());
                turn.push((key, post));
            }
            let judge = move || {
                turn.iter_mut()
                    .for_each(|(_, post)| _ = post.take_if(|it| !needle.is_in(&it.content)));
                turn
            };
            let turn = self
                .slowly(|_| async { spawn_blocking(judge).await.map_err(Error::internal) })
                .await?;
            matches += turn.iter().filter(|(_, post)| post.is_some()).count();
            judged.extend(turn);
        }
        Ok(judged)
    }

    pub async fn search_users(&self, query: &str, request: PageRequest) -> Result<Page<Arc<User>>> {
        let (needle, sight) = (&needle(query)?, &self.sight().await?);
        filtered_page(request, |scan| async move {
            let (keys, ids) = self.proposals(Corpus::Users, needle, scan).await?;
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
            let (keys, ids) = self.proposals(Corpus::Topics, needle, scan).await?;
            Ok(decide(keys, self.listed_topics(&ids).await?, |topic| needle.is_in(&topic.title)))
        })
        .await
    }

    async fn proposals<I: Id>(
        &self,
        corpus: Corpus,
        needle: &Needle,
        scan: Scan,
    ) -> Result<(Vec<SortKey>, Vec<I>)> {
        let terms = needle.terms();
        let keys =
            self.slowly(|it| async move { it.reads.search(corpus, &terms, scan).await }).await?;
        let ids = keys.iter().map(|key| key.id.into()).collect();
        Ok((keys, ids))
    }
}

fn decide<T>(
    keys: Vec<SortKey>,
    rows: Vec<Option<T>>,
    matches: impl Fn(&T) -> bool,
) -> Vec<(SortKey, Option<T>)> {
    keys.into_iter().zip(rows).map(|(key, row)| (key, row.filter(&matches))).collect()
}
