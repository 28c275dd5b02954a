//! Muted words, and whom a user hears from.

use std::sync::Arc;

use futures_util::future::join_all;

use super::{Caller, Services, input};
use crate::model::{
    MutedWord, NotificationKind, NotifyFrom, NotifyPreferences, Result, Timestamp, User,
};
use crate::text::Muting;
use crate::writer::reader::{EndMutes, SetMutedWord, SetNotifyFrom};

const MAX_WORD: usize = 80;
const USERS_PER_STEP: u64 = 256;

impl Services {
    pub(super) async fn end_mutes(&self) -> Result<Option<Timestamp>> {
        let (ends, now) = (self.database.log.mute_ends(USERS_PER_STEP).await?, Timestamp::now());
        let due = ends.iter().filter(|it| it.1 <= now).map(|it| self.writer.run(EndMutes(it.0)));
        join_all(Vec::from_iter(due)).await.into_iter().collect::<Result<()>>()?;
        Ok(ends.first().map(|it| it.1))
    }
}

impl Caller {
    pub(super) async fn own_muting(&self) -> Result<Option<Arc<Muting>>> {
        let Some(viewer) = self.viewer() else { return Ok(None) };
        self.muting_of(self.user(viewer).await?.as_deref()).await
    }

    pub async fn muted_words(&self, owner: &User) -> Result<Vec<MutedWord>> {
        self.must_be(owner.id)?;
        Ok(self.muting_of(Some(owner)).await?.map(|it| it.words.clone()).unwrap_or_default())
    }

    pub async fn set_muted_word(
        &self,
        text: &str,
        until: Option<Timestamp>,
        present: bool,
    ) -> Result<()> {
        let (user, text) = (self.signed_in()?.user, input::line("text", text, MAX_WORD)?);
        // What is only ornament has no spelling, and would be found everywhere.
        input::required("text", &Muting::key(&text), usize::from(u16::MAX))?;
        self.write(SetMutedWord { user, word: MutedWord { text, until }, present }).await
    }

    pub fn notify_preferences(&self, owner: &User) -> Result<NotifyPreferences> {
        self.must_be(owner.id).map(|()| owner.notify_from)
    }

    pub async fn set_notify_from(&self, kind: NotificationKind, from: NotifyFrom) -> Result<()> {
        self.write(SetNotifyFrom(self.signed_in()?.user, kind, from)).await
    }
}
