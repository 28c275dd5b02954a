use std::ops::RangeInclusive;

use entity::submission::{Column, Entity, Model};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::model::{
    CommentId, Error, PostId, Result, Scan, SortKey, Submission, SubmissionId, SubmissionStatus,
    Timestamp, UserId,
};
use crate::store::{Store, Transaction};

impl Store {
    pub async fn submissions_numbered(&self, ids: &[SubmissionId]) -> Result<Vec<Submission>> {
        let rows = self.rows_with::<Entity>(Column::Id, ids.iter().map(|id| id.0)).await?;
        rows.into_iter().map(TryInto::try_into).collect()
    }

    pub async fn submissions(
        &self,
        author: Option<UserId>,
        statuses: &[SubmissionStatus],
        scan: Scan,
    ) -> Result<Vec<(SortKey, Submission)>> {
        let rows =
            author.into_iter().fold(Entity::find(), |rows, it| rows.filter(Column::Uid.eq(it.0)));
        let statuses = Some(statuses.iter().map(|&status| status as i16).collect());
        let rows = self.rows_of_kinds(rows, [Column::Status, Column::Id], statuses, scan).await?;
        rows.into_iter().map(|row| Ok((SortKey::by_id(row.id), row.try_into()?))).collect()
    }

    /// The earliest first.
    pub async fn next_scheduled(&self, limit: u64) -> Result<Vec<Submission>> {
        let scheduled =
            Entity::find().filter(Column::Status.eq(SubmissionStatus::Scheduled as i16));
        let first = scheduled.order_by_asc(Column::PublishAt).order_by_asc(Column::Id).limit(limit);
        first.all(&self.sql).await?.into_iter().map(TryInto::try_into).collect()
    }

    /// Theirs that are or were scheduled.
    pub async fn scheduled_by(&self, authors: &[UserId]) -> Result<Vec<Submission>> {
        let theirs = Entity::find().filter(self.id_in(Column::Uid.into_expr(), authors));
        let rows = theirs.filter(Column::PublishAt.is_not_null()).all(&self.sql).await?;
        rows.into_iter().map(TryInto::try_into).collect()
    }

    /// How many each has waiting for review and scheduled, if any.
    pub async fn waiting_counts(
        &self,
        authors: &[UserId],
    ) -> Result<Vec<((UserId, SubmissionStatus), i64)>> {
        use SubmissionStatus::{Scheduled, Waiting};
        let theirs = self.id_in(Column::Uid.into_expr(), authors);
        let waiting = Entity::find()
            .filter(theirs)
            .filter(Column::Status.is_in([Waiting as i16, Scheduled as i16]));
        let counts = waiting
            .select_only()
            .columns([Column::Uid, Column::Status])
            .column_as(Column::Id.count(), "count");
        let counts: Vec<(i64, i16, i64)> = counts
            .group_by(Column::Uid)
            .group_by(Column::Status)
            .into_tuple()
            .all(&self.sql)
            .await?;
        Ok(counts
            .into_iter()
            .filter_map(|(user, status, count)| {
                Some(((UserId(user), SubmissionStatus::from_repr(status)?), count))
            })
            .collect())
    }

    /// The ids of these users' submissions whose columns do not fit their status.
    pub async fn odd_submissions(&self, authors: &RangeInclusive<i64>) -> Result<Vec<i64>> {
        let is_odd = sea_orm::sea_query::Expr::cust(
            "((status IN (0, 3, 5)) <> (settled_at IS NULL) OR (status IN (1, 4, 6)) <> (body = 'null')
              OR (status IN (1, 4)) <> (COALESCE(tid, comment_id) IS NOT NULL)
              OR status IN (3, 4, 5) AND publish_at IS NULL)",
        );
        let theirs = Entity::find().filter(Column::Uid.between(*authors.start(), *authors.end()));
        let ids = theirs.filter(is_odd).select_only().column(Column::Id);
        Ok(ids.into_tuple().all(&self.sql).await?)
    }
}

impl Transaction {
    pub async fn save_submissions(&self, submissions: Vec<Submission>) -> Result<()> {
        let row = |it: Submission| {
            Ok(Model {
                id: it.id.0,
                uid: it.author.0,
                status: it.status as i16,
                body: serde_json::to_string(&it.proposal).map_err(Error::internal)?,
                tid: it.post.map(i64::from),
                comment_id: it.comment.map(i64::from),
                note: it.note,
                created_at: it.created_at.0,
                settled_at: it.settled_at.map(|time| time.0),
                publish_at: it.publish_at.map(|time| time.0),
            })
        };
        self.save(submissions.into_iter().map(row).collect::<Result<Vec<_>>>()?).await
    }
}

impl TryFrom<Model> for Submission {
    type Error = Error;

    fn try_from(row: Model) -> Result<Self> {
        Ok(Self {
            id: SubmissionId(row.id),
            author: UserId(row.uid),
            status: SubmissionStatus::from_repr(row.status).unwrap_or(SubmissionStatus::Rejected),
            proposal: serde_json::from_str(&row.body).map_err(Error::internal)?,
            post: row.tid.map(PostId),
            comment: row.comment_id.map(CommentId),
            note: row.note,
            created_at: Timestamp(row.created_at),
            settled_at: row.settled_at.map(Timestamp),
            publish_at: row.publish_at.map(Timestamp),
        })
    }
}
