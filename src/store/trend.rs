use entity::{post, post_topic, user};
use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Expr, ExprTrait, Func, Order, Query};

use super::Store;
use crate::model::{PostState, Result, Timestamp, TopicId, UserStatus};

impl Store {
    /// The topics that the most different people have posted in since then, with how many did.
    pub async fn trends(
        &self,
        since: Timestamp,
        min_authors: i64,
        limit: usize,
    ) -> Result<Vec<(TopicId, i64)>> {
        let (topic, author) =
            (post_topic::Column::Kid, Expr::col((post::Entity, post::Column::Uid)));
        let authors = || Expr::from(Func::count_distinct(author.clone()));
        let mut select = Query::select();
        select
            .column(topic)
            .expr(authors())
            .from(post::Entity)
            .inner_join(
                post_topic::Entity,
                Expr::col((post_topic::Entity, post_topic::Column::Tid))
                    .equals((post::Entity, post::Column::Tid)),
            )
            .inner_join(user::Entity, author.clone().equals((user::Entity, user::Column::Uid)))
            .and_where(Expr::col(post::Column::State).eq(PostState::Live as i16))
            .and_where(Expr::col((post::Entity, post::Column::Timeline)).gte(since.0))
            // The sum keeps the status index, which matches nearly everyone, from leading the join.
            .and_where(
                Expr::col(user::Column::Status).add(Expr::cust("0")).eq(UserStatus::Active as i16),
            )
            .group_by_col(topic)
            .and_having(authors().gte(min_authors))
            .order_by_expr(authors(), Order::Desc)
            .order_by(topic, Order::Desc)
            .limit(limit as u64);
        let rows = self.sql.query_all(&select).await?;
        rows.iter()
            .map(|row| Ok((TopicId(row.try_get_by_index(0)?), row.try_get_by_index(1)?)))
            .collect()
    }
}
