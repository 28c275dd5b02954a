//! Collapsed reposts. One with no text is left out if the feed shows its original, or another such
//! repost of that, in the week before. Only older posts decide, so new ones never disturb paging.
//! The viewer's own is never left out.

use std::collections::BTreeMap;
use std::time::Duration;

use super::paging::scan_kept;
use super::{Feed, Sources};
use crate::model::{Direction, ListId, Post, PostId, Reach, Result, Scan, Seen, SortKey, Span};
use crate::service::Caller;

const WEEK: Duration = Duration::from_hours(7 * 24);

/// The last key that a post with this one keeps another from being shown at.
fn end_of_week(key: SortKey) -> SortKey {
    SortKey { time: key.time.plus(WEEK), ..SortKey::MAX }
}

impl Caller {
    pub(super) async fn collapse(
        &self,
        feed: &Feed,
        posts: &mut [Option<Seen<Post>>],
    ) -> Result<()> {
        let mut newest = BTreeMap::new();
        for (source, key) in
            posts.iter().flatten().filter_map(|it| Some((it.bare_source()?, it.key())))
        {
            newest.entry(source).and_modify(|it| *it = key.max(*it)).or_insert(key);
        }
        let shown = self.shown_copies(feed, &newest).await?;
        for post in posts {
            post.take_if(|it| {
                !shown.contains(&it.key())
                    && it.bare_source().is_some()
                    && it.author != self.viewer()
            });
        }
        Ok(())
    }

    /// Whether a post's leaving the feed may have given its place to a repost that was left out.
    pub async fn has_heir(&self, feed: &Feed, left: SortKey) -> Result<bool> {
        if !feed.options.collapses {
            return Ok(false);
        }
        let Some(post) = self.loaders().posts.one(PostId(left.id)).await? else { return Ok(false) };
        let shown = self
            .shown_copies(feed, &[(post.source.unwrap_or(post.id), end_of_week(left))].into())
            .await?;
        Ok(shown.iter().any(|&it| left < it))
    }

    /// The keys at which the feed shows these originals, themselves or as reposts with no text, up to a key for each.
    async fn shown_copies(
        &self,
        feed: &Feed,
        wanted: &BTreeMap<PostId, SortKey>,
    ) -> Result<Vec<SortKey>> {
        let lists = Vec::from_iter(wanted.keys().copied().map(ListId::Reposts));
        let Some(&kind) = lists.first() else { return Ok(Vec::new()) };
        // Those that are not cached are read together.
        self.loaders().windows(kind).many(&lists).await?;
        let originals = self.copies(feed, &Vec::from_iter(wanted.keys().copied())).await?;

        // For each original, the keys that may yet be shown, the oldest last.
        let (mut queues, mut shown) = (Vec::with_capacity(wanted.len()), Vec::new());
        for ((&source, &up_to), original) in wanted.iter().zip(originals) {
            let original = original.map(|it| it.key()).filter(|&it| it <= up_to);
            let Some(reposts) = self.reposts_in(feed, source).await? else {
                shown.extend(Box::pin(self.walk_copies(feed, source, original, up_to)).await?);
                continue;
            };
            let mut queue = Vec::from_iter(
                reposts.into_iter().map(|it| it.0).filter(|&it| it <= up_to).chain(original),
            );
            queue.sort_unstable_by(|a, b| b.cmp(a));
            queues.push(queue);
        }
        // The oldest is nearly always shown, and then the rest need not be loaded.
        let mut step = 1;
        while !queues.is_empty() {
            let oldest = queues.iter().flat_map(|it| it.iter().rev().take(step));
            let mut copies = self
                .copies(feed, &Vec::from_iter(oldest.map(|it| PostId(it.id))))
                .await?
                .into_iter();
            for queue in &mut queues {
                let (judged, mut above) = (step.min(queue.len()), SortKey::MIN);
                queue.truncate(queue.len() - judged);
                for key in copies.by_ref().take(judged).flatten().map(|it| it.key()) {
                    if key > above {
                        shown.push(key);
                        above = end_of_week(key);
                    }
                }
                queue.truncate(queue.partition_point(|&it| it > above));
            }
            queues.retain(|it| !it.is_empty());
            step *= 4;
        }
        Ok(shown)
    }

    /// The originals, and the reposts with no text, that the feed would show if it did not collapse.
    async fn copies(&self, feed: &Feed, ids: &[PostId]) -> Result<Vec<Option<Seen<Post>>>> {
        let (posts, sight) = (self.loaders().posts.many(ids).await?, &feed.sight);
        let is_copy = |it: &Seen<Post>| it.source == it.bare_source() && feed.keeps(it);
        let mut posts = Vec::from_iter(
            posts.into_iter().map(|it| sight.post(it?, Reach::Listed).filter(is_copy)),
        );
        self.drop_muted(feed.muting.as_deref(), &mut posts).await?;
        Ok(posts)
    }

    /// The same by walking all of its reposts, for a feed that has nearly all of them.
    async fn walk_copies(
        &self,
        feed: &Feed,
        source: PostId,
        original: Option<SortKey>,
        up_to: SortKey,
    ) -> Result<Vec<SortKey>> {
        let reposts = &Feed { sources: Sources::List(ListId::Reposts(source)), ..feed.clone() };
        let (mut shown, mut span) = (Vec::new(), Span { up_to, ..Span::ALL });
        while !span.is_empty() {
            let first = scan_kept(self, Scan::new(span, Direction::Newer, 1), |scan| async move {
                let entries = self.scan(reposts, scan).await?;
                let copies = self
                    .copies(feed, &Vec::from_iter(entries.iter().map(|it| PostId(it.key.id))))
                    .await?;
                Ok(entries.iter().map(|it| it.key).zip(copies).collect())
            });
            let first = first.await?.pop().map(|it| it.0);
            let Some(next) = first.into_iter().chain(original.filter(|&it| it > span.above)).min()
            else {
                break;
            };
            shown.push(next);
            span.above = end_of_week(next);
        }
        Ok(shown)
    }
}
