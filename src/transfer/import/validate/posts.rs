use std::mem::take;

use foldhash::HashMap;

use super::{ROWS_PER_READ, Validation};
use crate::model::{PostId, UserId};
use crate::transfer::import::report::Fault;
use crate::transfer::import::stage::StagedPost;

impl Validation<'_> {
    pub(super) async fn posts(&mut self) -> anyhow::Result<()> {
        let mut posts = take(&mut self.stage.posts);
        // Of several copies the first is kept, so the fullest goes first.
        posts.sort_unstable_by_key(|post| {
            (post.id, post.is_quoted, post.attachment_bytes == 0, post.place)
        });
        let (mut kept, mut previous) = (0, None::<StagedPost>);
        for start in (0..posts.len()).step_by(ROWS_PER_READ) {
            let chunk = start..posts.len().min(start + ROWS_PER_READ);
            let ids: Vec<PostId> = posts[chunk.clone()].iter().map(|post| post.id).collect();
            let stored: HashMap<_, _> =
                self.store.posts(&ids).await?.into_iter().map(|post| (post.id, post)).collect();
            for index in chunk {
                let post = posts[index];
                if let Some(fault) = self.unknown("uid", post.author) {
                    self.stage.refuse(post.place, fault);
                } else if let Some(first) = previous.filter(|first| first.id == post.id) {
                    let content = self.stage.record(&first)?.content;
                    self.compare(&post, Some(first.author), Some(&content))?;
                } else if stored.get(&post.id).is_some_and(|stored| stored.author.is_none()) {
                    previous = Some(post);
                    self.replace_stand_in(post);
                } else if let Some(stored) = stored.get(&post.id) {
                    previous = Some(post);
                    self.plan.summary.posts.present += 1;
                    self.compare(
                        &post,
                        stored.author,
                        stored.is_live().then_some(&stored.content),
                    )?;
                } else {
                    previous = Some(post);
                    posts[kept] = post;
                    kept += 1;
                }
            }
        }
        posts.truncate(kept);
        self.stage.posts = posts;
        Ok(())
    }

    /// The reposts of a stand-in count it as their original, which a repost cannot be.
    fn replace_stand_in(&mut self, post: StagedPost) {
        if post.parent.is_none() {
            return self.plan.sources.found.push(post);
        }
        let problem =
            format!("post {} is a repost, but an earlier import stored it as an original", post.id);
        self.stage.refuse(post.place, Fault::new("src_tid", problem));
    }

    /// Compares a post with the earlier one of the same id, which stays as it is.
    fn compare(
        &mut self,
        post: &StagedPost,
        author: Option<UserId>,
        content: Option<&str>,
    ) -> anyhow::Result<()> {
        if let Some(author) = author.filter(|&author| author != post.author) {
            self.stage.refuse(
                post.place,
                Fault::new("tid", format!("post {} already exists, by user {author}", post.id)),
            );
        } else if let Some(content) = content
            && !post.is_quoted
            && self.stage.record(post)?.content != content
        {
            let remark = format!("post {} already exists with other text, which was kept", post.id);
            self.stage.note(post.place, Fault::new("content", remark));
        }
        Ok(())
    }

    /// Gives each post its depth, so that sources can be written before their reposts.
    pub(super) fn order_reposts(&mut self) {
        const ON_PATH: u32 = u32::MAX - 1;
        const CIRCULAR: u32 = u32::MAX;
        let mut posts = take(&mut self.stage.posts);
        for start in 0..posts.len() {
            let (mut path, mut next) = (Vec::new(), Some(start));
            while let Some(at) = next.filter(|&at| posts[at].depth == 0) {
                posts[at].depth = ON_PATH;
                path.push(at);
                next = posts[at]
                    .parent
                    .and_then(|parent| posts.binary_search_by_key(&parent, |post| post.id).ok());
            }
            let mut depth = next.map_or(0, |at| posts[at].depth);
            for at in path.into_iter().rev() {
                depth = depth.saturating_add(1);
                posts[at].depth = depth;
            }
        }
        for post in posts.extract_if(.., |post| post.depth == CIRCULAR) {
            self.stage.refuse(
                post.place,
                Fault::new(
                    "src_tid",
                    format!("the sources of post {} go round in a circle", post.id),
                ),
            );
        }
        self.stage.posts = posts;
    }

    pub(super) async fn find_missing_sources(&mut self) -> anyhow::Result<()> {
        let missing = &mut self.plan.sources.missing;
        for post in self.stage.posts.iter().filter(|post| post.depth == 1) {
            if let Some(parent) = post.parent {
                let first = missing.entry(parent).or_insert(post.created_at);
                *first = post.created_at.min(*first);
            }
        }
        for chunk in missing.keys().copied().collect::<Vec<_>>().chunks(ROWS_PER_READ) {
            for stored in self.store.posts(chunk).await? {
                missing.remove(&stored.id);
            }
        }
        Ok(())
    }
}
