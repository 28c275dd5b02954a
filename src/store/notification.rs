use entity::notification::{self, Column};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect};

use super::{Store, Transaction};
use crate::model::{
    Cause, CommentId, Notification, NotificationId, NotificationKind, PostId, Result, Timestamp,
    UserId,
};

/// The notifications that something caused.
#[derive(Clone, Copy)]
pub enum Notices<'a> {
    /// Everything about these posts, their likes and comments included.
    Posts(&'a [PostId]),
    Comments(&'a [CommentId]),
    Like {
        user: UserId,
        author: UserId,
        post: PostId,
    },
    Follow {
        user: UserId,
        target: UserId,
    },
    Ids(&'a [i64]),
}

impl Notices<'_> {
    fn condition(self) -> Condition {
        let between = |actor: UserId, recipient: UserId, kind: NotificationKind| {
            Condition::all()
                .add(Column::ActorUid.eq(actor.0))
                .add(Column::Uid.eq(recipient.0))
                .add(Column::Kind.eq(kind as i16))
        };
        match self {
            Self::Posts(posts) => {
                Condition::all().add(Column::Tid.is_in(posts.iter().map(|post| post.0)))
            }
            Self::Comments(comments) => Condition::all()
                .add(Column::CommentId.is_in(comments.iter().map(|comment| comment.0))),
            Self::Like { user, author, post } => {
                between(user, author, NotificationKind::Like).add(Column::Tid.eq(post.0))
            }
            Self::Follow { user, target } => between(user, target, NotificationKind::Follow),
            Self::Ids(ids) => Condition::all().add(Column::Id.is_in(ids.iter().copied())),
        }
    }
}

impl Store {
    pub async fn notifications(&self, ids: &[NotificationId]) -> Result<Vec<Notification>> {
        let rows =
            self.rows_with::<notification::Entity>(Column::Id, ids.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().filter_map(notification).collect())
    }
}

impl Transaction {
    pub async fn insert_notifications(&self, notifications: &[Notification]) -> Result<()> {
        let row = |&Notification { id, recipient, kind, cause, created_at }: &Notification| {
            notification::Model {
                id: id.0,
                uid: recipient.0,
                kind: kind as i16,
                actor_uid: cause.actor.0,
                tid: cause.post.map(i64::from),
                src_uid: cause.source_author.map(i64::from),
                comment_id: cause.comment.map(i64::from),
                created_at: created_at.0,
            }
        };
        self.insert(notifications.iter().map(row).collect::<Vec<_>>()).await
    }

    /// Returns whose they were.
    pub async fn delete_notifications(&self, notices: Notices<'_>) -> Result<Vec<UserId>> {
        let recipients = notification::Entity::find()
            .select_only()
            .column(Column::Uid)
            .distinct()
            .filter(notices.condition());
        let recipients: Vec<i64> = recipients.into_tuple().all(&self.sql).await?;
        if !recipients.is_empty() {
            notification::Entity::delete_many().filter(notices.condition()).exec(&self.sql).await?;
        }
        Ok(recipients.into_iter().map(UserId).collect())
    }
}

fn notification(row: notification::Model) -> Option<Notification> {
    Some(Notification {
        id: NotificationId(row.id),
        recipient: UserId(row.uid),
        kind: NotificationKind::from_repr(row.kind)?,
        cause: Cause {
            actor: UserId(row.actor_uid),
            post: row.tid.map(PostId),
            source_author: row.src_uid.map(UserId),
            comment: row.comment_id.map(CommentId),
        },
        created_at: Timestamp(row.created_at),
    })
}
