//! A batch's ledgers, and how each is read and saved.

use std::collections::{HashMap, HashSet};

use super::Batch;
use super::ledger::Ledger;
use crate::model::{
    Accused, Comment, CommentId, Group, GroupId, Markers, Picture, PictureKey, PostId, Report,
    ReportId, Result, Revision, Subject, Submission, SubmissionId, Timestamp, Token, TokenId,
    UserId,
};
use crate::store::Transaction;

#[derive(Default)]
pub(super) struct Ledgers {
    pub comments: Ledger<CommentId, Comment>,
    pub identities: Ledger<Subject, UserId>,
    pub groups: Ledger<GroupId, Group>,
    /// Those whose every group has been read.
    group_owners: HashSet<UserId>,
    pub markers: Ledger<UserId, Markers>,
    /// Their hashes.
    pub passwords: Ledger<UserId, String>,
    pub reports: Ledger<ReportId, Report>,
    pub tokens: Ledger<TokenId, Token>,
    /// Those whose every token has been read.
    token_owners: HashSet<UserId>,
    /// Reporters, each with something about which their open reports have been read.
    pub filings: HashSet<(UserId, Accused)>,
    /// The posts and comments for which a report has been read, if they have one.
    pub accused: HashSet<Accused>,
    pub submissions: Ledger<SubmissionId, Submission>,
    /// How many submissions were waiting when it was asked, and have been made since.
    pub waiting: HashMap<UserId, i64>,
    pub pictures: Ledger<PictureKey, Picture>,
    /// How much of their quota each had used when it was asked, and has since.
    pub charges: HashMap<UserId, i64>,
    /// By slot. They are only written.
    pub revisions: Ledger<(PostId, i16), Revision>,
}

impl Ledgers {
    pub fn edits(&self) -> u64 {
        let Self { comments, identities, markers, passwords, reports, submissions, tokens, .. } =
            self;
        comments.edits
            + identities.edits
            + markers.edits
            + passwords.edits
            + reports.edits
            + submissions.edits
            + tokens.edits
            + self.groups.edits
            + self.pictures.edits
            + self.revisions.edits
    }

    pub async fn save(&mut self, transaction: &Transaction, now: Timestamp) -> Result<()> {
        fn values<K, V>(rows: Vec<(K, V)>) -> Vec<V> {
            rows.into_iter().map(|(_, row)| row).collect()
        }
        let Self { comments, identities, markers, passwords, reports, submissions, tokens, .. } =
            self;
        transaction.save_comments(values(comments.take_unsaved().0)).await?;
        transaction.save_identities(identities.take_unsaved().0).await?;
        transaction.save_reports(values(reports.take_unsaved().0), now).await?;
        transaction.save_submissions(values(submissions.take_unsaved().0)).await?;
        let (stored, deleted) = markers.take_unsaved();
        transaction.save_markers(&stored).await?;
        transaction.delete_markers(&deleted).await?;
        let (stored, deleted) = passwords.take_unsaved();
        transaction.save_passwords(stored).await?;
        transaction.delete_passwords(&deleted).await?;
        let (stored, deleted) = tokens.take_unsaved();
        transaction.insert_tokens(&values(stored)).await?;
        transaction.delete_tokens(&deleted).await?;
        let (stored, deleted) = self.groups.take_unsaved();
        transaction.save_groups(values(stored)).await?;
        transaction.delete_groups(&deleted).await?;
        let (stored, deleted) = self.pictures.take_unsaved();
        transaction.save_pictures(values(stored)).await?;
        transaction.delete_pictures(&deleted).await?;
        transaction.save_revisions(values(self.revisions.take_unsaved().0)).await
    }
}

impl Batch {
    pub async fn load_comments(&mut self, ids: &[CommentId]) -> Result<()> {
        let unread = self.ledgers.comments.unread(ids);
        let found = self.saved().comments(&unread).await?;
        self.ledgers.comments.remember(&unread, found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    pub(super) async fn load_groups(&mut self, ids: &[GroupId]) -> Result<()> {
        let unread = self.ledgers.groups.unread(ids);
        let found = self.saved().groups(&unread).await?;
        self.ledgers.groups.remember(&unread, found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    pub(super) async fn load_groups_of(&mut self, owners: &[UserId]) -> Result<()> {
        let mut unread = owners.to_vec();
        unread.retain(|&owner| self.ledgers.group_owners.insert(owner));
        let found = self.saved().groups_of(&unread).await?;
        self.ledgers.groups.remember(&[], found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    pub async fn load_identities(&mut self, subjects: &[Subject]) -> Result<()> {
        let unread = self.ledgers.identities.unread(subjects);
        let found = self.saved().identities(&unread).await?;
        self.ledgers.identities.remember(&unread, found);
        Ok(())
    }

    pub(super) async fn load_submissions(&mut self, ids: &[SubmissionId]) -> Result<()> {
        let unread = self.ledgers.submissions.unread(ids);
        let found = self.saved().submissions_numbered(&unread).await?;
        self.ledgers.submissions.remember(&unread, found.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    pub(super) async fn load_waiting_counts(&mut self, authors: &[UserId]) -> Result<()> {
        let mut unread = authors.to_vec();
        unread.retain(|author| !self.ledgers.waiting.contains_key(author));
        let found = self.saved().waiting_counts(&unread).await?;
        self.ledgers.waiting.extend(unread.into_iter().map(|author| (author, 0)).chain(found));
        Ok(())
    }

    pub(super) async fn load_pictures(&mut self, keys: &[PictureKey]) -> Result<()> {
        let unread = self.ledgers.pictures.unread(keys);
        let found = self.saved().pictures(&unread).await?;
        self.ledgers.pictures.remember(&unread, found.into_iter().map(|it| (it.key, it)));
        Ok(())
    }

    pub(super) async fn load_charges(&mut self, owners: &[UserId]) -> Result<()> {
        let mut unread = owners.to_vec();
        unread.retain(|owner| !self.ledgers.charges.contains_key(owner));
        let found = self.saved().picture_charges(&unread).await?;
        self.ledgers.charges.extend(unread.into_iter().map(|owner| (owner, 0)).chain(found));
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
