//! Bookmarks, and any other edge with no mark that a user makes to a post, a comment or a topic.
//! It takes back a like too.

use super::comment::no_such_comment;
use super::{Batch, Command};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    CommentId, EdgeKind, Error, ListId, Pair, PostId, Result, Target, TopicId, UserId,
};

/// Doing either twice changes nothing.
pub struct SetEdge {
    pub pair: Pair,
    pub present: bool,
}

impl Command for SetEdge {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.pair.owner)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let pair @ Pair { kind, owner, target } = self.pair;
        let is_new = self.present && batch.find_edge(pair).await?.is_none();
        match kind.rules().target {
            // What is taken back may be out of sight, and the answer must not say whether it exists.
            Target::Post | Target::Comment if !self.present => {}
            Target::Post => admit_post(batch, pair, is_new).await?,
            Target::Comment => admit_comment(batch, owner, CommentId(target), is_new).await?,
            Target::Topic => batch.known_topic(TopicId(target)).await.map(drop)?,
            Target::User | Target::Group | Target::Community => {
                return Err(Error::internal(format!("{kind:?} needs a command of its own")));
            }
        }
        if !self.present {
            return batch.remove_edges(&[pair]).await;
        }
        if !is_new {
            return Ok(());
        }
        if let Some((limit, things)) = kind.rules().limit
            && batch.edge_count(ListId::EdgesFrom(kind, owner)).await? >= limit
        {
            let cause = format!("you can have at most {limit} {things}");
            return Err(NotAllowed.on(None, cause).at_limit(things, limit));
        }
        batch.add_edge(pair).await
    }
}

async fn admit_post(
    batch: &mut Batch,
    Pair { kind, owner, target }: Pair,
    is_new: bool,
) -> Result<()> {
    if !is_new {
        return batch.known_post(owner, PostId(target)).await.map(drop);
    }
    let author = batch.live_post(owner, PostId(target)).await?.entry().author();
    if kind == EdgeKind::Pin && author != owner {
        return Err(NotAllowed.on("postId", "only its author can pin a post"));
    }
    Ok(())
}

async fn admit_comment(batch: &mut Batch, user: UserId, id: CommentId, is_new: bool) -> Result<()> {
    let (comment, post) = batch.known_comment(user, id).await?;
    if !is_new {
        return Ok(());
    }
    if !post.is_live()
        || !comment.is_live()
        || batch.stored_user(comment.author).await?.status.is_barred()
    {
        return Err(no_such_comment(id));
    }
    batch.refuse_if_blocked(user, comment.author, "commentId").await
}
