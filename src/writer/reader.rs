//! What a reader keeps for themselves: read marks, muted words, and whom they hear from.

use super::{Batch, Command};
use crate::model::RejectionCode::{Invalid, NotAllowed};
use crate::model::{
    Change, Error, Limit, MarkedList, Markers, MutedWord, NotificationId, NotificationKind,
    NotifyFrom, Result, SortKey, UserId,
};
use crate::text::Muting;

const MAX_MUTED_WORDS: usize = 200;

/// A marker never moves back, so devices can report in any order.
pub struct MarkRead {
    pub user: UserId,
    pub list: MarkedList,
    pub up_to: SortKey,
}

impl Command for MarkRead {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let stored = batch.get(|it| &mut it.markers, &self.user).await?.copied();
        let mut markers = stored
            .ok_or_else(|| Error::internal(format!("user {} has no read markers", self.user)))?;
        let marker = &mut markers.0[self.list as usize];
        if self.up_to > *marker {
            *marker = self.up_to;
            batch.rows.markers.set(self.user, markers);
            batch.log(Change::Marked(self.user, markers));
        }
        Ok(())
    }
}

/// They must be the user's.
pub struct MarkTheseRead(pub UserId, pub Vec<NotificationId>);

impl Command for MarkTheseRead {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if !self.1.is_empty() {
            batch.unsaved().read.extend(&self.1);
            batch.log(Change::Read(self.0, self.1.clone()));
        }
        Ok(())
    }
}

/// A word that is there in any spelling is replaced, or taken away. Doing either twice changes nothing.
pub struct SetMutedWord {
    pub user: UserId,
    pub word: MutedWord,
    pub present: bool,
}

impl Command for SetMutedWord {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if self.word.until.is_some_and(|until| until <= batch.now()) {
            return Err(Invalid.on("until", "until must be in the future"));
        }
        let mut words =
            batch.get(|it| &mut it.muted_words, &self.user).await?.cloned().unwrap_or_default();
        let key = Muting::key(&self.word.text);
        match (words.iter().position(|it| Muting::key(&it.text) == key), self.present) {
            (Some(at), true) => words[at].clone_from(&self.word),
            (Some(at), false) => drop(words.remove(at)),
            (None, true) if words.len() >= MAX_MUTED_WORDS => {
                let cause = format!("you can mute at most {MAX_MUTED_WORDS} words");
                return Err(NotAllowed
                    .on(None, cause)
                    .at_limit(Limit::MutedWords, MAX_MUTED_WORDS));
            }
            (None, true) => words.insert(0, self.word.clone()),
            (None, false) => {}
        }
        batch.set_muted_words(self.user, words).await
    }
}

/// Takes away those of this user's words whose time is up.
pub struct EndMutes(pub UserId);

impl Command for EndMutes {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let mut words =
            batch.get(|it| &mut it.muted_words, &self.0).await?.cloned().unwrap_or_default();
        words.retain(|it| it.until.is_none_or(|until| until > batch.now()));
        batch.set_muted_words(self.0, words).await
    }
}

pub struct SetNotifyFrom(pub UserId, pub NotificationKind, pub NotifyFrom);

impl Command for SetNotifyFrom {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self(user, kind, from) = *self;
        let before = batch.existing_user(user).await?.notify_from;
        if before.of(kind) != from {
            batch.edit_user(user).await?.notify_from = before.with(kind, from);
            if kind == NotificationKind::Mention {
                batch.refilter(user).await?;
            }
        }
        Ok(())
    }
}

impl Batch {
    async fn set_muted_words(&mut self, user: UserId, words: Vec<MutedWord>) -> Result<()> {
        if self.rows.muted_words.get(&user).map_or(&[][..], Vec::as_slice) == words {
            return Ok(());
        }
        if let Some(end) = words.iter().filter_map(|it| it.until).min() {
            self.log(Change::Timed(end));
        }
        self.rows.muted_words.set(user, Some(words).filter(|it| !it.is_empty()));
        self.refilter(user).await
    }

    /// Their streams start again, and so do those that they resume from before.
    async fn refilter(&mut self, user: UserId) -> Result<()> {
        let position = self.log(Change::Filtered(user));
        self.edit_user(user).await?.counts.hiding_changed = position;
        Ok(())
    }

    /// Nothing from before a user came is unread, which also keeps an import from alerting anyone.
    pub(super) fn start_markers(&mut self, user: UserId) {
        let posts = SortKey { time: self.list_time(), id: self.head().last_tid };
        self.rows.markers.set(user, Markers([posts, posts, SortKey::by_id(0)]));
    }
}
