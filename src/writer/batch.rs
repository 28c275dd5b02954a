//! One transaction's work. Rows are edited in memory and written together, so that a hundred
//! posts take about as many statements as one.

use std::collections::HashMap;
use std::sync::Arc;

use super::Rules;
use super::event::Events;
use super::ledgers::Ledgers;
use super::loose_ends::LooseEnds;
use super::tracked::Tracked;
use crate::cache::Nudges;
use crate::model::{
    Accused, Change, Edge, Error, Evidence, Head, ListId, Mark, ModerationAction, NameKey,
    Notification, NotificationId, Occasion, Pair, Position, Post, PostId, Receipt, ReceiptKey,
    Removal, Result, Timestamp, Topic, TopicId, User, UserId, Word,
};
use crate::store::{OpenEras, PostLink, Store, Transaction};

pub struct Batch {
    transaction: Transaction,
    head: Head,
    first: Position,
    changes: Vec<Change>,
    rewrites_history: bool,
    edits: u64,
    pub(super) rules: Rules,
    pub(super) nudges: Arc<Nudges>,
    /// Whether it has begun a deletion that later steps must finish.
    pub(super) leaves_work: bool,
    pub(super) users: Tracked<UserId, User>,
    pub(super) topics: Tracked<TopicId, Topic>,
    pub(super) posts: Tracked<PostId, Post>,
    pub(super) names: HashMap<NameKey, Option<UserId>>,
    /// Everyone who has each, or had it when the batch began.
    pub(super) likenesses: HashMap<NameKey, Vec<UserId>>,
    pub(super) titles: HashMap<NameKey, Option<TopicId>>,
    /// The id of the edge of each pair that has been asked about, if it has one.
    pub(super) edges: HashMap<Pair, Option<i64>>,
    /// Likewise the notification of each occasion, with whether it stands.
    pub(super) occasions: HashMap<Occasion, Option<(Notification, bool)>>,
    pub(super) receipts: HashMap<ReceiptKey, Option<Receipt>>,
    /// The lengths of the lists of edges that have been asked about.
    pub(super) edge_counts: HashMap<ListId, i64>,
    pub(super) ledgers: Ledgers,
    pub(super) loose_ends: LooseEnds,
    pub(super) events: Events,
    pub(super) unsaved: Unsaved,
}

/// Writes to rows that are not tracked.
#[derive(Default)]
pub(super) struct Unsaved {
    pub unlinked: Vec<PostId>,
    pub links: Vec<PostLink>,
    pub edges: Vec<Edge>,
    pub removed_edges: Vec<Edge>,
    pub receipts: Vec<Receipt>,
    pub removals: Vec<(ListId, Removal)>,
    pub notifications: Vec<Notification>,
    /// Whether each of these notifications is now withdrawn.
    pub withdrawals: HashMap<NotificationId, bool>,
    /// Whose reports are resolved.
    pub settled: Vec<Accused>,
    pub actions: Vec<ModerationAction>,
    /// Each with its id, and when it was settled.
    pub evidence: Vec<(i64, Evidence, Option<Timestamp>)>,
    /// By key, each with its id. None takes an entry away.
    pub words: HashMap<String, Option<(i64, Word)>>,
}

impl Batch {
    pub(super) async fn begin(
        transaction: Transaction,
        rules: Rules,
        nudges: Arc<Nudges>,
    ) -> Result<Self> {
        let (mut head, now) = transaction.lock_head().await?;
        head.clock = head.clock.max(now.0);
        Ok(Self {
            transaction,
            first: Position::at(Timestamp(head.clock)).max(Position(head.position + 1)),
            head,
            changes: Vec::new(),
            rewrites_history: false,
            edits: 0,
            rules,
            nudges,
            leaves_work: false,
            users: Tracked::new(),
            topics: Tracked::new(),
            posts: Tracked::new(),
            names: HashMap::new(),
            likenesses: HashMap::new(),
            titles: HashMap::new(),
            edges: HashMap::new(),
            occasions: HashMap::new(),
            receipts: HashMap::new(),
            edge_counts: HashMap::new(),
            ledgers: Ledgers::default(),
            loose_ends: LooseEnds::default(),
            events: Events::default(),
            unsaved: Unsaved::default(),
        })
    }

    /// Takes over what the batch with this nonce knew, if that was the last to commit.
    pub(super) fn inherit(&self, nonce: i64, eras: OpenEras) {
        if nonce == self.head.nonce {
            self.transaction.assume(eras);
        }
    }

    /// Never earlier than any batch before.
    pub fn now(&self) -> Timestamp {
        Timestamp(self.head.clock)
    }

    pub fn head(&mut self) -> &mut Head {
        self.edits += 1;
        &mut self.head
    }

    pub(super) fn next_row_id(&mut self) -> i64 {
        self.head().last_row_id += 1;
        self.head.last_row_id
    }

    /// Where the next change will be logged.
    pub(super) fn next_position(&self) -> Position {
        Position(self.first.0 + self.changes.len() as i64)
    }

    pub(super) fn log(&mut self, change: Change) -> Position {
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

    /// What rewrites history has no positions to give them.
    pub(super) fn records_events(&self) -> bool {
        self.head.events_since.is_some() && !self.rewrites_history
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
    /// The caller rewrites history, and puts those posts in the search index itself.
    pub async fn spill(&mut self) -> Result<()> {
        self.save_the_rest().await?;
        self.posts = Tracked::new();
        Ok(())
    }

    /// Rises whenever the batch may have been changed.
    pub(super) fn edits(&self) -> u64 {
        self.edits + self.ledgers.edits()
    }

    pub(super) fn unsaved(&mut self) -> &mut Unsaved {
        self.edits += 1;
        &mut self.unsaved
    }

    /// Reads that do not see what the batch has yet to save.
    pub(super) fn saved(&self) -> &Store {
        &self.transaction
    }

    /// Reads that see everything which the batch has saved or can. This and `write` cost statements
    /// of their own, so they are not for what a request asks for.
    pub async fn read(&mut self) -> Result<&Store> {
        self.save().await?;
        Ok(&self.transaction)
    }

    pub async fn write(&mut self) -> Result<&Transaction> {
        self.save().await?;
        // The caller may change their rows.
        self.edits += 1 + std::mem::take(&mut self.ledgers).edits();
        Ok(&self.transaction)
    }

    pub async fn load_users(&mut self, ids: &[UserId]) -> Result<()> {
        let unread = self.users.unread(ids);
        let found = self.transaction.users(&unread).await?;
        self.users.remember(&unread, found.into_iter().map(|user| (user.id, user)));
        Ok(())
    }

    pub async fn load_topics(&mut self, ids: &[TopicId]) -> Result<()> {
        let unread = self.topics.unread(ids);
        let found = self.transaction.topics(&unread).await?;
        self.topics.remember(&unread, found.into_iter().map(|topic| (topic.id, topic)));
        Ok(())
    }

    pub async fn load_posts(&mut self, ids: &[PostId]) -> Result<()> {
        let unread = self.posts.unread(ids);
        let found = self.transaction.posts(&unread).await?;
        self.posts.remember(&unread, found.into_iter().map(|post| (post.id, post)));
        Ok(())
    }

    pub async fn user(&mut self, id: UserId) -> Result<Option<&User>> {
        if self.users.get(id).is_none() {
            self.load_users(&[id]).await?;
        }
        Ok(self.users.get(id))
    }

    pub async fn post(&mut self, id: PostId) -> Result<Option<&Post>> {
        if self.posts.get(id).is_none() {
            self.load_posts(&[id]).await?;
        }
        Ok(self.posts.get(id))
    }

    pub async fn edit_user(&mut self, id: UserId) -> Result<&mut User> {
        self.user(id).await?;
        self.edits += 1;
        self.users.edit(id).ok_or_else(|| Error::internal(format!("user {id} is missing")))
    }

    pub async fn edit_topic(&mut self, id: TopicId) -> Result<&mut Topic> {
        self.load_topics(&[id]).await?;
        self.edits += 1;
        self.topics.edit(id).ok_or_else(|| Error::internal(format!("topic {id} is missing")))
    }

    pub async fn edit_post(&mut self, id: PostId) -> Result<&mut Post> {
        self.post(id).await?;
        self.edits += 1;
        self.posts.edit(id).ok_or_else(|| Error::internal(format!("post {id} is missing")))
    }

    /// Writes everything but the commit, and says what mark it will lead to. None if there is
    /// nothing to commit.
    pub(super) async fn seal(mut self) -> Result<Option<(Transaction, Mark)>> {
        if self.edits() == 0 {
            // What its commands found already done may not have reached a synchronous standby, if
            // the primary has restarted since. A commit waits for that, and a rollback would not.
            self.transaction.commit().await?;
            return Ok(None);
        }
        // First, since they read, and the writes that follow can then travel together.
        let events = self.take_events().await?;
        self.index_edited_rows(&self.transaction).await?;
        self.save().await?;
        self.transaction.insert_events(&events).await?;
        self.log_edited_rows();
        self.head.position = self.first.0 + self.changes.len().max(1) as i64 - 1;
        if self.rewrites_history {
            self.changes = vec![Change::Reset];
            self.head.history_position = self.first.0;
        }
        self.head.nonce = rand::random();
        self.transaction.append_log(&self.head, self.first, &self.changes).await?;
        Ok(Some((self.transaction, Mark::from(&self.head))))
    }

    /// What rewrites history writes whole rows, since a repair may be of a column that no model holds.
    async fn save(&mut self) -> Result<()> {
        let transaction = &self.transaction;
        // Updates first: one may free a name that an insert takes.
        let (inserted, updated, saved) = self.users.take_unsaved();
        transaction.update_users(&updated, (!self.rewrites_history).then_some(&saved)).await?;
        transaction.insert_users(&inserted).await?;
        let (inserted, updated, _) = self.topics.take_unsaved();
        transaction.insert_topics(&inserted).await?;
        transaction.update_topics(&updated).await?;
        self.save_the_rest().await
    }

    async fn save_the_rest(&mut self) -> Result<()> {
        let transaction = &self.transaction;
        let (inserted, updated, saved) = self.posts.take_unsaved();
        transaction.insert_posts(&inserted).await?;
        transaction.update_posts(&updated, (!self.rewrites_history).then_some(&saved)).await?;

        let unsaved = std::mem::take(&mut self.unsaved);
        transaction.delete_links(&unsaved.unlinked).await?;
        transaction.insert_links(&unsaved.links).await?;
        // Removals first: a pair may have got a new edge since.
        transaction.delete_edges(&unsaved.removed_edges).await?;
        transaction.insert_edges(&unsaved.edges).await?;
        transaction.insert_notifications(&unsaved.notifications).await?;
        for at in [Some(self.now()), None] {
            let alike = unsaved
                .withdrawals
                .iter()
                .filter(|&(_, &is_withdrawn)| is_withdrawn == at.is_some());
            transaction.set_withdrawn(&alike.map(|(&id, _)| id).collect::<Vec<_>>(), at).await?;
        }
        // Before the ledgers, which may hold a report that was filed since.
        transaction.resolve_reports(&unsaved.settled, self.now()).await?;
        transaction.insert_evidence(unsaved.evidence).await?;
        self.ledgers.save(transaction, Timestamp(self.head.clock)).await?;
        transaction.save_words(unsaved.words).await?;
        transaction.insert_actions(unsaved.actions).await?;
        transaction.insert_receipts(unsaved.receipts).await?;
        transaction.insert_removals(&unsaved.removals).await
    }

    /// Counters are logged here, from the rows themselves, so that no command can forget one.
    fn log_edited_rows(&mut self) {
        self.changes.extend(self.users.edited().map(|(before, user)| match before {
            Some(before) if *user == User { counts: user.counts, ..before.clone() } => {
                Change::UserCounted(user.id, user.counts)
            }
            _ => Change::UserEdited(user.id),
        }));
        let barred = |user: &User| user.status.is_barred();
        let moved =
            self.users.edited().filter(|(before, user)| before.is_some_and(barred) != barred(user));
        self.changes.extend(moved.map(|(_, user)| Change::Barred(user.id, barred(user))));
        self.changes.extend(
            self.topics.edited().map(|(_, topic)| Change::TopicCounted(topic.id, topic.counts)),
        );
        let recounted = self
            .posts
            .edited()
            .filter(|(before, post)| before.is_some_and(|old| old.counts != post.counts));
        self.changes.extend(recounted.map(|(_, post)| Change::PostCounted(post.id, post.counts)));
    }
}
