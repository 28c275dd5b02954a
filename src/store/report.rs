use entity::report::{Column, Entity, Model};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::bulk::{KEYS_PER_STATEMENT, by_kind};
use super::{Store, Transaction};
use crate::model::{
    Accused, CommentId, PostId, Report, ReportId, ReportStatus, Result, Scan, SortKey, Timestamp,
    UserId,
};

fn is_open() -> Expr {
    Column::State.eq(ReportStatus::Open as i16)
}

impl Store {
    pub async fn reports_numbered(&self, ids: &[ReportId]) -> Result<Vec<Report>> {
        let rows = self.rows_with::<Entity>(Column::Id, ids.iter().map(|id| id.0));
        Ok(rows.await?.into_iter().map(Report::from).collect())
    }

    pub async fn reports(
        &self,
        status: ReportStatus,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Report)>> {
        let mut select = Entity::find().filter(Column::State.eq(status as i16));
        scan.apply_by_id(QueryTrait::query(&mut select), Column::Id.into_expr());
        let rows = select.all(&self.sql).await?;
        Ok(rows.into_iter().map(|row| (SortKey::by_id(row.id), row.into())).collect())
    }

    /// Those that each of these people has filed about just that.
    pub async fn open_reports(&self, filings: &[(UserId, Accused)]) -> Result<Vec<Report>> {
        let row = |&(reporter, accused): &(UserId, Accused)| {
            let (Accused::User(UserId(id))
            | Accused::Post(PostId(id))
            | Accused::Comment(CommentId(id))) = accused;
            [reporter.0.into(), id.into()]
        };
        let (columns, mut found) = (["uid", "COALESCE(comment_id, tid, target_uid)"], Vec::new());
        for filed in self.tuples_in(columns, filings.iter().map(row).collect()) {
            let rows = Entity::find().filter(is_open()).filter(filed).all(&self.sql).await?;
            found.extend(rows.into_iter().map(Report::from));
        }
        Ok(found)
    }

    /// For each post or comment that has been reported, one report: an open one if there is any.
    pub async fn some_report_of(&self, accused: &[Accused]) -> Result<Vec<Report>> {
        let mut ids = Vec::new();
        for about in self.settled_with(accused) {
            let latest = Expr::cust("COALESCE(MAX(CASE WHEN state = 0 THEN id END), MAX(id))");
            let each = Entity::find().select_only().column_as(latest, "id").filter(about);
            ids.extend(
                each.group_by(Column::Tid)
                    .group_by(Column::CommentId)
                    .into_tuple()
                    .all(&self.sql)
                    .await?
                    .into_iter()
                    .map(ReportId),
            );
        }
        self.reports_numbered(&ids).await
    }

    /// Conditions that between them say what `Report::is_settled_with` does.
    fn settled_with(&self, accused: &[Accused]) -> Vec<Expr> {
        let keyed = accused.iter().map(|&accused| match accused {
            Accused::User(user) => ("target_uid", user.0.into()),
            Accused::Post(post) => ("tid", post.0.into()),
            Accused::Comment(comment) => ("comment_id", comment.0.into()),
        });
        let condition = |(column, ids)| match self.one_of(Expr::col(column), ids) {
            named if column == "tid" => {
                sea_orm::sea_query::ExprTrait::and(named, Column::CommentId.is_null())
            }
            named => named,
        };
        by_kind(keyed).into_iter().map(condition).collect()
    }
}

impl Transaction {
    pub async fn save_reports(&self, reports: Vec<Report>, now: Timestamp) -> Result<()> {
        let settled = Vec::from_iter(reports.iter().filter(|it| !it.is_open()).map(|it| it.id.0));
        let row = |report: Report| Model {
            id: report.id.0,
            uid: report.reporter.0,
            target_uid: report.user.0,
            tid: report.post.map(i64::from),
            comment_id: report.comment.map(i64::from),
            reason: report.reason,
            created_at: report.created_at.0,
            state: report.status as i16,
        };
        self.save(reports.into_iter().map(row).collect::<Vec<_>>()).await?;
        for ids in settled.chunks(KEYS_PER_STATEMENT) {
            self.settle_evidence(ids, now).await?;
        }
        Ok(())
    }

    pub async fn resolve_reports(&self, accused: &[Accused], now: Timestamp) -> Result<()> {
        for about in self.settled_with(accused) {
            let open =
                Entity::find().select_only().column(Column::Id).filter(is_open()).filter(about);
            for ids in open.into_tuple::<i64>().all(&self.sql).await?.chunks(KEYS_PER_STATEMENT) {
                let these = self.id_in(Column::Id.into_expr(), ids);
                let resolve = Entity::update_many()
                    .col_expr(Column::State, Expr::val(ReportStatus::Resolved as i16));
                resolve.filter(these).exec(&self.sql).await?;
                self.settle_evidence(ids, now).await?;
            }
        }
        Ok(())
    }
}

impl From<Model> for Report {
    fn from(row: Model) -> Self {
        let is_open = row.state == ReportStatus::Open as i16;
        Self {
            id: ReportId(row.id),
            reporter: UserId(row.uid),
            user: UserId(row.target_uid),
            post: row.tid.map(PostId),
            comment: row.comment_id.map(CommentId),
            reason: row.reason,
            created_at: Timestamp(row.created_at),
            status: if is_open { ReportStatus::Open } else { ReportStatus::Resolved },
        }
    }
}
