//! Accounts that approve their followers, and notifications that outlive an undone cause.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, add_sparse_index, replace_index};
use crate::table::Key::{Plain, Primary, Unique};
use crate::table::Kind::{Int, NullableInt, SmallInt};
use crate::table::TableSpec;

const FOLLOW_REQUESTS: TableSpec = TableSpec {
    name: "follow_requests",
    columns: &[("id", Int), ("uid", Int), ("target_uid", Int)],
    keys: &[
        Primary(&["id"]),
        Unique("by_user", &["uid", "target_uid"]),
        Plain("by_target", &["target_uid", "id"]),
    ],
};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        FOLLOW_REQUESTS.create(manager).await?;
        add_columns(manager, "users", &[("approves_followers", SmallInt)]).await?;
        add_columns(manager, "notifications", &[("withdrawn_at", NullableInt)]).await?;
        add_sparse_index(manager, "notifications", "by_withdrawal", "withdrawn_at").await?;
        // Every like now looks for its earlier notification.
        replace_index(manager, "notifications", "by_actor", &["actor_uid", "uid", "tid"]).await
    }
}
