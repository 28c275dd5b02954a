//! What a stream needs in order to resume.

use crate::model::{
    Audience, Entry, ListId, Position, Post, PostId, Reach, Relation, Removal, Result, Revision,
    Seen, Shift, SortKey, UserId,
};
use crate::service::{Caller, Feed, Sources};

const MAX_TURNED: usize = 100;
const MAX_THEIR_POSTS: i64 = 10_000;
const MAX_REMOVED: usize = 1_000;

impl Caller {
    /// False for a position that a restore from backup has undone.
    pub async fn is_in_history(&self, position: Position) -> Result<bool> {
        if position >= self.watermark().position {
            return Ok(position == self.watermark().position);
        }
        let batch = self.store().log_from(position, 1).await?.pop();
        Ok(batch.is_some_and(|batch| batch.first <= position)
            || position < self.store().log_start().await?)
    }

    /// When the viewer last did something that changes this feed's history.
    pub async fn sources_changed(&self, feed: &Feed) -> Result<Position> {
        let Some(viewer) = self.viewer() else { return Ok(Position::default()) };
        let counts = self.user(viewer).await?.map(|user| user.counts).unwrap_or_default();
        let follows = if feed.depends_on(Relation::Follow) {
            counts.follows_changed
        } else {
            Position::default()
        };
        let members = match feed.sources {
            Sources::Group(id) => self.own_group(id).await?.members_changed,
            _ => Position::default(),
        };
        Ok(follows.max(counts.hiding_changed).max(members))
    }

    /// Whether this is an author whom the viewer does not follow, and whose account has become
    /// private since, or stopped being.
    pub async fn has_turned_since(&self, author: UserId, since: Position) -> Result<bool> {
        Ok(self.sight().await?.is_stranger_to(author)
            && self
                .loaders()
                .users
                .one(author)
                .await?
                .is_some_and(|it| it.privacy_changed > Some(since)))
    }

    /// Whether such an author has, or had, a public post in the feed. With too much to look through, it says so.
    pub async fn privacy_changed(&self, feed: &Feed, since: Position) -> Result<bool> {
        let (sight, lists) = (self.sight().await?, feed.lists());
        let may_hold_strangers =
            |list: &ListId| !matches!(*list, ListId::Authored(it) if !sight.is_stranger_to(it));
        let lists = Vec::from_iter(lists.into_iter().filter(may_hold_strangers));
        if lists.is_empty() && feed.muting.is_none() {
            return Ok(false);
        }
        let mut turned = self.store().privacy_changers(since, MAX_TURNED + 1).await?;
        if turned.len() > MAX_TURNED {
            return Ok(true);
        }
        turned.retain(|it| sight.is_stranger_to(it.id) && sight.lists_user(it.id));
        if turned.is_empty() {
            return Ok(false);
        }
        let authors = Vec::from_iter(turned.iter().map(|it| it.id));
        // Muted words go by the originals that the viewer can see, whoever wrote them.
        if feed.muting.is_some() && turned.iter().any(|it| it.counts.posts > 0)
            || authors.iter().any(|&it| feed.merges(it))
            || turned.iter().map(|it| it.counts.posts).sum::<i64>() > MAX_THEIR_POSTS
            || self.store().has_posts_by(&lists, &authors).await?
        {
            return Ok(true);
        }
        let removals =
            self.store().removals(&lists, since, self.watermark().position, MAX_REMOVED).await?;
        let public = removals.iter().filter(|it| it.audience.is_public());
        let posts = self.loaders().posts.many(&Vec::from_iter(public.map(|it| it.post))).await?;
        Ok(removals.len() == MAX_REMOVED
            || posts.iter().flatten().any(|it| authors.contains(&it.entry().author())))
    }

    /// The first `limit` or more times that the viewer lost a post of the feed's, or that one shifted.
    pub async fn removals(
        &self,
        feed: &Feed,
        mut after: Position,
        up_to: Position,
        limit: usize,
    ) -> Result<Vec<(Removal, SortKey)>> {
        let (lists, mut lost) = (feed.watched_lists(), Vec::new());
        while lost.len() < limit {
            let removals = self.store().removals(&lists, after, up_to, limit).await?;
            let judged = lost.len();
            let ids: Vec<PostId> = removals.iter().map(|removal| removal.post).collect();
            let posts = self.loaders().posts.many(&ids).await?;
            lost.extend(removals.iter().zip(posts).filter_map(|(removal, post)| {
                let now = post?.entry();
                let entry = Entry {
                    audience: removal.audience,
                    facets: removal.facets.unwrap_or(now.facets),
                    ..now
                };
                let matters = match removal.shift {
                    Some(Shift::Reworded) => feed.is_sifted(),
                    Some(shift) => feed.is_shaken_by(entry, shift),
                    None => feed.loses(entry, removal.kept_for),
                };
                matters.then_some((*removal, entry.key))
            }));
            lost.dedup_by_key(|(removal, _)| removal.position);
            for (removal, key) in lost.split_off(judged) {
                if removal.shift != Some(Shift::Reworded)
                    || self.is_shaken_by_words(feed, key, removal.audience).await?
                {
                    lost.push((removal, key));
                }
            }
            let Some(last) = removals.get(limit - 1) else { break };
            after = last.position;
        }
        Ok(lost)
    }

    /// Whether the rewording of a post, which had this audience then, may have made the feed show or
    /// leave out that post or one of its reposts.
    pub async fn is_shaken_by_words(
        &self,
        feed: &Feed,
        key: SortKey,
        audience: Audience,
    ) -> Result<bool> {
        let stored = self.loaders().posts.one(PostId(key.id)).await?;
        let Some(stored) = stored
            .filter(|it| feed.is_sifted() && feed.sight.lists(&Entry { audience, ..it.entry() }))
        else {
            return Ok(false);
        };
        if !feed.keeps(&stored) && !self.is_quoted_in(feed, &stored).await? {
            return Ok(false);
        }
        let Some(post) = feed.sight.post(stored, Reach::Listed) else { return Ok(true) };
        let revisions = self.revisions(&post).await?;
        // A revision has no poll, and may have been deleted.
        if post.poll.is_some() || Some(revisions.len() as i64) != post.edits.map(|it| it.count) {
            return Ok(true);
        }
        let traits = |it: &Post| {
            (
                feed.muting.as_ref().is_some_and(|muting| muting.hides_post(it)),
                feed.options.collapses && it.bare_source().is_some(),
            )
        };
        let earlier = |it: &Revision| Post {
            content: it.content.as_str().into(),
            attachments: it.attachments.clone(),
            ..Post::clone(&post)
        };
        Ok(revisions.iter().any(|it| traits(&earlier(it)) != traits(&post)))
    }

    /// Whether muted words go by this post for one of the feed's. With too many to look at, it says so.
    async fn is_quoted_in(&self, feed: &Feed, post: &Post) -> Result<bool> {
        if feed.muting.is_none() || post.author == self.viewer() {
            return Ok(false);
        }
        let Some(reposts) = self.reposts_in(feed, post.source.unwrap_or(post.id)).await? else {
            return Ok(true);
        };
        let reposts = self
            .loaders()
            .posts
            .many(&Vec::from_iter(reposts.iter().map(|it| PostId(it.0.id))))
            .await?;
        Ok(reposts
            .iter()
            .flatten()
            .any(|it| it.parents().any(|parent| parent == post.id) && feed.keeps(it)))
    }

    /// For an event, which may go out long after its cause. A post that is not public waits to hear
    /// of every write so far, so that no node sends it to someone who has been told they lost it.
    pub async fn post_now(&self, id: PostId, reach: Reach) -> Result<Option<Seen<Post>>> {
        self.advance();
        let post = self.post(id, reach).await?;
        let sight = self.sight().await?;
        if !post.as_ref().is_some_and(|post| post.is_live() && !sight.is_open_to_all(post)) {
            return Ok(post);
        }
        self.services.log.current_watermark().await?;
        self.advance();
        self.post(id, reach).await
    }
}
