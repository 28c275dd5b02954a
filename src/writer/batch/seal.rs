//! The end of a batch: its deferred work, its rows, and its entry in the log.

use super::pending::DeferredWork;
use super::rows::Rows;
use crate::model::{Change, Community, ErasedAccount, LogBatch, Result, User, Watermark};
use crate::store::{Notices, Transaction};
use crate::writer::Batch;

/// A batch that lacks only its commit.
pub(super) struct Sealed {
    pub transaction: Transaction,
    pub entry: LogBatch,
    /// The nonce of the batch before it.
    pub follows: i64,
    /// For the batch after it.
    pub rows: Box<Rows>,
    /// The weight of the text that it adds to what the search index lacks.
    pub unindexed: i64,
    pub erased: Vec<ErasedAccount>,
}

impl Batch {
    pub(super) async fn run_deferred(&mut self) -> Result<()> {
        let DeferredWork {
            removed_comments,
            removed_posts,
            edited_posts,
            narrowed_posts,
            unlisted_posts,
            pictures,
        } = std::mem::take(&mut self.deferred);
        self.prune(&removed_comments).await?;
        self.tell_reposters_later(&edited_posts).await?;
        // Before removals delete the notifications that it looks for.
        if !narrowed_posts.is_empty() {
            for user in self.read().await?.losers_of_notifications(&narrowed_posts).await? {
                // With no post, since a stream keeps silent about one that its viewer has lost.
                self.log(Change::Unnotified(user, None));
            }
        }
        if !removed_comments.is_empty() {
            self.unnotify(Notices::Comments(&removed_comments)).await?;
        }
        if !removed_posts.is_empty() {
            self.purge_posts(&removed_posts).await?;
        }
        let revised =
            unlisted_posts.iter().filter(|it| it.edits.is_some() && removed_posts.contains(&it.id));
        let revised = Vec::from_iter(revised.map(|post| post.id));
        if !revised.is_empty() {
            self.write().await?.delete_revisions(&revised).await?;
        }
        if !unlisted_posts.is_empty() {
            self.refresh_last_posts(&unlisted_posts).await?;
        }
        self.settle_pictures(pictures).await
    }

    /// None if there is nothing to commit.
    pub(super) async fn seal(mut self) -> Result<Option<Sealed>> {
        if self.edits() == 0 {
            // What its commands found already done may not have reached a synchronous standby, if
            // the primary has restarted since. A commit waits for that, and a rollback would not.
            self.transaction.commit().await?;
            return Ok(None);
        }
        // Events come first, since they read, and the writes that follow can then travel together.
        let events = self.take_events().await?;
        let (text_changes, unindexed) = self.text_changes();
        Box::pin(self.save()).await?;
        self.transaction.insert_text_changes(text_changes).await?;
        self.transaction.insert_events(&events).await?;
        self.transaction.save_erased_accounts(&self.erased).await?;
        self.log_edited_rows();
        self.head.position = self.first.0 + self.changes.len().max(1) as i64 - 1;
        if self.rewrites_history {
            self.changes = vec![Change::Reset];
            self.head.history_position = self.first.0;
        }
        self.head.nonce = rand::random();
        self.transaction.append_log(&self.head, self.first, &self.changes).await?;
        for ((actor, recipient), keys) in self.told {
            keys.into_iter().for_each(|key| self.quota.add(actor, recipient, key));
        }
        // A freed name leads to its last owner until the batch ends.
        let is_stale = self.has_written_freely
            || self.changes.iter().any(|it| matches!(it, Change::Reset | Change::NameFreed(_)));
        let Watermark { position, nonce, newest, .. } = Watermark::from(&self.head);
        Ok(Some(Sealed {
            transaction: self.transaction,
            entry: LogBatch {
                first: self.first,
                last: position,
                nonce,
                newest,
                changes: self.changes,
            },
            follows: self.head_as_found.nonce,
            rows: if is_stale { Box::default() } else { self.rows.worth_keeping().into() },
            unindexed,
            // An import's are in its files.
            erased: if self.is_quiet { Vec::new() } else { self.erased },
        }))
    }

    /// Counters are logged here, from the rows themselves, so that no command can forget one.
    fn log_edited_rows(&mut self) {
        self.changes.extend(self.rows.users.edited().map(|(before, user)| match before {
            Some(before) if *user == User { counts: user.counts, ..before.clone() } => {
                Change::UserCounted(user.id, user.counts)
            }
            _ => Change::UserEdited(user.id),
        }));
        let barred = |user: &User| user.status.is_barred();
        let moved = self
            .rows
            .users
            .edited()
            .filter(|(before, user)| before.is_some_and(barred) != barred(user));
        self.changes.extend(moved.map(|(_, user)| Change::Barred(user.id, barred(user))));
        let is_private = |user: &User| user.is_private;
        let turned = self
            .rows
            .users
            .edited()
            .filter(|(before, user)| before.is_some_and(is_private) != user.is_private);
        self.changes.extend(turned.map(|(_, user)| Change::Privacy(user.id, user.is_private)));
        self.changes.extend(
            self.rows
                .topics
                .edited()
                .map(|(_, topic)| Change::TopicCounted(topic.id, topic.counts)),
        );
        self.changes.extend(self.rows.communities.edited().map(|(before, it)| match before {
            Some(before) if *it == Community { counts: it.counts, ..before.clone() } => {
                Change::CommunityCounted(it.id, it.counts)
            }
            _ => Change::CommunityEdited(it.id),
        }));
        let recounted = self.rows.posts.edited().filter(|(before, post)| {
            before.is_some_and(|old| (old.counts, &old.tallies) != (post.counts, &post.tallies))
        });
        self.changes.extend(
            recounted
                .map(|(_, post)| Change::PostCounted(post.id, post.counts, post.tallies.clone())),
        );
    }
}
