use std::sync::Arc;

use super::{Caller, filtered_page};
use crate::model::{Page, PageRequest, Post, PostId, Result, User, UserId};
use crate::writer::like::SetLike;

impl Caller {
    pub async fn set_like(&self, post: PostId, present: bool) -> Result<()> {
        self.write(SetLike { user: self.signed_in()?.user, post, present }).await
    }

    pub async fn has_liked(&self, post: &Post) -> Result<bool> {
        // The count answers for most posts, and for those whose likes went with them.
        let Some(viewer) = self.viewer().filter(|_| post.counts.likes > 0) else {
            return Ok(false);
        };
        Ok(self.loaders().likes.one((viewer, post.id)).await?.unwrap_or(false))
    }

    pub async fn likers(&self, post: PostId, request: PageRequest) -> Result<Page<Arc<User>>> {
        if !self.is_available(post).await? {
            return Ok(Page::new(&request, Vec::new(), false));
        }
        let sight = &self.sight().await?;
        let page = filtered_page(request, |scan| async move {
            let likes = self.store().likes_of(post, scan).await?.into_iter();
            Ok(likes
                .map(|(key, like)| (key, sight.admits_user(like.user).then_some(like.user)))
                .collect())
        });
        self.user_page(page.await?).await
    }

    pub async fn liked_posts(&self, user: UserId, request: PageRequest) -> Result<Page<Arc<Post>>> {
        let sight = &self.sight().await?;
        filtered_page(request, |scan| async move {
            if !sight.admits_user(user) {
                return Ok(Vec::new());
            }
            let likes = self.store().likes_by(user, scan).await?;
            let posts =
                self.posts(&likes.iter().map(|(_, like)| like.post).collect::<Vec<_>>()).await?;
            Ok(likes
                .iter()
                .zip(posts)
                .map(|(&(key, _), post)| (key, post.filter(|post| sight.admits_post(post))))
                .collect())
        })
        .await
    }
}
