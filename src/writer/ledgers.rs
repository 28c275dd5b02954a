//! A batch's ledgers, and how each is read and saved.

use std::collections::HashSet;

use super::Batch;
use super::ledger::Ledger;
use crate::model::{
    Accused, Comment, CommentId, Markers, PostId, Report, ReportId, Result, Subject, Token,
    TokenId, UserId,
};
use crate::store::Transaction;

#[derive(Default)]
pub(super) struct Ledgers {
    pub comments: Ledger<CommentId, Comment>,
    pub identities: Ledger<Subject, UserId>,
    pub markers: Ledger<UserId, Markers>,
    /// Their hashes.
    pub passwords: Ledger<UserId, String>,
    pub reports: Ledger<ReportId, Report>,
    pub tokens: Ledger<TokenId, Token>,
    /// Those whose every token has been read.
    token_owners: HashSet<UserId>,
    /// Reporters, each with someone about whom their open reports have been read.
    pub filings: HashSet<(UserId, Accused)>,
    /// Whether a post has ever been reported. Never set, only read.
    pub reported: Ledger<PostId, ()>,
}

impl Ledgers {
    pub fn edits(&self) -> u64 {
        let Self { comments, identities, markers, passwords, reports, tokens, .. } = self;
        comments.edits
            + identities.edits
            + markers.edits
            + passwords.edits
            + reports.edits
            + tokens.edits
    }

    pub async fn save(&mut self, transaction: &Transaction) -> Result<()> {
        fn values<K, V>(rows: Vec<(K, V)>) -> Vec<V> {
            rows.into_iter().map(|(_, row)| row).collect()
        }
        let Self { comments, identities, markers, passwords, reports, tokens, .. } = self;
        transaction.save_comments(values(comments.take_unsaved().0)).await?;
        transaction.save_identities(identities.take_unsaved().0).await?;
        transaction.save_reports(values(reports.take_unsaved().0)).await?;
        let (stored, deleted) = markers.take_unsaved();
        transaction.save_markers(&stored).await?;
        transaction.delete_markers(&deleted).await?;
        let (stored, deleted) = passwords.take_unsaved();
        transaction.save_passwords(stored).await?;
        transaction.delete_passwords(&deleted).await?;
        let (stored, deleted) = tokens.take_unsaved();
        transaction.insert_tokens(&values(stored)).await?;
        transaction.delete_tokens(&deleted).await
    }
}

impl Batch {
    pub(super) async fn load_comments(&mut self, ids: &[CommentId]) -> Result<()> {
        let unread = self.ledgers.comments.unread(ids);
        let found = self.saved().comments(&unread).await?;
        self.ledgers.comments.remember(&unread, found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    pub async fn load_identities(&mut self, subjects: &[Subject]) -> Result<()> {
        let unread = self.ledgers.identities.unread(subjects);
        let found = self.saved().identities(&unread).await?;
        self.ledgers.identities.remember(&unread, found);
        Ok(())
    }

    pub(super) async fn load_markers(&mut self, users: &[UserId]) -> Result<()> {
        let unread = self.ledgers.markers.unread(users);
        let found = self.saved().markers(&unread).await?;
        self.ledgers.markers.remember(&unread, found);
        Ok(())
    }

    pub(super) async fn load_passwords(&mut self, users: &[UserId]) -> Result<()> {
        let unread = self.ledgers.passwords.unread(users);
        let found = self.saved().password_hashes(&unread).await?;
        self.ledgers.passwords.remember(&unread, found);
        Ok(())
    }

    pub(super) async fn load_tokens(&mut self, ids: &[TokenId]) -> Result<()> {
        let unread = self.ledgers.tokens.unread(ids);
        let found = self.saved().tokens_numbered(&unread).await?;
        self.ledgers.tokens.remember(&unread, found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    pub(super) async fn load_tokens_of(&mut self, users: &[UserId]) -> Result<()> {
        let mut unread = users.to_vec();
        unread.retain(|&user| self.ledgers.token_owners.insert(user));
        let found = self.saved().every_token_of(&unread).await?;
        self.ledgers.tokens.remember(&[], found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }
}
