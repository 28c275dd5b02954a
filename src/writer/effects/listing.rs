//! Puts posts in their lists and takes them out, with everything that is derived from that.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::model::{
    About, Aspect, Attachment, Audience, Change, ErrandKind, EventKind, ExternalKey, HolderKind,
    ListId, Post, PostCounts, PostId, PostState, Removal, Result, Scan, Shift, TopicId, Touched,
    UserId,
};
use crate::store::PostLink;
use crate::writer::Batch;

impl Batch {
    /// Stores a post whose links are resolved and whose parents exist. A quiet batch's is an old one.
    pub async fn add_post(&mut self, mut post: Post) -> Result<()> {
        post.facets = post.true_facets();
        if post.is_live() {
            self.count_post(&post, 1).await?;
            if let Some(author) = post.author {
                self.edit_user(author).await?.counts.last_posts.add(post.entry());
            }
            self.date_topics(&post).await?;
            if let Some(community) = post.community {
                let last = &mut self.edit_community(community).await?.counts.last_post_at;
                *last = Some(post.created_at).max(*last);
            }
            self.await_poll(&post);
            self.add_link_rows(&post);
            self.hold_pictures(
                (HolderKind::Post, post.id.0),
                Attachment::pictures(&post.attachments),
            );
        }
        match self.is_quiet {
            true if post.is_live() => self.log_shift(&post, post.lists(), Shift::Imported),
            true => _ = self.log(Change::PostEdited(post.id)),
            false => _ = self.log(Change::PostAdded { entry: post.entry(), lists: post.lists() }),
        }
        if let Some(id) = &post.external_id {
            self.rows.externals.set(ExternalKey::Post(id.clone()), post.id.0);
        }
        match self.rows.posts.edit(&post.id) {
            // It stood in for a source that had not been met, and has been counting its reposts.
            Some(stand_in) => *stand_in = Post { counts: stand_in.counts, ..post },
            None => self.rows.posts.set(post.id, post),
        }
        Ok(())
    }

    /// Has its poll closed when the time comes, if it has one that is open.
    pub fn await_poll(&mut self, post: &Post) {
        if let Some(poll) = post.poll.as_ref().filter(|it| !it.is_closed) {
            self.add_errand(post.id, ErrandKind::ClosePoll, poll.ends_at);
        }
    }

    pub fn add_link_rows(&mut self, post: &Post) {
        for target in post.link_targets() {
            let (id, is_repost) = (self.next_row_id(), post.source.is_some());
            self.unsaved.links.push(PostLink { id, post: post.key(), is_repost, target });
        }
    }

    pub fn remove_link_rows(&mut self, posts: &[PostId]) {
        self.unsaved().links.retain(|link| !posts.contains(&PostId(link.post.id)));
        self.unsaved.unlinked.extend(posts);
    }

    /// Reads what taking these posts out of their lists will change.
    pub(in crate::writer) async fn prepare_unlisting(&mut self, ids: &[PostId]) -> Result<()> {
        self.load(|it| &mut it.posts, ids).await?;
        let posts: Vec<_> =
            ids.iter().filter_map(|&id| self.rows.posts.get(&id)).cloned().collect();
        self.load(|it| &mut it.topics, &topics_of(&posts)).await?;
        self.load(|it| &mut it.posts, &posts.iter().flat_map(Post::parents).collect::<Vec<_>>())
            .await
    }

    /// Leaves a tombstone of each post that is still live.
    pub async fn remove_posts(&mut self, ids: &[PostId], state: PostState) -> Result<()> {
        self.prepare_unlisting(ids).await?;
        let posts = ids.iter().filter_map(|&id| self.rows.posts.get(&id));
        let posts: Vec<Post> = posts.filter(|post| post.is_live()).cloned().collect();
        for post in &posts {
            self.count_post(post, -1).await?;
            let tombstone = self.edit_post(post.id).await?;
            tombstone.erase(state);
            (tombstone.counts.likes, tombstone.counts.comments) = (0, 0);
            self.log_removal(post, post.lists(), None);
            self.log_rewording(post, Vec::new());
            if post.poll.is_some() {
                self.rows.errands.set((post.id, ErrandKind::ClosePoll), None);
            }
            if post.edits.is_some() || !Attachment::pictures(&post.attachments).is_empty() {
                self.release_pictures((HolderKind::Post, post.id.0));
            }
            self.emit(
                EventKind::PostRemoved,
                About { community: post.community, ..About::post(post.id, post.author) },
            );
        }
        let ids: Vec<PostId> = posts.iter().map(|post| post.id).collect();
        self.remove_link_rows(&ids);
        self.deferred.removed_posts.extend(ids);
        self.deferred.unlisted_posts.extend(posts);
        Ok(())
    }

    /// None for a tombstone, which does not count the likes and comments that have yet to go.
    pub(in crate::writer) async fn live_counts(
        &mut self,
        id: PostId,
    ) -> Result<Option<&mut PostCounts>> {
        if self.post(id).await?.is_some_and(|post| !post.is_live()) {
            return Ok(None);
        }
        Ok(Some(&mut self.edit_post(id).await?.counts))
    }

    /// The post must be live, and the audience narrower than its own.
    pub async fn narrow_post(&mut self, post: &Post, audience: Audience) -> Result<()> {
        self.prepare_unlisting(&[post.id]).await?;
        self.count_post(post, -1).await?;
        let narrowed = self.edit_post(post.id).await?;
        narrowed.audience = audience;
        let narrowed = narrowed.clone();
        self.log_removal(post, post.lists(), Some(audience));
        self.log_rewording(post, Vec::new());
        self.touch(Touched::post(post.author, post.id, Aspect::Audience));
        self.deferred.narrowed_posts.push((post.entry(), audience));
        self.emit(EventKind::PostEdited, About::post(post.id, post.author));
        if post.audience.is_public() {
            self.deferred.pictures.exposed.push((HolderKind::Post, post.id.0));
            self.remove_link_rows(&[post.id]);
            self.add_link_rows(&narrowed);
            self.deferred.unlisted_posts.push(post.clone());
        }
        Ok(())
    }

    /// Only an import does. The post must be live, and the audience wider than its own.
    pub async fn widen_post(&mut self, post: &Post, audience: Audience) -> Result<()> {
        let mut widened = Post { audience, ..post.clone() };
        widened.links = self.link_again(&widened, &post.content).await?;
        self.edit_post(post.id).await?.clone_from(&widened);
        self.count_post(&widened, 1).await?;
        self.date_topics(&widened).await?;
        self.remove_link_rows(&[post.id]);
        self.add_link_rows(&widened);
        if audience.is_public() {
            let last = &mut self.edit_user(post.entry().author()).await?.counts.last_posts;
            last.restricted.take_if(|it| *it == post.key());
            last.add(widened.entry());
        }
        self.deferred.pictures.exposed.push((HolderKind::Post, post.id.0));
        self.log_shift(&widened, widened.lists(), Shift::Imported);
        self.log(Change::PostEdited(post.id));
        Ok(())
    }

    /// Moves a live post from the lists that it had to those that it has.
    pub(in crate::writer) async fn relist(&mut self, before: &Post, after: &Post) -> Result<()> {
        let only_in = |a: &Post, b: &Post| {
            let others = HashSet::<_>::from_iter(b.lists());
            Vec::from_iter(a.lists().into_iter().filter(|list| !others.contains(list)))
        };
        let (left, joined) = (only_in(before, after), only_in(after, before));
        if !before.texts().eq(after.texts()) {
            self.log_rewording(after, after.lists());
        }
        if before.facets != after.facets {
            self.log_shift(after, before.lists(), Shift::MediaChanged);
        }
        if left.is_empty() && joined.is_empty() {
            return Ok(());
        }
        self.count_post(before, -1).await?;
        self.count_post(after, 1).await?;
        self.date_topics(after).await?;
        self.remove_link_rows(&[after.id]);
        self.add_link_rows(after);
        if left.iter().any(|list| matches!(list, ListId::Topic(_))) {
            self.deferred.unlisted_posts.push(before.clone());
        }
        self.log_removal(before, left, None);
        self.log_shift(after, joined, Shift::Joined);
        Ok(())
    }

    async fn date_topics(&mut self, post: &Post) -> Result<()> {
        for topic in post.topics() {
            let counts = &mut self.edit_topic(topic).await?.counts;
            counts.last_post_at = counts.last_post_at.max(Some(post.created_at));
        }
        Ok(())
    }

    /// For the feeds that go by a post's words: those with it in `lists`, and those with its reposts.
    fn log_rewording(&mut self, post: &Post, mut lists: Vec<ListId>) {
        lists.extend(
            (post.counts.reposts > 0 && post.audience.is_public()).then_some(ListId::QUOTED),
        );
        if !lists.is_empty() {
            self.log_shift(post, lists, Shift::Reworded);
        }
    }

    fn log_shift(&mut self, post: &Post, lists: Vec<ListId>, shift: Shift) {
        let position =
            self.log(Change::PostShifted { entry: post.entry(), lists: lists.clone(), shift });
        // No stream resumes across that.
        if self.is_rewriting_history() {
            return;
        }
        let (post, audience, facets) = (post.id, post.audience, Some(post.facets));
        let removal =
            Removal { position, post, audience, facets, kept_for: None, shift: Some(shift) };
        self.unsaved.removals.extend(lists.into_iter().map(|list| (list, removal)));
    }

    fn log_removal(&mut self, post: &Post, lists: Vec<ListId>, kept_for: Option<Audience>) {
        let entry = post.entry();
        let position = self.log(match kept_for {
            Some(audience) => Change::PostNarrowed { entry, lists: lists.clone(), audience },
            None => Change::PostRemoved { entry, lists: lists.clone() },
        });
        let (audience, facets) = (entry.audience, Some(entry.facets));
        let removal = Removal { position, post: post.id, audience, facets, kept_for, shift: None };
        self.unsaved.removals.extend(lists.into_iter().map(|list| (list, removal)));
    }

    /// Counters are the same for everyone, so they count what everyone sees.
    async fn count_post(&mut self, post: &Post, step: i64) -> Result<()> {
        if !post.audience.is_public() {
            return Ok(());
        }
        if let Some(author) = post.author {
            self.edit_user(author).await?.counts.posts += step;
        }
        let topics = post.topics();
        self.load(|it| &mut it.topics, &topics).await?;
        for topic in topics {
            self.edit_topic(topic).await?.counts.total += step;
        }
        for parent in post.parents() {
            self.edit_post(parent).await?.counts.reposts += step;
        }
        Ok(())
    }

    /// For the authors and the topics that these posts had.
    pub(in crate::writer) async fn refresh_last_posts(&mut self, posts: &[Post]) -> Result<()> {
        let authors: BTreeSet<UserId> = posts.iter().filter_map(|post| post.author).collect();
        let (authors, topics) = (Vec::from_iter(authors), topics_of(posts));
        let lists: Vec<_> = topics.iter().copied().map(ListId::Topic).collect();
        self.load(|it| &mut it.users, &authors).await?;
        let unchanged: HashMap<_, _> = authors
            .iter()
            .filter_map(|&author| {
                Some((author, self.rows.users.get(&author)?.counts.last_posts.public))
            })
            .filter(|&(_, public)| posts.iter().all(|post| Some(post.key()) != public))
            .collect();
        let store = self.read().await?;
        let last_posts = store.last_posts_given(&authors, &unchanged).await?;
        let newest = store.scan_each(&lists, Scan::newest(1)).await?;
        for (author, last_posts) in authors.into_iter().zip(last_posts) {
            self.edit_user(author).await?.counts.last_posts = last_posts;
        }
        for (topic, newest) in topics.into_iter().zip(newest) {
            self.edit_topic(topic).await?.counts.last_post_at =
                newest.first().map(|it| it.key.time);
        }
        Ok(())
    }
}

fn topics_of(posts: &[Post]) -> Vec<TopicId> {
    posts.iter().flat_map(Post::topics).collect::<BTreeSet<_>>().into_iter().collect()
}
