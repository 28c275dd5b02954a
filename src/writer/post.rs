//! Adding and removing posts, with everything that is derived from them.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::{Batch, Command};
use crate::model::RejectionCode::{KeyReused, NotAllowed, NotFound};
use crate::model::{
    Change, Error, LinkTarget, ListId, Post, PostId, PostState, Result, TopicId, UserId,
};
use crate::store::{PostLink, Receipt, Removal, Scan};

pub struct CreatePost {
    pub author: UserId,
    pub content: String,
    /// The post to repost.
    pub parent: Option<PostId>,
    pub idempotency_key: Option<String>,
}

impl Command for CreatePost {
    type Output = Post;

    fn actor(&self) -> Option<UserId> {
        Some(self.author)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Post> {
        let key_hash = self.idempotency_key.as_ref().map(|key| Sha256::digest(key).to_vec());
        if let Some(key_hash) = &key_hash
            && let Some(post) = self.made_earlier(batch, key_hash).await?
        {
            return Ok(post);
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
        batch.add_post(post.clone()).await?;
        if let Some(key_hash) = key_hash {
            let (uid, tid, created_at) = (self.author.0, post.id.0, batch.now().0);
            batch.unsaved.receipts.push(Receipt {
                uid,
                key_hash,
                request_hash: self.hash(),
                tid,
                created_at,
            });
        }
        Ok(post)
    }
}

impl CreatePost {
    async fn made_earlier(&self, batch: &mut Batch, key_hash: &[u8]) -> Result<Option<Post>> {
        let is_ours =
            |receipt: &&Receipt| receipt.uid == self.author.0 && receipt.key_hash == key_hash;
        let receipt = match batch.unsaved.receipts.iter().find(is_ours) {
            Some(receipt) => Some(receipt.clone()),
            None => batch.saved().receipt(self.author, key_hash).await?,
        };
        let Some(receipt) = receipt else { return Ok(None) };
        if receipt.request_hash != self.hash() {
            return Err(KeyReused
                .on("idempotencyKey", "this idempotency key was used for a different post"));
        }
        Ok(batch.post(PostId(receipt.tid)).await?.cloned())
    }

    fn hash(&self) -> Vec<u8> {
        let parent = self.parent.map_or(0, i64::from).to_be_bytes();
        Sha256::new().chain_update(parent).chain_update(&self.content).finalize().to_vec()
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
        self.posts.insert(post.id, post);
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
            self.edit_post(post.id).await?.erase(state);
            let lists = post.lists();
            let position =
                self.log(Change::PostRemoved { entry: post.entry(), lists: lists.clone() });
            self.unsaved.removals.extend(lists.into_iter().map(|list| Removal {
                list,
                position,
                post: post.id,
            }));
        }
        self.write().await?.delete_links(ids).await?;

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
