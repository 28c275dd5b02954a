//! What a batch's commands are going to read, fetched for all of them at once.

use super::Batch;
use crate::model::{Pair, PostId, ReceiptKey, Relation, Result, UserId};

/// Only for speed: a command still asks the batch for each thing, which reads what is missing.
#[derive(Default)]
pub struct Needs<'a> {
    pub(super) users: Vec<UserId>,
    /// Each with the user who acts on it.
    pub(super) posts: Vec<(UserId, PostId)>,
    /// Edges that will be asked about.
    pub(super) edges: Vec<Pair>,
    /// Edges that may be added or removed.
    pub(super) changed_edges: Vec<Pair>,
    /// Texts whose topics and mentions will be linked, each with its author.
    pub(super) texts: Vec<(UserId, &'a str)>,
    pub(super) receipts: Vec<ReceiptKey>,
}

impl Needs<'_> {
    pub(super) fn ties_between(&mut self, relation: Relation, a: UserId, b: UserId) {
        self.edges.extend(Pair::both_ways(relation, a, b));
    }
}

impl Batch {
    pub(super) async fn prefetch(&mut self, mut needs: Needs<'_>) -> Result<()> {
        let posts = std::mem::take(&mut needs.posts);
        self.load_posts(&posts.iter().map(|&(_, post)| post).collect::<Vec<_>>()).await?;
        for (user, post) in posts {
            let Some(post) = self.posts.get(post) else { continue };
            if !post.audience.is_public() {
                needs.ties_between(Relation::Follow, user, post.entry().author);
            }
            for author in [post.author, post.source_author].into_iter().flatten() {
                needs.users.push(author);
                needs.ties_between(Relation::Block, user, author);
            }
        }
        self.load_users(&needs.users).await?;
        self.prepare_edges(&needs.changed_edges).await?;
        needs.edges.extend(self.load_link_targets(&needs.texts).await?);
        self.load_edges(&needs.edges).await?;
        self.load_receipts(&needs.receipts).await
    }
}
