//! Pages and counts of feeds: from the windows as far as they can be trusted, then from SQL.

use std::sync::Arc;

use super::merge::{Candidate, merge, split_newest};
use super::{Caller, Feed, Sources, scan_kept};
use crate::cache::Window;
use crate::model::{
    Cursor, Direction, Entry, ListId, Page, PageRequest, Post, PostId, Result, SortKey, Span,
};
use crate::store::Scan;

const MAX_COUNT: usize = 999;

pub struct NewCount {
    pub count: usize,
    pub capped: bool,
}

impl Caller {
    pub async fn page(&self, feed: &Feed, request: PageRequest) -> Result<Page<Arc<Post>>> {
        let scan =
            Scan { span: request.span, direction: request.direction, limit: request.size + 1 };
        let found = self.scan_posts(feed, scan).await?;
        let behind = self.scan(feed, Scan { span: request.behind(), ..Scan::newest(1) }).await?;
        Ok(Page::new(&request, found, !behind.is_empty()))
    }

    pub async fn count_new(&self, feed: &Feed, since: Option<Cursor>) -> Result<NewCount> {
        let span = Span { above: since.map_or(SortKey::MIN, Cursor::key), ..Span::ALL };
        let found = self.scan(feed, Scan { span, ..Scan::newest(MAX_COUNT + 1) }).await?.len();
        Ok(NewCount { count: found.min(MAX_COUNT), capped: found > MAX_COUNT })
    }

    /// Tops up for any post that vanishes between being listed and being loaded.
    pub async fn scan_posts(
        &self,
        feed: &Feed,
        mut scan: Scan,
    ) -> Result<Vec<(SortKey, Arc<Post>)>> {
        let (wanted, mut found) = (scan.limit, Vec::with_capacity(scan.limit));
        loop {
            let entries = self.scan(feed, scan).await?;
            let ids: Vec<PostId> = entries.iter().map(|entry| PostId(entry.key.id)).collect();
            let posts = self.posts(&ids).await?.into_iter().flatten();
            found.extend(posts.filter(|post| post.is_live()).map(|post| (post.key(), post)));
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

    pub(super) async fn scan(&self, feed: &Feed, mut scan: Scan) -> Result<Vec<Entry>> {
        scan.span.up_to = scan.span.up_to.min(self.newest_in(feed.sources));
        if scan.span.is_empty() {
            return Ok(Vec::new());
        }
        let mut candidates = self.candidates(feed, scan.span).await?;
        let (mut found, unknown) = self.scan_windows(feed, &mut candidates, scan).await?;
        if found.len() < scan.limit && !unknown.is_empty() {
            let lists: Vec<ListId> = candidates.iter().map(|candidate| candidate.list).collect();
            let rest = Scan { span: unknown, limit: scan.limit - found.len(), ..scan };
            found.extend(Box::pin(self.scan_store(feed, &lists, rest)).await?);
        }
        Ok(found)
    }

    /// The key beyond which this caller lists nothing.
    pub(super) fn newest_in(&self, sources: Sources) -> SortKey {
        match sources {
            Sources::List(ListId::Notifications(_)) => self.mark().newest_notification(),
            _ => self.mark().newest,
        }
    }

    /// An author whose last post is not in or above the span is skipped at a glance.
    async fn candidates(&self, feed: &Feed, span: Span) -> Result<Vec<Candidate>> {
        match feed.sources {
            Sources::List(ListId::Authored(author)) if !feed.admits_author(author) => {
                Ok(Vec::new())
            }
            Sources::List(list) => Ok(vec![Candidate { list, newest: SortKey::MAX }]),
            Sources::Home(_) => {
                let authors =
                    feed.authors().filter(|&author| feed.admits_author(author)).collect::<Vec<_>>();
                let authors = self.loaders().users.many(&authors).await?;
                let candidate = |author: &Arc<crate::model::User>| {
                    let newest = author.counts.last_post.filter(|&last| last > span.above)?;
                    Some(Candidate { list: ListId::Authored(author.id), newest })
                };
                Ok(authors.iter().flatten().filter_map(candidate).collect())
            }
        }
    }

    /// Returns the start of the scan, and the part of its span that the windows cannot vouch for.
    async fn scan_windows(
        &self,
        feed: &Feed,
        candidates: &mut [Candidate],
        scan: Scan,
    ) -> Result<(Vec<Entry>, Span)> {
        // Going older, each author whose last post is inside the span is good for one entry, so
        // `limit` of them usually do. The others' windows are not even loaded.
        let mut count = match scan.direction {
            Direction::Older => {
                scan.limit + candidates.iter().filter(|list| list.newest > scan.span.up_to).count()
            }
            Direction::Newer => candidates.len(),
        };
        let (mut windows, mut unloaded) = (Vec::new(), candidates);
        loop {
            let (chosen, rest) = split_newest(unloaded, count);
            windows.extend(self.windows(chosen).await?);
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

    async fn windows(
        &self,
        candidates: &[Candidate],
    ) -> Result<impl Iterator<Item = Window> + use<>> {
        let lists: Vec<ListId> = candidates.iter().map(|candidate| candidate.list).collect();
        let windows = match lists.first() {
            Some(&kind) => self.loaders().windows(kind).many(&lists).await?,
            None => Vec::new(),
        };
        Ok(windows.into_iter().flatten())
    }

    async fn scan_store(&self, feed: &Feed, lists: &[ListId], scan: Scan) -> Result<Vec<Entry>> {
        let kept = scan_kept(scan, |scan| async move {
            let rows = self.store().scan_merged(lists, scan).await?.into_iter();
            Ok(rows.map(|entry| (entry.key, feed.admits(&entry).then_some(entry))).collect())
        });
        Ok(kept.await?.into_iter().map(|(_, entry)| entry).collect())
    }
}
