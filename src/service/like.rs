use std::sync::Arc;

use super::{Caller, Feed, filtered_page};
use crate::model::{
    EdgeKind, Entry, ListId, Page, PageRequest, Pair, Post, PostId, Reach, Result, Seen, User,
    UserId,
};
use crate::writer::like::SetPostEdge;

impl Caller {
    pub async fn set_like(&self, post: PostId, present: bool) -> Result<()> {
        self.write(SetPostEdge {
            kind: EdgeKind::Like,
            user: self.signed_in()?.user,
            post,
            present,
        })
        .await
    }

    pub async fn has_liked(&self, post: &Seen<Post>) -> Result<bool> {
        // The count answers for most posts, and for those whose likes went with them.
        let Some(viewer) = self.viewer().filter(|_| post.counts.likes > 0) else {
            return Ok(false);
        };
        let like = Pair { kind: EdgeKind::Like, owner: viewer, target: post.id.0 };
        Ok(self.loaders().pairs.one(like).await?.unwrap_or(false))
    }

    pub async fn likers(&self, post: &Seen<Post>, request: PageRequest) -> Result<Page<Arc<User>>> {
        if !post.is_live() || post.counts.likes == 0 {
            return Ok(Page::new(&request, Vec::new(), false));
        }
        self.user_page(&self.seen_edges(EdgeKind::Like, post.id.0).await?, request).await
    }

    /// The cached list may still hold likes that went with their posts. The posts decide.
    pub async fn liked_posts(
        &self,
        user: UserId,
        request: PageRequest,
    ) -> Result<Page<Seen<Post>>> {
        let sight = &self.sight().await?;
        let feed = &Feed::whole(ListId::EdgesFrom(EdgeKind::Like, user));
        filtered_page(request, |scan| async move {
            if !sight.lists_user(user) {
                return Ok(Vec::new());
            }
            let likes = self.scan(feed, scan).await?;
            let ids: Vec<PostId> = likes.iter().map(Entry::far_end).collect();
            let posts = self.posts(&ids, Reach::Listed).await?;
            Ok(likes.iter().map(|like| like.key).zip(posts).collect())
        })
        .await
    }
}
