//! One transaction's work. Rows are edited in memory and written together, so that a hundred
//! posts take about as many statements as one.

use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;

use super::pending::{Appended, DeferredWork, Events};
use super::rows::Rows;
use super::time::time_for_batch;
use crate::cache::NotificationQuota;
use crate::model::{
    Change, Community, CommunityId, Edge, ErasedAccount, Error, Head, Position, Post, PostId,
    Result, SortKey, Timestamp, Topic, TopicId, Touch, Touched, User, UserId,
};
use crate::store::{Store, Transaction};
use crate::writer::Rules;

pub struct Batch {
    pub(super) transaction: Transaction,
    pub(in crate::writer) head_as_found: Head,
    pub(super) head: Head,
    now: Timestamp,
    pub(super) first: Position,
    pub(super) changes: Vec<Change>,
    pub(super) rewrites_history: bool,
    edits: u64,
    pub(super) is_rehearsal: bool,
    /// Whether this rehearsal has asked for a row that the batch lacks.
    pub(super) has_guessed: bool,
    /// Whether a command has had the transaction to itself.
    pub(super) has_written_freely: bool,
    /// Whether it makes no event, notification or touch: an import, or the steps of a deletion.
    pub(in crate::writer) is_quiet: bool,
    pub(in crate::writer) rules: Rules,
    pub(in crate::writer) quota: Arc<NotificationQuota>,
    /// The notifications that each actor has caused each recipient, which the quota does not have yet.
    pub(in crate::writer) told: HashMap<(UserId, UserId), Vec<SortKey>>,
    /// Whether it has begun a deletion that later steps must finish.
    pub(in crate::writer) leaves_work: bool,
    pub(in crate::writer) erased: Vec<ErasedAccount>,
    pub rows: Box<Rows>,
    pub(in crate::writer) deferred: DeferredWork,
    pub(in crate::writer) events: Events,
    pub(in crate::writer) unsaved: Appended,
}

impl Batch {
    pub(super) async fn begin(
        transaction: Transaction,
        rules: Rules,
        quota: Arc<NotificationQuota>,
    ) -> Result<Self> {
        let (mut head, database_time) = transaction.lock_head().await?;
        let now = time_for_batch(database_time, Timestamp(head.clock));
        head.clock = head.clock.max(now.0);
        Ok(Self::on(transaction, head, now, rules, quota, Box::default()))
    }

    fn on(
        transaction: Transaction,
        head: Head,
        now: Timestamp,
        rules: Rules,
        quota: Arc<NotificationQuota>,
        rows: Box<Rows>,
    ) -> Self {
        Self {
            transaction,
            first: Position::at(Timestamp(head.clock)).max(Position(head.position + 1)),
            head_as_found: head.clone(),
            head,
            now,
            changes: Vec::new(),
            rewrites_history: false,
            edits: 0,
            is_rehearsal: false,
            has_guessed: false,
            has_written_freely: false,
            is_quiet: false,
            rules,
            quota,
            told: HashMap::default(),
            leaves_work: false,
            erased: Vec::new(),
            rows,
            deferred: DeferredWork::default(),
            events: Events::default(),
            unsaved: Appended::default(),
        }
    }

    /// As it began, but for the rows that it has read or wants. It must have saved nothing.
    pub(super) fn undone(mut self) -> Self {
        self.rows.revert();
        Self::on(self.transaction, self.head_as_found, self.now, self.rules, self.quota, self.rows)
    }

    /// For deadlines, leases and records. It goes back when the clock does.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// For what a list orders by time. It is never earlier than any batch before.
    pub fn list_time(&self) -> Timestamp {
        Timestamp(self.head.clock)
    }

    pub fn head(&mut self) -> &mut Head {
        self.edits += 1;
        &mut self.head
    }

    pub(in crate::writer) fn next_row_id(&mut self) -> i64 {
        self.head().last_row_id += 1;
        self.head.last_row_id
    }

    /// Where the next change will be logged.
    pub fn next_position(&self) -> Position {
        Position(self.first.0 + self.changes.len() as i64)
    }

    pub fn log(&mut self, change: Change) -> Position {
        self.edits += 1;
        let position = self.next_position();
        if self.rewrites_history {
            return self.first;
        }
        if change.rewrites_history() {
            self.head.history_position = position.0;
        }
        self.changes.push(change);
        position
    }

    /// Logs one reset in place of this batch's changes, for work that is too much to describe or
    /// that changes lists below their top.
    pub fn rewrite_history(&mut self) {
        self.edits += 1;
        self.rewrites_history = true;
    }

    pub fn is_rewriting_history(&self) -> bool {
        self.rewrites_history
    }

    /// A batch that rewrites history has no log positions to give to events.
    pub(in crate::writer) fn records_events(&self) -> bool {
        self.head.events_since.is_some() && !self.rewrites_history && !self.is_quiet
    }

    /// For a command that has the batch to itself.
    pub fn be_quiet(&mut self) {
        self.is_quiet = true;
    }

    /// Notes a change that no import of an older row may undo.
    pub(in crate::writer) fn touch(&mut self, what: Touched) {
        let is_erased = self.rows.users.get(&what.owner).is_some_and(|it| !it.exists());
        if !self.is_quiet && !is_erased {
            self.rows.touches.set(what, Touch { at: self.now, is_imported: false });
        }
    }

    /// Whether no user or post has ever been stored.
    pub fn is_database_empty(&self) -> bool {
        self.head.last_uid == 0 && self.head.last_tid == 0
    }

    /// Takes over another database's sequences, as a restore does.
    pub fn continue_from(&mut self, other: &Head) {
        self.rewrite_history();
        self.first = self.first.max(Position(other.position.saturating_add(1)));
        self.head = Head { clock: self.head.clock.max(other.clock), ..other.clone() };
    }

    /// Saves and forgets all but users and topics, so that a batch of any length fits in memory.
    /// The database must have been empty, and the caller rewrites history.
    pub async fn spill(&mut self) -> Result<()> {
        let Rows { users, names, topics, titles, .. } = &mut *self.rows;
        let (users, names, topics, titles) = (take(users), take(names), take(topics), take(titles));
        self.save().await?;
        self.edits += self.rows.edits();
        *self.rows = Rows { users, names, topics, titles, ..Rows::default() };
        Ok(())
    }

    pub(in crate::writer) async fn insert_edges_at_once(&self, edges: &[Edge]) -> Result<()> {
        self.transaction.insert_edges(edges).await
    }

    /// Rises whenever the batch may have been changed.
    pub(in crate::writer) fn edits(&self) -> u64 {
        self.edits + self.rows.edits()
    }

    pub(in crate::writer) fn unsaved(&mut self) -> &mut Appended {
        self.edits += 1;
        &mut self.unsaved
    }

    /// Reads that do not see what the batch has yet to save.
    pub fn saved(&self) -> &Store {
        &self.transaction
    }

    /// Reads that see everything which the batch has saved or can. This and `write` cost statements
    /// of their own, so they are not for what a request asks for.
    pub async fn read(&mut self) -> Result<&Store> {
        if self.has_guessed {
            return Err(Error::internal("a rehearsal cannot use the database"));
        }
        self.is_rehearsal = false;
        Box::pin(self.save()).await?;
        Ok(&self.transaction)
    }

    pub async fn write(&mut self) -> Result<&Transaction> {
        self.read().await?;
        self.edits += 1 + self.rows.edits();
        (*self.rows, self.has_written_freely) = (take(&mut *self.rows).logged(), true);
        Ok(&self.transaction)
    }

    pub async fn user(&mut self, id: UserId) -> Result<Option<&User>> {
        self.get(|it| &mut it.users, &id).await
    }

    pub async fn post(&mut self, id: PostId) -> Result<Option<&Post>> {
        self.get(|it| &mut it.posts, &id).await
    }

    pub async fn edit_user(&mut self, id: UserId) -> Result<&mut User> {
        self.user(id).await?;
        self.rows.users.edit(&id).ok_or_else(|| Error::internal(format!("user {id} is missing")))
    }

    pub async fn edit_topic(&mut self, id: TopicId) -> Result<&mut Topic> {
        self.load(|it| &mut it.topics, &[id]).await?;
        self.rows.topics.edit(&id).ok_or_else(|| Error::internal(format!("topic {id} is missing")))
    }

    pub async fn edit_community(&mut self, id: CommunityId) -> Result<&mut Community> {
        self.load(|it| &mut it.communities, &[id]).await?;
        self.rows
            .communities
            .edit(&id)
            .ok_or_else(|| Error::internal(format!("community {id} is missing")))
    }

    pub async fn edit_post(&mut self, id: PostId) -> Result<&mut Post> {
        self.post(id).await?;
        self.rows.posts.edit(&id).ok_or_else(|| Error::internal(format!("post {id} is missing")))
    }
}
