//! What a batch's commands are going to read, fetched for all of them at once.

use super::Batch;
use super::relation::blocks_between;
use crate::model::{PostId, ReceiptKey, Result, Tie, UserId};

/// Only for speed: a command still asks the batch for each thing, which reads what is missing.
#[derive(Default)]
pub struct Needs<'a> {
    pub(super) users: Vec<UserId>,
    /// Each with the user who acts on it.
    pub(super) posts: Vec<(UserId, PostId)>,
    pub(super) ties: Vec<Tie>,
    /// Texts whose topics and mentions will be linked.
    pub(super) texts: Vec<&'a str>,
    pub(super) receipts: Vec<ReceiptKey>,
}

impl Batch {
    pub(super) async fn prefetch(&mut self, mut needs: Needs<'_>) -> Result<()> {
        let posts = std::mem::take(&mut needs.posts);
        self.load_posts(&posts.iter().map(|&(_, post)| post).collect::<Vec<_>>()).await?;
        for (user, post) in posts {
            let authors = self.posts.get(post).map(|post| [post.author, post.source_author]);
            for author in authors.into_iter().flatten().flatten() {
                needs.users.push(author);
                needs.ties.extend(blocks_between(user, author));
            }
        }
        self.load_users(&needs.users).await?;
        self.load_ties(&needs.ties).await?;
        self.load_receipts(&needs.receipts).await?;
        self.load_link_targets(&needs.texts).await
    }
}
