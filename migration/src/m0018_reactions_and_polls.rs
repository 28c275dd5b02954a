//! Reactions, polls and scheduled posts. No row of `likes` or `posts` is rewritten.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, replace_index};
use crate::table::Key::{Plain, Primary, Unique};
use crate::table::Kind::{Int, NullableInt, SmallInt, Text};
use crate::table::TableSpec;

const TABLES: &[TableSpec] = &[
    TableSpec {
        name: "emoji",
        columns: &[("mark", SmallInt), ("emoji", Text)],
        keys: &[Primary(&["mark"])],
    },
    TableSpec {
        name: "votes",
        columns: &[("id", Int), ("uid", Int), ("tid", Int), ("mark", SmallInt)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "tid"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_post", &["tid", "id"]),
        ],
    },
    TableSpec {
        name: "errands",
        columns: &[
            ("tid", Int),
            ("kind", SmallInt),
            ("due_at", Int),
            ("told_id", Int),
            ("last_id", Int),
        ],
        keys: &[Primary(&["tid", "kind"]), Plain("by_time", &["due_at"])],
    },
];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in TABLES {
            table.create(manager).await?;
        }
        for table in ["likes", "events"] {
            add_columns(manager, table, &[("mark", SmallInt)]).await?;
        }
        add_columns(manager, "posts", &[("poll", Text), ("tallies", Text)]).await?;
        add_columns(manager, "submissions", &[("publish_at", NullableInt)]).await?;
        replace_index(manager, "submissions", "by_time", &["status", "publish_at", "id"]).await
    }
}
