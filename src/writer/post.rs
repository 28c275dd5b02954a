//! Adding and removing posts, with everything that is derived from them.

use std::collections::BTreeSet;

use super::receipt::{Request, receipt_key};
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    Attachment, Cause, Change, Error, LinkTarget, ListId, NotificationKind, Post, PostId,
    PostState, Result, Scan, TopicId, UserId,
};
use crate::store::{Notices, PostLink, Removal};

pub struct CreatePost {
    pub author: UserId,
    pub content: String,
    /// The post to repost.
    pub parent: Option<PostId>,
    pub attachments: Vec<Attachment>,
    pub idempotency_key: Option<String>,
}

impl Command for CreatePost {
    type Output = Post;

    fn actor(&self) -> Option<UserId> {
        Some(self.author)
    }

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.texts.push(&self.content);
        needs.posts.extend(self.parent.map(|parent| (self.author, parent)));
        needs.receipts.extend(self.idempotency_key.iter().map(|key| receipt_key(self.author, key)));
    }

    async fn run(&self, batch: &mut Batch) -> Result<Post> {
        let what = ("post", self.parent, &self.content, &self.attachments);
        let request = Request::new(self.author, self.idempotency_key.as_deref(), &what)?;
        if let Some(id) = request.made_earlier(batch).await?.map(PostId) {
            return batch.post(id).await?.cloned().ok_or_else(|| no_such_post(id));
        }
        let parent = match self.parent {
            Some(parent) => Some(repostable(batch, self.author, parent).await?),
            None => None,
        };

        batch.head().last_tid += 1;
        let mut post = Post::original(
            PostId(batch.head().last_tid),
            Some(self.author),
            batch.now(),
            &self.content,
        );
        if let Some(parent) = &parent {
            post = post.reposting(parent);
        }
        post.links = batch.link(&[&self.content]).await?.concat();
        post.attachments.clone_from(&self.attachments);
        batch.add_post(post.clone()).await?;
        request.record(batch, post.id.0);

        let reposted =
            parent.iter().flat_map(|parent| [parent.author, parent.source_author]).flatten();
        let mentioned = post.mentioned().into_iter().map(|user| (user, NotificationKind::Mention));
        let reasons =
            reposted.map(|user| (user, NotificationKind::Repost)).chain(mentioned).collect();
        let cause =
            Cause { source_author: post.source_author, ..Cause::by(self.author, Some(post.id)) };
        batch.notify(cause, reasons).await?;
        Ok(post)
    }
}

async fn repostable(batch: &mut Batch, user: UserId, id: PostId) -> Result<Post> {
    let parent = batch.live_post(id).await?;
    for author in [parent.author, parent.source_author].into_iter().flatten() {
        batch.refuse_if_blocked(user, author, "postId").await?;
    }
    if let Some(source) = parent.source
        && !batch.is_available(source).await?
    {
        return Err(
            NotFound.on("postId", "the original of this repost is gone, so it cannot be reposted")
        );
    }
    Ok(parent)
}

pub struct DeletePost {
    pub user: UserId,
    pub post: PostId,
}

impl Command for DeletePost {
    /// The topics that the post was in.
    type Output = Vec<TopicId>;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Vec<TopicId>> {
        let post = batch.post(self.post).await?.ok_or_else(|| no_such_post(self.post))?;
        if post.author != Some(self.user) {
            return Err(NotAllowed.on("postId", "only its author can delete a post"));
        }
        let topics = post.topics();
        batch.remove_posts(&[self.post], PostState::Deleted).await?;
        Ok(topics)
    }
}

pub(super) fn no_such_post(id: PostId) -> Error {
    NotFound.on("postId", format!("there is no post {id}"))
}

impl Batch {
    /// The post that a `postId` input names, if it can still be acted on.
    pub(super) async fn live_post(&mut self, id: PostId) -> Result<Post> {
        let post = self.post(id).await?.ok_or_else(|| no_such_post(id))?.clone();
        if !self.is_available(id).await? {
            return Err(NotFound.on("postId", format!("post {id} has been deleted or hidden")));
        }
        Ok(post)
    }

    async fn is_available(&mut self, id: PostId) -> Result<bool> {
        let Some(author) =
            self.post(id).await?.filter(|post| post.is_live()).and_then(|post| post.author)
        else {
            return Ok(false);
        };
        Ok(self.user(author).await?.is_some_and(|author| !author.status.is_barred()))
    }

    /// Stores a post whose links are resolved and whose parents exist.
    pub async fn add_post(&mut self, post: Post) -> Result<()> {
        if post.is_live() {
            self.count_post(&post, 1).await?;
            if let Some(author) = post.author {
                let counts = &mut self.edit_user(author).await?.counts;
                counts.last_post = counts.last_post.max(Some(post.key()));
            }
            for topic in post.topics() {
                let counts = &mut self.edit_topic(topic).await?.counts;
                counts.last_post_at = counts.last_post_at.max(Some(post.created_at));
            }
            self.add_link_rows(&post);
            self.log(Change::PostAdded { entry: post.entry(), lists: post.lists() });
        }
        match self.posts.edit(post.id) {
            // It stood in for a source that had not been met, and has been counting its reposts.
            Some(stand_in) => *stand_in = Post { counts: stand_in.counts, ..post },
            None => self.posts.insert(post.id, post),
        }
        Ok(())
    }

    pub fn add_link_rows(&mut self, post: &Post) {
        let topics = post.topics().into_iter().map(LinkTarget::Topic);
        for target in topics.chain(post.mentioned().into_iter().map(LinkTarget::User)) {
            let id = self.next_row_id();
            self.unsaved.links.push(PostLink { id, post: post.key(), target });
        }
    }

    /// Leaves a tombstone of each post that is still live.
    pub(super) async fn remove_posts(&mut self, ids: &[PostId], state: PostState) -> Result<()> {
        self.load_posts(ids).await?;
        let posts: Vec<Post> = ids
            .iter()
            .filter_map(|&id| self.posts.get(id))
            .filter(|post| post.is_live())
            .cloned()
            .collect();
        if posts.is_empty() {
            return Ok(());
        }
        let topics: Vec<TopicId> =
            posts.iter().flat_map(Post::topics).collect::<BTreeSet<_>>().into_iter().collect();
        self.load_topics(&topics).await?;
        self.load_posts(&posts.iter().flat_map(Post::parents).collect::<Vec<_>>()).await?;
        for post in &posts {
            self.count_post(post, -1).await?;
            let tombstone = self.edit_post(post.id).await?;
            tombstone.erase(state);
            (tombstone.counts.likes, tombstone.counts.comments) = (0, 0);
            let lists = post.lists();
            let position =
                self.log(Change::PostRemoved { entry: post.entry(), lists: lists.clone() });
            self.unsaved.removals.extend(lists.into_iter().map(|list| Removal {
                list,
                position,
                post: post.id,
            }));
        }
        let transaction = self.write().await?;
        transaction.delete_links(ids).await?;
        transaction.delete_comments_under(ids).await?;
        self.drop_edges_to(ids).await?;
        self.unnotify(Notices::Posts(ids)).await?;

        let authors: BTreeSet<UserId> = posts.iter().filter_map(|post| post.author).collect();
        let lists =
            authors.into_iter().map(ListId::Authored).chain(topics.into_iter().map(ListId::Topic));
        self.refresh_last_posts(&lists.collect::<Vec<_>>()).await
    }

    async fn count_post(&mut self, post: &Post, step: i64) -> Result<()> {
        if let Some(author) = post.author {
            self.edit_user(author).await?.counts.posts += step;
        }
        for topic in post.topics() {
            self.edit_topic(topic).await?.counts.total += step;
        }
        for parent in post.parents() {
            self.edit_post(parent).await?.counts.reposts += step;
        }
        Ok(())
    }

    async fn refresh_last_posts(&mut self, lists: &[ListId]) -> Result<()> {
        let newest = self.read().await?.scan_each(lists, Scan::newest(1)).await?;
        for (list, newest) in lists.iter().zip(newest) {
            let last = newest.first().map(|entry| entry.key);
            match *list {
                ListId::Authored(user) => self.edit_user(user).await?.counts.last_post = last,
                ListId::Topic(topic) => {
                    self.edit_topic(topic).await?.counts.last_post_at = last.map(|key| key.time)
                }
                _ => {}
            }
        }
        Ok(())
    }
}
