//! Likes, bookmarks and pins.

use super::{Caller, filtered_page};
use crate::model::{
    Comment, EdgeKind, Entry, Id, ListId, MAX_PINS, Mark, Page, PageRequest, Pair, Post, PostId,
    Reach, Result, Seen, SortKey, UserId,
};
use crate::writer::set_edge::SetEdge;

impl Caller {
    pub async fn set_edge(&self, kind: EdgeKind, target: impl Id, present: bool) -> Result<()> {
        let pair = Pair { kind, owner: self.signed_in()?.user, target: target.into() };
        self.write(SetEdge { pair, present }).await
    }

    pub async fn has_liked_comment(&self, comment: &Seen<Comment>) -> Result<bool> {
        Ok(comment.is_live()
            && comment.counts.likes > 0
            && self.own_mark(EdgeKind::CommentLike, comment.id).await?.is_some())
    }

    /// No count can answer for it, but most people's bookmarks fit in one window.
    pub async fn has_bookmarked(&self, post: &Seen<Post>) -> Result<bool> {
        let Some(viewer) = self.viewer().filter(|_| post.is_live()) else { return Ok(false) };
        let list = ListId::EdgesFrom(EdgeKind::Bookmark, viewer);
        match self.loaders().windows(list).one(list).await?.filter(|it| it.floor() == SortKey::MIN)
        {
            Some(whole) => Ok(whole.entries().iter().any(|it| post.id == it.far_end())),
            None => Ok(self.own_mark(EdgeKind::Bookmark, post.id).await?.is_some()),
        }
    }

    /// None unless the viewer has such an edge.
    pub(super) async fn own_mark(&self, kind: EdgeKind, target: impl Id) -> Result<Option<Mark>> {
        let Some(owner) = self.viewer() else { return Ok(None) };
        Ok(self.loaders().pairs.one(Pair { kind, owner, target: target.into() }).await?.flatten())
    }

    pub async fn liked_posts(
        &self,
        user: UserId,
        request: PageRequest,
    ) -> Result<Page<Seen<Post>>> {
        self.posts_behind(EdgeKind::Like, user, request).await
    }

    pub async fn bookmarks(&self, owner: UserId, request: PageRequest) -> Result<Page<Seen<Post>>> {
        self.must_be(owner)?;
        self.posts_behind(EdgeKind::Bookmark, owner, request).await
    }

    pub async fn pinned_posts(&self, user: UserId) -> Result<Vec<Seen<Post>>> {
        let all = PageRequest::forward(Some(MAX_PINS as i32), None)?;
        let page = self.posts_behind(EdgeKind::Pin, user, all).await?;
        Ok(page.items.into_iter().map(|(_, post)| post).collect())
    }

    /// The cached list may still hold edges that went with their posts. The posts decide.
    async fn posts_behind(
        &self,
        kind: EdgeKind,
        user: UserId,
        request: PageRequest,
    ) -> Result<Page<Seen<Post>>> {
        let sight = &self.sight().await?;
        let feed = &self.edges_of(user, ListId::EdgesFrom(kind, user)).await?;
        filtered_page(self, request, |scan| async move {
            if !sight.lists_user(user) {
                return Ok(Vec::new());
            }
            let edges = self.scan(feed, scan).await?;
            let ids: Vec<PostId> = edges.iter().map(Entry::far_end).collect();
            let posts = self.posts(&ids, Reach::Listed).await?;
            Ok(edges.iter().map(|edge| edge.key).zip(posts).collect())
        })
        .await
    }
}
