//! Events are stored with what causes them, and only while someone is there to read them.

use super::Batch;
use crate::model::{
    About, Change, Event, EventId, EventKind, KeyScope, Notification, Pair, Relation, Result,
    UserId,
};

#[derive(Default)]
pub(super) struct Events {
    /// On whose behalf the running command acts.
    pub actor: Option<UserId>,
    /// For the steps of a deletion, whose one event has been recorded.
    pub are_left_out: bool,
    /// Each with the ties that would make it unwanted.
    pending: Vec<(Event, Vec<Pair>)>,
}

impl Batch {
    pub(super) fn emit(&mut self, kind: EventKind, about: About) {
        self.emit_as(self.events.actor, kind, about);
    }

    pub(super) fn emit_as(&mut self, actor: Option<UserId>, kind: EventKind, about: About) {
        self.emit_unless(actor, kind, about, Vec::new);
    }

    /// The app pushes these, so there is none for a notification that its recipient hides.
    pub(super) fn emit_notified(
        &mut self,
        &Notification { recipient, kind, cause, .. }: &Notification,
    ) {
        let (post, comment, detail) = (cause.post, cause.comment, Some(kind as i64));
        let about = About { user: Some(recipient), post, comment, detail };
        let hidings =
            |user| [Relation::Block, Relation::Mute].map(|it| Pair::tie(it, recipient, user));
        let hidings =
            || [cause.actor].into_iter().chain(cause.source_author).flat_map(hidings).collect();
        self.emit_unless(
            Some(cause.actor).filter(|&it| it != UserId::NOBODY),
            EventKind::Notified,
            about,
            hidings,
        );
    }

    fn emit_unless(
        &mut self,
        actor: Option<UserId>,
        kind: EventKind,
        about: About,
        ties: impl FnOnce() -> Vec<Pair>,
    ) {
        if self.records_events() && !self.events.are_left_out {
            let id = EventId(self.log(Change::Event).0);
            let event = Event { id, kind, actor, about, created_at: self.now() };
            self.events.pending.push((event, ties()));
        }
    }

    pub(super) async fn take_events(&mut self) -> Result<Vec<Event>> {
        let pending = std::mem::take(&mut self.events.pending);
        self.load_edges(&Vec::from_iter(pending.iter().flat_map(|it| &it.1).copied())).await?;
        let is_wanted =
            |(_, ties): &(_, Vec<Pair>)| ties.iter().all(|tie| self.edges[tie].is_none());
        Ok(pending.into_iter().filter(is_wanted).map(|(event, _)| event).collect())
    }

    /// For after a key or a webhook has come or gone.
    pub(super) async fn record_events_if_wanted(&mut self) -> Result<()> {
        let store = self.read().await?;
        let has_reader =
            store.keys().await?.iter().any(|key| key.is_live() && key.scopes.has(KeyScope::Events));
        let is_wanted = has_reader || !store.webhooks().await?.is_empty();
        let start = self.next_position().0;
        let since = &mut self.head().events_since;
        *since = since.or(Some(start)).filter(|_| is_wanted);
        Ok(())
    }
}
