//! Collapsed reposts. One with no text is left out if the feed shows its original, or another such
//! repost of that, in the week before. Only older posts decide, so new ones never disturb paging.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::try_join_all;

use super::paging::scan_kept;
use super::{Feed, Sources};
use crate::model::{
    Direction, ListId, Post, PostId, Reach, Result, Scan, Seen, Shared, SortKey, Span, User,
    UserId, UserSet,
};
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
        let shown =
            newest.into_iter().map(|(source, up_to)| self.shown_copies(feed, source, up_to));
        let shown = try_join_all(Vec::from_iter(shown)).await?.concat();
        for post in posts {
            post.take_if(|it| it.bare_source().is_some() && !shown.contains(&it.key()));
        }
        Ok(())
    }

    /// The keys at which the feed shows this original, itself or as a repost with no text.
    async fn shown_copies(
        &self,
        feed: &Feed,
        source: PostId,
        up_to: SortKey,
    ) -> Result<Vec<SortKey>> {
        let (mut shown, mut span) = (Vec::new(), Span { up_to, ..Span::ALL });
        let known = self.reposts_in(feed, source).await?;
        let mut copies = self
            .posts(&[&[source], known.as_deref().unwrap_or_default()].concat(), Reach::Listed)
            .await?;
        self.keep_copies(feed, source, &mut copies).await?;
        while !span.is_empty() {
            let mut next =
                copies.iter().flatten().map(|it| it.key()).filter(|&it| it > span.above).min();
            if known.is_none() {
                next = next
                    .into_iter()
                    .chain(Box::pin(self.first_copy(feed, source, span)).await?)
                    .min();
            }
            let Some(next) = next else { break };
            shown.push(next);
            span.above = end_of_week(next);
        }
        Ok(shown)
    }

    /// Leaves the original, and its reposts with no text, that the feed would show if it did not collapse.
    async fn keep_copies(
        &self,
        feed: &Feed,
        source: PostId,
        posts: &mut [Option<Seen<Post>>],
    ) -> Result<()> {
        for post in &mut *posts {
            post.take_if(|it| it.bare_source().unwrap_or(it.id) != source || !feed.keeps(it));
        }
        self.drop_muted(feed.muting.as_deref(), posts).await
    }

    /// By walking all of its reposts, for a feed that has nearly all of them.
    async fn first_copy(&self, feed: &Feed, source: PostId, span: Span) -> Result<Option<SortKey>> {
        let reposts = &Feed { sources: Sources::List(ListId::Reposts(source)), ..feed.clone() };
        let first = scan_kept(self, Scan::new(span, Direction::Newer, 1), |scan| async move {
            let entries = self.scan(reposts, scan).await?;
            let mut posts = self
                .posts(&Vec::from_iter(entries.iter().map(|it| PostId(it.key.id))), Reach::Listed)
                .await?;
            self.keep_copies(feed, source, &mut posts).await?;
            Ok(entries.iter().map(|it| it.key).zip(posts).collect())
        });
        Ok(first.await?.pop().map(|it| it.0))
    }

    /// Those of an original's reposts that are by the feed's authors. None if it takes any author's,
    /// and there are too many.
    pub(super) async fn reposts_in(
        &self,
        feed: &Feed,
        source: PostId,
    ) -> Result<Option<Vec<PostId>>> {
        let is_wanted = |author| matches!(feed.sources, Sources::List(_)) || feed.merges(author);
        if let Some(all) = self.few_reposts(source, is_wanted).await? {
            return Ok(Some(all));
        }
        let authors = match feed.sources {
            Sources::List(ListId::Authored(author)) => vec![author],
            Sources::List(_) => return Ok(None),
            _ => feed.authors().collect(),
        };
        Box::pin(self.loaders().uncached.reposts_by(source, &UserSet::from(authors)))
            .await
            .map(Some)
    }

    /// None unless one window holds them all.
    async fn few_reposts(
        &self,
        source: PostId,
        is_wanted: impl Fn(UserId) -> bool,
    ) -> Result<Option<Vec<PostId>>> {
        let list = ListId::Reposts(source);
        let whole =
            self.loaders().windows(list).one(list).await?.filter(|it| it.floor() == SortKey::MIN);
        Ok(whole.map(|all| {
            all.entries()
                .iter()
                .filter(|it| is_wanted(it.author()))
                .map(|it| PostId(it.key.id))
                .collect()
        }))
    }

    /// Whether a post's leaving the feed may have given its place to a repost that was left out.
    pub async fn has_heir(&self, feed: &Feed, left: SortKey) -> Result<bool> {
        let Some(post) =
            self.loaders().posts.one(PostId(left.id)).await?.filter(|_| feed.options.collapses)
        else {
            return Ok(false);
        };
        let shown =
            self.shown_copies(feed, post.source.unwrap_or(post.id), end_of_week(left)).await?;
        Ok(shown.iter().any(|&it| left < it && it <= end_of_week(left)))
    }

    /// Those whom the viewer follows who have reposted the post's original, the latest first.
    pub async fn followed_reposters(
        &self,
        post: &Seen<Post>,
        limit: usize,
    ) -> Result<Vec<Shared<User>>> {
        let (sight, source) = (self.sight().await?, post.source.unwrap_or(post.id));
        if sight.followed.is_empty() || !post.is_live() {
            return Ok(Vec::new());
        }
        let reposts = match self
            .few_reposts(source, |author| sight.followed.contains(author))
            .await?
        {
            Some(none) if none.is_empty() => return Ok(Vec::new()),
            Some(reposts) => reposts,
            None => Box::pin(self.loaders().uncached.reposts_by(source, &sight.followed)).await?,
        };
        let mut reposts =
            Vec::from_iter(self.posts(&reposts, Reach::Listed).await?.into_iter().flatten());
        reposts.sort_unstable_by_key(|it| Reverse(it.key()));
        let mut authors = Vec::new();
        for author in reposts.iter().filter_map(|it| it.author) {
            if authors.len() < limit && !authors.contains(&author) {
                authors.push(author);
            }
        }
        Ok(self.users(&authors).await?.into_iter().flatten().collect())
    }
}
