//! Who may see each post.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

use crate::alter::{add_columns, rename_column};
use crate::table::Kind::{NullableInt, SmallInt};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        shut_out_format_1(manager).await?;
        add_columns(manager, "posts", &[("audience", SmallInt)]).await?;
        let bound = [("restricted_timeline", NullableInt), ("restricted_tid", NullableInt)];
        add_columns(manager, "users", &bound).await?;
        add_columns(manager, "removals", &[("audience", SmallInt), ("kept_for", NullableInt)]).await
    }
}

/// A node of format 1 would show every post to everyone. It answers no request and commits no
/// write without the log, so this takes the log away from it.
async fn shut_out_format_1(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let connection = manager.get_connection();
    if manager.get_database_backend() == DbBackend::Postgres {
        // Before any other table, as a writer does, or the two could each wait for the other.
        connection.execute_unprepared("LOCK TABLE head IN ACCESS EXCLUSIVE MODE").await?;
    }
    rename_column(manager, "changes", ["body", "entries"]).await?;
    // No node that can read them has anything cached from before.
    connection.execute_unprepared("UPDATE changes SET entries = '[]'").await.map(drop)
}
