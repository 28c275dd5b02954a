//! Reports, and the record of what was done.

use entity::{moderation_action, report};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait};

use super::{Store, Transaction};
use crate::model::{
    ActionKind, Error, ModerationAction, PostId, Report, ReportId, ReportStatus, Result, Scan,
    SortKey, Timestamp, UserId,
};

impl Store {
    pub async fn report(&self, id: ReportId) -> Result<Option<Report>> {
        Ok(report::Entity::find_by_id(id.0).one(&self.sql).await?.map(Report::from))
    }

    pub async fn reports(
        &self,
        status: ReportStatus,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Report)>> {
        let mut select = report::Entity::find().filter(report::Column::State.eq(status as i16));
        scan.apply_by_id(QueryTrait::query(&mut select), report::Column::Id.into_expr());
        Ok(select
            .all(&self.sql)
            .await?
            .into_iter()
            .map(|row| (SortKey::by_id(row.id), row.into()))
            .collect())
    }

    pub async fn has_open_report(
        &self,
        reporter: UserId,
        user: UserId,
        post: Option<PostId>,
    ) -> Result<bool> {
        let about =
            post.map_or(report::Column::Tid.is_null(), |post| report::Column::Tid.eq(post.0));
        let open = report::Entity::find()
            .filter(open_about(user))
            .filter(about)
            .filter(report::Column::Uid.eq(reporter.0));
        Ok(open.one(&self.sql).await?.is_some())
    }

    pub async fn is_reported(&self, author: UserId, post: PostId) -> Result<bool> {
        let reports = report::Entity::find().filter(report::Column::TargetUid.eq(author.0));
        Ok(reports.filter(report::Column::Tid.eq(post.0)).one(&self.sql).await?.is_some())
    }

    pub async fn moderation_actions(&self, scan: Scan) -> Result<Vec<(SortKey, ModerationAction)>> {
        let mut select = moderation_action::Entity::find();
        scan.apply_by_id(QueryTrait::query(&mut select), moderation_action::Column::Id.into_expr());
        select
            .all(&self.sql)
            .await?
            .into_iter()
            .map(|row| Ok((SortKey::by_id(row.id), row.try_into()?)))
            .collect()
    }
}

fn open_about(user: UserId) -> sea_orm::Condition {
    sea_orm::Condition::all()
        .add(report::Column::TargetUid.eq(user.0))
        .add(report::Column::State.eq(ReportStatus::Open as i16))
}

impl Transaction {
    pub async fn save_report(&self, report: &Report) -> Result<()> {
        self.save([report::Model {
            id: report.id.0,
            uid: report.reporter.0,
            target_uid: report.user.0,
            tid: report.post.map(i64::from),
            reason: report.reason.clone(),
            created_at: report.created_at.0,
            state: report.status as i16,
        }])
        .await
    }

    /// Those about one post of the user's or, without one, all that are about the user.
    pub async fn resolve_reports(&self, user: UserId, post: Option<PostId>) -> Result<()> {
        report::Entity::update_many()
            .col_expr(report::Column::State, Expr::val(ReportStatus::Resolved as i16))
            .filter(open_about(user).add_option(post.map(|post| report::Column::Tid.eq(post.0))))
            .exec(&self.sql)
            .await?;
        Ok(())
    }

    pub async fn insert_action(&self, action: ModerationAction) -> Result<()> {
        self.insert([moderation_action::Model {
            id: action.id,
            uid: action.admin.map(i64::from),
            kind: action.kind as i16,
            target_uid: action.user.0,
            tid: action.post.map(i64::from),
            note: action.note,
            created_at: action.created_at.0,
        }])
        .await
    }
}

impl From<report::Model> for Report {
    fn from(row: report::Model) -> Self {
        Self {
            id: ReportId(row.id),
            reporter: UserId(row.uid),
            user: UserId(row.target_uid),
            post: row.tid.map(PostId),
            reason: row.reason,
            created_at: Timestamp(row.created_at),
            status: if row.state == ReportStatus::Open as i16 {
                ReportStatus::Open
            } else {
                ReportStatus::Resolved
            },
        }
    }
}

impl TryFrom<moderation_action::Model> for ModerationAction {
    type Error = Error;

    fn try_from(row: moderation_action::Model) -> Result<Self> {
        Ok(Self {
            id: row.id,
            admin: row.uid.map(UserId),
            kind: ActionKind::from_repr(row.kind)
                .ok_or_else(|| Error::internal("an unknown kind of moderation action"))?,
            user: UserId(row.target_uid),
            post: row.tid.map(PostId),
            note: row.note,
            created_at: Timestamp(row.created_at),
        })
    }
}
