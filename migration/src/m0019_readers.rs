//! Muted words, chosen notifications, and the index that finds who reposted a post.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, replace_sparse_index};
use crate::table::Key::{Primary, Sparse};
use crate::table::Kind::{Int, NullableInt, SmallInt, Text};
use crate::table::TableSpec;

const MUTED_WORDS: TableSpec = TableSpec {
    name: "muted_words",
    columns: &[("uid", Int), ("words", Text), ("next_end", NullableInt)],
    keys: &[Primary(&["uid"]), Sparse("by_end", &["next_end"])],
};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        MUTED_WORDS.create(manager).await?;
        add_columns(manager, "users", &[("notify_from", Int)]).await?;
        add_columns(manager, "notifications", &[("is_read", SmallInt)]).await?;
        replace_sparse_index(manager, "posts", "by_reposter", &["src_tid", "uid", "state"]).await
    }
}
