//! What moderators need: evidence, word lists, submissions, timed suspensions and hidden topics.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, add_sparse_index};
use crate::table::Key::{Plain, Primary, Sparse};
use crate::table::Kind::{Int, Key, NullableInt, SmallInt, Text};
use crate::table::TableSpec;

const TABLES: &[TableSpec] = &[
    TableSpec {
        name: "evidence",
        columns: &[("id", Int), ("tid", NullableInt), ("body", Text), ("settled_at", NullableInt)],
        keys: &[
            Primary(&["id"]),
            Sparse("by_post", &["tid", "id"]),
            Sparse("by_age", &["settled_at"]),
        ],
    },
    TableSpec {
        name: "words",
        columns: &[("word_key", Key), ("id", Int), ("word", Text), ("action", SmallInt)],
        keys: &[Primary(&["word_key"]), Plain("by_id", &["id"])],
    },
    TableSpec {
        name: "submissions",
        columns: &[
            ("id", Int),
            ("uid", Int),
            ("status", SmallInt),
            ("body", Text),
            ("tid", NullableInt),
            ("comment_id", NullableInt),
            ("note", Text),
            ("created_at", Int),
            ("settled_at", NullableInt),
        ],
        keys: &[
            Primary(&["id"]),
            Plain("by_status", &["status", "id"]),
            Plain("by_user", &["uid", "status", "id"]),
            Sparse("by_age", &["settled_at"]),
        ],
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
        add_columns(manager, "posts", &[("comment_policy", SmallInt)]).await?;
        add_columns(manager, "notifications", &[("action_id", NullableInt)]).await?;
        let details = [
            ("comment_id", NullableInt),
            ("kid", NullableInt),
            ("evidence_id", NullableInt),
            ("reason", Text),
            ("ends_at", NullableInt),
        ];
        add_columns(manager, "moderation_actions", &details).await?;
        for (table, index, column) in [
            ("users", "by_suspension", "suspended_until"),
            ("topics", "by_hiding", "hidden_at"),
            ("reports", "by_comment", "comment_id"),
        ] {
            add_columns(manager, table, &[(column, NullableInt)]).await?;
            add_sparse_index(manager, table, index, column).await?;
        }
        add_sparse_index(manager, "reports", "by_post", "tid").await
    }
}
