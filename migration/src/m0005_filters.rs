//! Indexes for the filters that are the same for every viewer.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, add_partial_index};
use crate::table::Kind::SmallInt;

const LINKS: [&str; 2] = ["post_topics", "mentions"];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in LINKS {
            add_columns(manager, table, &[("is_repost", SmallInt)]).await?;
        }
        mark_repost_links(manager.get_connection()).await?;
        let [live, public, of_original] =
            [("state", Some(0)), ("audience", Some(0)), ("is_repost", Some(0))];
        let by = |owner| vec![owner, "timeline", "tid"];
        for (table, name, fixed, columns) in [
            ("posts", "by_time_public", &[live, public][..], vec!["timeline", "tid"]),
            ("post_topics", "by_topic_original", &[of_original], by("kid")),
            ("mentions", "by_user_original", &[of_original], by("uid")),
        ] {
            add_partial_index(manager, table, name, fixed, &columns).await?;
        }
        Ok(())
    }
}

/// Sets `is_repost` in rows that were stored without it.
pub async fn mark_repost_links(connection: &impl ConnectionTrait) -> Result<(), DbErr> {
    for table in LINKS {
        let sql = format!(
            "UPDATE {table} SET is_repost = 1 WHERE EXISTS
                 (SELECT 1 FROM posts WHERE posts.tid = {table}.tid AND src_tid IS NOT NULL)"
        );
        connection.execute_unprepared(&sql).await?;
    }
    Ok(())
}
