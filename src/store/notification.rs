use crate::store::sql::bulk::KEYS_PER_STATEMENT;
use entity::notification::{self, Column};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, IdenStatic, QueryFilter, QuerySelect, QueryTrait,
};

use super::{Store, Transaction};
use crate::model::{
    Cause, CommentId, Notification, NotificationId, NotificationKind, Occasion, PostId, Result,
    Timestamp, UserId,
};

/// The notifications that something caused.
#[derive(Clone, Copy)]
pub enum Notices<'a> {
    Comments(&'a [CommentId]),
    Ids(&'a [i64]),
}

impl Notices<'_> {
    fn condition(self) -> Condition {
        match self {
            Self::Comments(comments) => Condition::all()
                .add(Column::CommentId.is_in(comments.iter().map(|comment| comment.0))),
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

    /// The notifications for these occasions, and perhaps for others between the same users,
    /// each with whether it stands. The latest come first.
    pub async fn notifications_for(
        &self,
        occasions: &[Occasion],
    ) -> Result<Vec<(Notification, bool)>> {
        let [actor, recipient, post] =
            [Column::ActorUid, Column::Uid, Column::Tid].map(|it| it.as_str());
        let (mut of_users, mut of_posts) = (Vec::new(), Vec::new());
        for it in occasions {
            match it.post {
                Some(post) => of_posts.push([it.actor.0, it.recipient.0, post.0].map(Into::into)),
                None => of_users.push([it.actor.0, it.recipient.0].map(Into::into)),
            }
        }
        let all = notification::Entity::find();
        let of_no_post = all.clone().filter(Column::Tid.is_null());
        let mut rows = self.rows_with_tuples(of_no_post, [actor, recipient], of_users).await?;
        rows.extend(self.rows_with_tuples(all, [actor, recipient, post], of_posts).await?);
        rows.sort_unstable_by_key(|row| -row.id);
        let with_standing = |row: notification::Model| {
            let stands = row.withdrawn_at.is_none();
            Some((notification(row)?, stands))
        };
        Ok(rows
            .into_iter()
            .filter(|it| it.comment_id.is_none() || it.kind == NotificationKind::CommentLike as i16)
            .filter_map(with_standing)
            .collect())
    }
}

impl Transaction {
    /// With no time, it brings them back.
    pub async fn set_withdrawn(&self, ids: &[NotificationId], at: Option<Timestamp>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let update = notification::Entity::update_many()
            .col_expr(Column::WithdrawnAt, Expr::val(at.map(|at| at.0)))
            .filter(self.id_in(Column::Id.into_expr(), ids));
        Ok(self.sql.send(notification::Entity.as_str(), &update.into_query()).await?)
    }

    pub async fn mark_notifications_read(&self, ids: &[NotificationId]) -> Result<()> {
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            let update =
                notification::Entity::update_many().col_expr(Column::IsRead, Expr::val(1_i16));
            self.sql
                .send(
                    notification::Entity.as_str(),
                    &update.filter(self.id_in(Column::Id.into_expr(), ids)).into_query(),
                )
                .await?;
        }
        Ok(())
    }

    pub async fn insert_notifications(&self, notifications: &[Notification]) -> Result<()> {
        let row =
            |&Notification { id, recipient, kind, cause, created_at, is_read }: &Notification| {
                notification::Model {
                    id: id.0,
                    uid: recipient.0,
                    kind: kind as i16,
                    actor_uid: cause.actor.0,
                    tid: cause.post.map(i64::from),
                    src_uid: cause.source_author.map(i64::from),
                    comment_id: cause.comment.map(i64::from),
                    created_at: created_at.0,
                    withdrawn_at: None,
                    is_read: is_read.into(),
                    action_id: cause.action,
                    community_id: cause.community.map(i64::from),
                }
            };
        self.insert(notifications.iter().map(row).collect::<Vec<_>>()).await
    }

    /// Returns whose they were, and about which posts.
    pub async fn delete_notifications(
        &self,
        notices: Notices<'_>,
    ) -> Result<Vec<(UserId, Option<PostId>)>> {
        let found = notification::Entity::find()
            .select_only()
            .columns([Column::Uid, Column::Tid])
            .distinct()
            .filter(notices.condition());
        let found: Vec<(i64, Option<i64>)> = found.into_tuple().all(&self.sql).await?;
        if !found.is_empty() {
            notification::Entity::delete_many().filter(notices.condition()).exec(&self.sql).await?;
        }
        Ok(found.into_iter().map(|(user, post)| (UserId(user), post.map(PostId))).collect())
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
            action: row.action_id,
            community: row.community_id.map(Into::into),
        },
        created_at: Timestamp(row.created_at),
        is_read: row.is_read != 0,
    })
}
