use entity::event::{Column, Entity, Model};
use sea_orm::EntityTrait;

use super::{Store, Transaction};
use crate::model::{
    About, CommentId, Direction, Event, EventId, EventKind, EventKinds, Mark, Position, PostId,
    Result, Scan, SortKey, Span, Timestamp, UserId,
};

impl Store {
    /// Oldest first.
    pub async fn events(
        &self,
        [after, up_to]: [Position; 2],
        kinds: EventKinds,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let span = Span { above: SortKey::by_id(after.0), up_to: SortKey::by_id(up_to.0) };
        let kinds = kinds.listed().map(|kinds| kinds.iter().map(|&kind| kind as i16).collect());
        let scan = Scan::new(span, Direction::Newer, limit);
        let rows =
            self.rows_of_kinds(Entity::find(), [Column::Kind, Column::Id], kinds, scan).await?;
        Ok(rows.into_iter().filter_map(event).collect())
    }

    pub async fn events_numbered(&self, ids: &[EventId]) -> Result<Vec<Event>> {
        let rows = self.rows_with::<Entity>(Column::Id, ids.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().filter_map(event).collect())
    }
}

impl Transaction {
    pub async fn insert_events(&self, events: &[Event]) -> Result<()> {
        let row = |&Event { id, kind, actor, about, created_at, ref erased_external_id }| Model {
            external_id: erased_external_id.clone().unwrap_or_default(),
            id: id.0,
            kind: kind as i16,
            actor_uid: actor.map(i64::from),
            uid: about.user.map(i64::from),
            tid: about.post.map(i64::from),
            comment_id: about.comment.map(i64::from),
            detail: about.detail,
            mark: about.mark.0,
            community_id: about.community.map(i64::from),
            created_at: created_at.0,
        };
        self.insert(events.iter().map(row).collect::<Vec<_>>()).await
    }
}

fn event(row: Model) -> Option<Event> {
    Some(Event {
        id: EventId(row.id),
        kind: EventKind::from_repr(row.kind)?,
        actor: row.actor_uid.map(UserId),
        about: About {
            user: row.uid.map(UserId),
            post: row.tid.map(PostId),
            comment: row.comment_id.map(CommentId),
            detail: row.detail,
            mark: Mark(row.mark),
            community: row.community_id.map(Into::into),
        },
        created_at: Timestamp(row.created_at),
        erased_external_id: Some(row.external_id).filter(|id| !id.is_empty()),
    })
}
