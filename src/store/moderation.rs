//! Reports, and the record of what was done.

use entity::{moderation_action, report};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::{Store, Transaction};
use crate::model::{
    Accused, ActionKind, Authority, Error, KeyId, ModerationAction, PostId, Report, ReportId,
    ReportStatus, Result, Scan, SortKey, Timestamp, UserId,
};

impl Store {
    pub async fn reports_numbered(&self, ids: &[ReportId]) -> Result<Vec<Report>> {
        let rows = self.rows_with::<report::Entity>(report::Column::Id, ids.iter().map(|id| id.0));
        Ok(rows.await?.into_iter().map(Report::from).collect())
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

    /// Those that each of these people has filed about just that.
    pub async fn open_reports(&self, filings: &[(UserId, Accused)]) -> Result<Vec<Report>> {
        let row = |&(reporter, (user, post)): &(UserId, Accused)| {
            [reporter.0, user.0, post.map_or(-1, i64::from)].map(Into::into)
        };
        let (columns, mut found) = (["uid", "target_uid", "COALESCE(tid, -1)"], Vec::new());
        for filed in self.tuples_in(columns, filings.iter().map(row).collect()) {
            let rows =
                report::Entity::find().filter(is_open()).filter(filed).all(&self.sql).await?;
            found.extend(rows.into_iter().map(Report::from));
        }
        Ok(found)
    }

    /// Each post comes with its author.
    pub async fn reported_among(&self, posts: &[(UserId, PostId)]) -> Result<Vec<PostId>> {
        let mut found: Vec<i64> = Vec::new();
        for about in self.about_posts(posts.iter().copied()) {
            let posts = report::Entity::find().select_only().column(report::Column::Tid).distinct();
            found.extend(posts.filter(about).into_tuple::<i64>().all(&self.sql).await?);
        }
        Ok(found.into_iter().map(PostId).collect())
    }

    fn about_posts(&self, posts: impl Iterator<Item = (UserId, PostId)>) -> Vec<Expr> {
        let rows = posts.map(|(author, post)| [author.0.into(), post.0.into()]);
        self.tuples_in(["target_uid", "tid"], rows.collect())
    }

    /// None stands for every kind.
    pub async fn moderation_actions(
        &self,
        kinds: Option<&[ActionKind]>,
        scan: Scan,
    ) -> Result<Vec<(SortKey, ModerationAction)>> {
        use moderation_action::Column::{Id, Kind};
        let kinds = kinds.map(|kinds| kinds.iter().map(|&kind| kind as i16).collect());
        let rows = self.rows_of_kinds::<moderation_action::Entity>([Kind, Id], kinds, scan).await?;
        rows.into_iter().map(|row| Ok((SortKey::by_id(row.id), row.try_into()?))).collect()
    }
}

fn is_open() -> Expr {
    report::Column::State.eq(ReportStatus::Open as i16)
}

impl Transaction {
    pub async fn save_reports(&self, reports: Vec<Report>) -> Result<()> {
        let row = |report: Report| report::Model {
            id: report.id.0,
            uid: report.reporter.0,
            target_uid: report.user.0,
            tid: report.post.map(i64::from),
            reason: report.reason,
            created_at: report.created_at.0,
            state: report.status as i16,
        };
        self.save(reports.into_iter().map(row).collect::<Vec<_>>()).await
    }

    /// Those for which `Report::is_about` holds.
    pub async fn resolve_reports(&self, accused: &[Accused]) -> Result<()> {
        let posts = accused.iter().filter_map(|&(user, post)| Some((user, post?)));
        let users = accused.iter().filter(|it| it.1.is_none()).map(|it| [it.0.0.into()]).collect();
        for about in [self.about_posts(posts), self.tuples_in(["target_uid"], users)].concat() {
            let resolve = report::Entity::update_many()
                .col_expr(report::Column::State, Expr::val(ReportStatus::Resolved as i16));
            resolve.filter(is_open()).filter(about).exec(&self.sql).await?;
        }
        Ok(())
    }

    pub async fn insert_actions(&self, actions: Vec<ModerationAction>) -> Result<()> {
        let row = |action: ModerationAction| moderation_action::Model {
            id: action.id,
            uid: action.by.admin.map(i64::from),
            key_id: action.by.key.map(i64::from),
            kind: action.kind as i16,
            target_uid: action.user.0,
            tid: action.post.map(i64::from),
            note: action.note,
            created_at: action.created_at.0,
        };
        self.insert(actions.into_iter().map(row).collect::<Vec<_>>()).await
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
            by: Authority { admin: row.uid.map(UserId), key: row.key_id.map(KeyId) },
            kind: ActionKind::from_repr(row.kind)
                .ok_or_else(|| Error::internal("an unknown kind of moderation action"))?,
            user: UserId(row.target_uid),
            post: row.tid.map(PostId),
            note: row.note,
            created_at: Timestamp(row.created_at),
        })
    }
}
