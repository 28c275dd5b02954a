use std::collections::HashMap;
use std::time::Duration;

use entity::{post, post_topic, user};
use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Expr, ExprTrait, Func, Query, SelectStatement};

use super::Store;
use super::bulk::KEYS_PER_STATEMENT;
use crate::model::{PostState, Result, Timestamp, TopicId, UserId};

impl Store {
    /// For each topic that at least `min_authors` different people have posted in since then, how
    /// many did, leaving out those who are `unseen`, and posts by accounts then younger than `min_age`.
    pub async fn authors_by_topic(
        &self,
        since: Timestamp,
        min_authors: i64,
        unseen: &[UserId],
        min_age: Option<Duration>,
    ) -> Result<HashMap<TopicId, i64>> {
        let mut everyone = select_authors(since, min_age);
        everyone.and_having(authors().gte(min_authors));
        let mut counts: HashMap<_, _> = self.counts(&everyone).await?.into_iter().collect();
        for users in unseen.chunks(KEYS_PER_STATEMENT) {
            let is_unseen = self.id_in(author(), users);
            for (topic, count) in
                self.counts(select_authors(since, min_age).and_where(is_unseen)).await?
            {
                counts.entry(topic).and_modify(|all| *all -= count);
            }
        }
        counts.retain(|_, count| *count >= min_authors);
        Ok(counts)
    }

    async fn counts(&self, select: &SelectStatement) -> Result<Vec<(TopicId, i64)>> {
        let rows = self.sql.query_all(select).await?;
        rows.iter()
            .map(|row| Ok((TopicId(row.try_get_by_index(0)?), row.try_get_by_index(1)?)))
            .collect()
    }
}

fn author() -> Expr {
    Expr::col((post::Entity, post::Column::Uid))
}

fn authors() -> Expr {
    Func::count_distinct(author()).into()
}

fn select_authors(since: Timestamp, min_age: Option<Duration>) -> SelectStatement {
    let was_old_enough = |age| {
        let users = |column| Expr::col((user::Entity, column));
        let came_of_age = users(user::Column::CreatedAt).add(Timestamp(0).plus(age).0);
        let mut select = Query::select();
        select
            .column(user::Column::Uid)
            .from(user::Entity)
            .and_where(users(user::Column::Uid).eq(author()));
        Expr::exists(
            select
                .and_where(came_of_age.lte(Expr::col((post::Entity, post::Column::Timeline))))
                .take(),
        )
    };
    let link = Expr::col((post_topic::Entity, post_topic::Column::Tid));
    Query::select()
        .column(post_topic::Column::Kid)
        .expr(authors())
        .from(post::Entity)
        .inner_join(post_topic::Entity, link.equals((post::Entity, post::Column::Tid)))
        // Only live posts are in topics, but the indexes by time begin with this.
        .and_where(Expr::col(post::Column::State).eq(PostState::Live as i16))
        .and_where(Expr::col((post::Entity, post::Column::Timeline)).gte(since.0))
        .and_where_option(min_age.map(was_old_enough))
        .group_by_col(post_topic::Column::Kid)
        .take()
}
