//! Pages and counts of feeds: from the windows as far as they can be trusted, then from SQL.

use futures_util::future::try_join_all;
use parking_lot::Mutex;

use super::merge::{Candidate, by_kind, enough, merge, settle, split_newest};
use super::paging::is_long_skip;
use crate::cache::Window;
use crate::loader::Loaders;
use crate::model::{
    Cursor, Direction, Entry, Error, ListId, Page, PageRequest, Post, PostId, Reach, Result, Scan,
    Seen, SortKey, Span, Timestamp,
};
use crate::service::{Caller, Feed, FeedOptions, Sources, scan_until};

const MAX_COUNT: usize = 999;

pub struct NewCount {
    pub count: usize,
    pub capped: bool,
}

impl NewCount {
    pub(in crate::service) fn scan(above: SortKey) -> Scan {
        Scan { span: Span { above, ..Span::ALL }, ..Scan::newest(MAX_COUNT + 1) }
    }

    /// From how many entries that scan found.
    pub(in crate::service) fn of(found: usize) -> Self {
        Self { count: found.min(MAX_COUNT), capped: found > MAX_COUNT }
    }
}

impl Caller {
    pub async fn page(&self, feed: &Feed, request: PageRequest) -> Result<Page<Seen<Post>>> {
        if self.is_in_the_future(request.span.above) {
            return Err(Error::bad_input(
                "`before` is from a time that the database has gone back from; load the list afresh",
            ));
        }
        let scan = Scan::new(request.span, request.direction, request.size + 1);
        let found = self.scan_posts(feed, scan).await?;
        let behind = self.count(feed, Scan { span: request.behind(), ..Scan::newest(1) }).await?;
        Ok(Page::new(&request, found, behind > 0))
    }

    pub async fn count_new(&self, feed: &Feed, since: Option<Cursor>) -> Result<NewCount> {
        let since = since.map(Cursor::key).filter(|&key| !self.is_in_the_future(key));
        let scan = NewCount::scan(since.unwrap_or(SortKey::MIN));
        Ok(NewCount::of(self.count(feed, scan).await?))
    }

    /// It loads no post, unless the feed goes by their words.
    async fn count(&self, feed: &Feed, scan: Scan) -> Result<usize> {
        match feed.is_sifted() && !scan.span.is_empty() {
            true => Ok(Box::pin(self.scan_sifted(feed, scan)).await?.len()),
            false => Ok(self.scan(feed, scan).await?.len()),
        }
    }

    /// Beyond what a count reaches, it gives the stored counter, and says that it is not exact.
    pub async fn count_posts(&self, list: ListId, stored: i64) -> Result<(i64, bool)> {
        let feed = self.feed(Sources::List(list), FeedOptions::default()).await?;
        let NewCount { count, capped } = self.count_new(&feed, None).await?;
        Ok(if capped { (stored.max(count as i64 + 1), false) } else { (count as i64, true) })
    }

    /// After a restore or a reset of the clock. New posts would sort below it, and be missed.
    /// One from a post that a crash undid is still good: whatever is posted next sorts above it.
    fn is_in_the_future(&self, cursor: SortKey) -> bool {
        cursor.time > self.watermark().newest.time.max(Timestamp::now())
    }

    /// Tops up for any post that vanishes between being listed and being loaded.
    pub async fn scan_posts(
        &self,
        feed: &Feed,
        mut scan: Scan,
    ) -> Result<Vec<(SortKey, Seen<Post>)>> {
        if feed.is_sifted() {
            return Box::pin(self.scan_sifted(feed, scan)).await;
        }
        let (wanted, mut found) = (scan.limit, Vec::with_capacity(scan.limit));
        loop {
            let entries = self.scan(feed, scan).await?;
            let ids: Vec<PostId> = entries.iter().map(|entry| PostId(entry.key.id)).collect();
            let posts = self.posts(&ids, Reach::Listed).await?.into_iter().flatten();
            found.extend(posts.map(|post| (post.key(), post)));
            match entries.last() {
                Some(last) if entries.len() == scan.limit && found.len() < wanted => {
                    scan = Scan {
                        span: scan.span.past(last.key, scan.direction),
                        limit: wanted - found.len(),
                        ..scan
                    };
                }
                _ => return Ok(found),
            }
        }
    }

    pub(in crate::service) async fn scan(&self, feed: &Feed, mut scan: Scan) -> Result<Vec<Entry>> {
        match feed.sources {
            // Edges are never merged, so a list that has run ahead of the watermark has no gaps.
            Sources::List(list) if list.edge_kind().is_some() => scan.span = scan.span.by_id(),
            sources => scan.span.up_to = scan.span.up_to.min(self.newest_in(sources)),
        }
        if scan.span.is_empty() || feed.is_surely_empty() {
            return Ok(Vec::new());
        }
        let (recent, mut candidates) = match feed.sources {
            Sources::List(ListId::Authored(author)) if !feed.admits_author(author) => {
                (None, Vec::new())
            }
            Sources::List(list) => (None, vec![Candidate { list, newest: SortKey::MAX }]),
            Sources::Home(_) | Sources::Group(_) => {
                let recent = self.scan_recent(feed, scan).await?;
                let mut candidates = match recent {
                    Some(_) => Vec::new(),
                    None => self.authors_above(feed, scan.span.above).await?,
                };
                if !feed.topics.is_empty() || !feed.communities.is_empty() {
                    candidates.extend(Box::pin(self.places_above(feed, scan.span.above)).await?);
                }
                (recent, candidates)
            }
        };
        if candidates.is_empty() {
            return Ok(recent.unwrap_or_default());
        }
        let (mut found, unknown) = self.scan_windows(feed, &mut candidates, scan).await?;
        if found.len() < scan.limit && !unknown.is_empty() {
            let rest = Scan { span: unknown, limit: scan.limit - found.len(), ..scan };
            found.extend(Box::pin(self.scan_store(feed, &mut candidates, rest)).await?);
        }
        if let Some(recent) = recent {
            found.extend(recent);
            settle(&mut found, scan);
        }
        Ok(found)
    }

    /// The key beyond which this caller lists nothing.
    pub(in crate::service) fn newest_in(&self, sources: Sources) -> SortKey {
        match sources {
            Sources::List(ListId::Notifications(_)) => self.watermark().newest_notification(),
            _ => self.watermark().newest,
        }
    }

    /// An author whose last post is not above `key` is skipped at a glance.
    pub(super) async fn authors_above(&self, feed: &Feed, key: SortKey) -> Result<Vec<Candidate>> {
        let mut candidates =
            Vec::with_capacity(feed.followed.as_slice().len() + feed.topics.len() + 1);
        let consider = |author, newest| {
            if newest > key && feed.admits_author(author) {
                candidates.push(Candidate { list: ListId::Authored(author), newest });
            }
        };
        self.loaders().last_posts(feed.authors(), consider).await?;
        Ok(candidates)
    }

    /// The same for its topics and communities.
    async fn places_above(&self, feed: &Feed, key: SortKey) -> Result<Vec<Candidate>> {
        let Loaders { topics, communities, .. } = self.loaders();
        let (topics, communities) =
            tokio::try_join!(topics.many(&feed.topics), communities.many(&feed.communities))?;
        let topics =
            topics.iter().flatten().map(|it| (ListId::Topic(it.id), it.counts.last_post_at));
        let communities = communities
            .iter()
            .flatten()
            .map(|it| (ListId::Community(it.id), it.counts.last_post_at));
        let candidates = topics.chain(communities).filter_map(|(list, time)| {
            let newest = SortKey { time: time?, ..SortKey::MAX };
            (newest > key).then_some(Candidate { list, newest })
        });
        Ok(candidates.collect())
    }

    /// Returns the start of the scan, and the part of its span that the windows cannot vouch for.
    async fn scan_windows(
        &self,
        feed: &Feed,
        candidates: &mut [Candidate],
        scan: Scan,
    ) -> Result<(Vec<Entry>, Span)> {
        // Without knowing who posted last, it would have to load every author's window.
        if !matches!(feed.sources, Sources::List(_))
            && candidates.iter().any(|candidate| candidate.newest == SortKey::MAX)
        {
            return Ok((Vec::new(), scan.span));
        }
        let mut count = enough(candidates, scan);
        let (mut windows, mut unloaded) = (Vec::new(), candidates);
        loop {
            let (chosen, rest) = split_newest(unloaded, count);
            for lists in by_kind(chosen) {
                let Some(loaded) = self.windows(feed, &lists).await? else {
                    return Ok((Vec::new(), scan.span));
                };
                windows.extend(loaded.into_iter().flatten());
            }
            let floor = windows.iter().map(Window::floor).max().unwrap_or(SortKey::MIN);
            let horizon = rest.first().map_or(floor, |next| next.newest.max(floor));
            if scan.direction == Direction::Newer && horizon > scan.span.above {
                return Ok((Vec::new(), scan.span));
            }
            let trusted = Span { above: scan.span.above.max(horizon), ..scan.span };
            let found = merge(&windows, Scan { span: trusted, ..scan }, |entry| feed.admits(entry));
            if found.len() == scan.limit || horizon == floor {
                return Ok((found, Span { up_to: scan.span.up_to.min(horizon), ..scan.span }));
            }
            (unloaded, count) = (rest, count * 4);
        }
    }

    /// None if they are not worth loading: a home page needs a post or two from each, and a window
    /// that is evicted before its next use has cost a hundred.
    async fn windows(&self, feed: &Feed, lists: &[ListId]) -> Result<Option<Vec<Option<Window>>>> {
        let Some(&kind) = lists.first() else { return Ok(Some(Vec::new())) };
        let loader = self.loaders().windows(kind);
        match loader.all_cached(lists) {
            None if !matches!(feed.sources, Sources::List(_)) && loader.would_thrash(lists) => {
                Ok(None)
            }
            None => loader.many(lists).await.map(Some),
            cached => Ok(cached),
        }
    }

    /// Asks the newest lists first, and all of them only for what lies below the others' tops.
    async fn scan_store(
        &self,
        feed: &Feed,
        candidates: &mut [Candidate],
        scan: Scan,
    ) -> Result<Vec<Entry>> {
        let (chosen, rest) = split_newest(candidates, enough(candidates, scan));
        let horizon = rest.first().map_or(SortKey::MIN, |next| next.newest).max(scan.span.above);
        let top = Scan { span: Span { above: horizon, ..scan.span }, ..scan };
        let mut found = self.scan_candidates(feed, chosen, top).await?;
        let span = Span { up_to: horizon.min(scan.span.up_to), ..scan.span };
        if found.len() < scan.limit && !span.is_empty() {
            let bottom = Scan { span, limit: scan.limit - found.len(), ..scan };
            found.extend(self.scan_candidates(feed, candidates, bottom).await?);
        }
        Ok(found)
    }

    async fn scan_candidates(
        &self,
        feed: &Feed,
        candidates: &[Candidate],
        scan: Scan,
    ) -> Result<Vec<Entry>> {
        let kinds = by_kind(candidates);
        let scans = kinds
            .iter()
            .filter(|it| !it.is_empty())
            .map(|lists| self.scan_lists(feed, lists, scan));
        let mut found = try_join_all(Vec::from_iter(scans)).await?.concat();
        settle(&mut found, scan);
        Ok(found)
    }

    async fn scan_lists(&self, feed: &Feed, lists: &[ListId], scan: Scan) -> Result<Vec<Entry>> {
        let (wanted, last_author) = (scan.limit, &Mutex::new(None));
        let kept = scan_until(wanted, Scan { sieve: feed.sieve(), ..scan }, |scan| async move {
            let rows = if is_long_skip(scan, wanted) {
                let scan = Scan { sieve: feed.slow_sieve(*last_author.lock()), ..scan };
                let lists = lists.to_vec();
                self.slowly(|store| async move { store.scan_merged(&lists, scan).await }).await?
            } else {
                self.loaders().uncached.scan(lists, scan).await?
            };
            *last_author.lock() = rows.last().map(|entry| entry.author());
            let mut previous = None;
            let mut is_new = |entry: &Entry| previous.replace(entry.key) != Some(entry.key);
            Ok(rows
                .into_iter()
                .map(|it| (it.key, (is_new(&it) && feed.admits(&it)).then_some(it)))
                .collect())
        });
        Ok(kept.await?.into_iter().map(|(_, entry)| entry).collect())
    }
}
