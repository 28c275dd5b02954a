//! Events are stored with what causes them, and only while someone is there to read them.

use std::collections::HashMap;

use crate::model::{
    About, Change, EdgeKind, Event, EventId, EventKind, KeyScope, Notification, NotificationKind,
    Pair, Post, Relation, Result, User, UserId,
};
use crate::text::Muting;
use crate::writer::Batch;

impl Batch {
    pub(in crate::writer) fn emit(&mut self, kind: EventKind, about: About) {
        self.emit_as(self.events.actor, kind, about);
    }

    pub(in crate::writer) fn emit_as(
        &mut self,
        actor: Option<UserId>,
        kind: EventKind,
        about: About,
    ) {
        self.emit_unless(actor, kind, about, Vec::new);
    }

    pub(in crate::writer) fn emit_erased(&mut self, user: &User) {
        self.emit(EventKind::UserErased, About::user(user.id));
        if self.records_events()
            && let Some((event, _)) = self.events.pending.last_mut()
        {
            event.erased_external_id.clone_from(&user.external_id);
        }
    }

    /// The app pushes these, so there is none for a notification that its recipient hides.
    pub(super) fn emit_notified(
        &mut self,
        &Notification { recipient, kind, cause, .. }: &Notification,
    ) {
        let (post, comment, detail) = (cause.post, cause.comment, Some(kind as i64));
        let like = post.filter(|_| kind == NotificationKind::Like);
        let like = like
            .and_then(|it| self.rows.edges.get(&Pair::to_post(EdgeKind::Like, cause.actor, it)));
        let mark = like.map(|it| it.1).unwrap_or_default();
        let about = About {
            user: Some(recipient),
            post,
            comment,
            community: cause.community,
            detail,
            mark,
        };
        let host = cause.post.and_then(|it| self.rows.posts.get(&it)?.author);
        let hidings = || {
            let shown = [cause.actor].into_iter().chain(cause.source_author);
            let blocks = shown
                .clone()
                .chain(host)
                .flat_map(|it| Pair::both_ways(Relation::Block, recipient, it));
            shown.map(|it| Pair::tie(Relation::Mute, recipient, it)).chain(blocks).collect()
        };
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
        if self.records_events() {
            let id = EventId(self.log(Change::Event).0);
            let event =
                Event { id, kind, actor, about, created_at: self.now(), erased_external_id: None };
            self.events.pending.push((event, ties()));
        }
    }

    pub(in crate::writer) async fn take_events(&mut self) -> Result<Vec<Event>> {
        let mut pending = std::mem::take(&mut self.events.pending);
        self.drop_the_muted(&mut pending).await?;
        self.load_possible_edges(&Vec::from_iter(pending.iter().flat_map(|it| &it.1).copied()))
            .await?;
        let is_wanted =
            |(_, ties): &(_, Vec<Pair>)| ties.iter().all(|tie| self.rows.edges.get(tie).is_none());
        Ok(pending.into_iter().filter(is_wanted).map(|(event, _)| event).collect())
    }

    /// Takes out those for notifications that a muted word hides.
    async fn drop_the_muted(&mut self, pending: &mut Vec<(Event, Vec<Pair>)>) -> Result<()> {
        let reader = |batch: &Self, event: &Event| {
            let user = batch
                .rows
                .users
                .get(&event.about.user.filter(|_| event.kind == EventKind::Notified)?)?;
            event.about.post.filter(|_| user.may_hide()).map(|post| (user.id, post))
        };
        let (users, posts): (Vec<_>, Vec<_>) =
            pending.iter().filter_map(|it| reader(self, &it.0)).unzip();
        self.load(|it| &mut it.muted_words, &users).await?;
        let posts = Vec::from_iter(
            users
                .iter()
                .zip(posts)
                .filter(|it| self.rows.muted_words.get(it.0).is_some())
                .map(|it| it.1),
        );
        self.load(|it| &mut it.posts, &posts).await?;
        let quoted = Vec::from_iter(
            posts.iter().filter_map(|it| self.rows.posts.get(it)).flat_map(Post::parents),
        );
        self.load(|it| &mut it.posts, &quoted).await?;
        let (rows, mut mutings) = (&self.rows, HashMap::new());
        let mut is_muted = |event: &Event| {
            let (user, post) = reader(self, event)?;
            let (words, post) = (rows.muted_words.get(&user)?, rows.posts.get(&post)?);
            let muting = mutings.entry(user).or_insert_with(|| Muting::from((user, words.clone())));
            let quoted = post
                .parents()
                .filter_map(|it| rows.posts.get(&it))
                .filter(|it| it.audience.is_public());
            let comment = event.about.comment.and_then(|it| rows.comments.get(&it));
            Some(
                quoted.chain([post]).any(|it| muting.hides_post(it))
                    || comment.is_some_and(|it| muting.hides_comment(it)),
            )
        };
        pending.retain(|it| is_muted(&it.0) != Some(true));
        Ok(())
    }

    /// For after a key or a webhook has come or gone.
    pub(in crate::writer) async fn record_events_if_wanted(&mut self) -> Result<()> {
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
