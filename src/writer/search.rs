//! Keeps the search indexes in step with the rows that a batch edited.

use super::Batch;
use crate::model::{Post, Result, SortKey, Topic, User};
use crate::store::{Corpus, Transaction};

impl Batch {
    pub(super) async fn index_edited_rows(&self, transaction: &Transaction) -> Result<()> {
        let corpora = [
            (
                Corpus::Posts,
                edits(
                    self.posts.edited(),
                    |a, b| a.content == b.content,
                    |post: &Post| (post.key(), post.content.to_string()),
                ),
            ),
            (
                Corpus::Users,
                edits(
                    self.users.edited(),
                    |a, b| (&a.name, &a.display_name) == (&b.name, &b.display_name),
                    |user: &User| (SortKey::by_id(user.id.0), user.searchable()),
                ),
            ),
            (
                Corpus::Topics,
                edits(
                    self.topics.edited(),
                    |a, b| a.title == b.title,
                    |topic: &Topic| (SortKey::by_id(topic.id.0), topic.title.clone()),
                ),
            ),
        ];
        for (corpus, (stale, texts)) in corpora {
            transaction.unindex(corpus, &stale).await?;
            transaction.index(corpus, texts).await?;
        }
        Ok(())
    }
}

/// The ids whose old terms must go, and the texts to index.
fn edits<'a, T: 'a>(
    edited: impl Iterator<Item = (Option<&'a T>, &'a T)>,
    has_same_text: fn(&T, &T) -> bool,
    text: fn(&T) -> (SortKey, String),
) -> (Vec<i64>, Vec<(SortKey, String)>) {
    let (mut stale, mut texts) = (Vec::new(), Vec::new());
    for (before, after) in
        edited.filter(|(before, after)| before.is_none_or(|before| !has_same_text(before, after)))
    {
        let (key, text) = text(after);
        stale.extend(before.map(|_| key.id));
        texts.push((key, text));
    }
    (stale, texts)
}
