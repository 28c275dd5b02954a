//! What an app that has its own users needs: keys, external ids, its own data, events and webhooks.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, add_partial_index, replace_index};
use crate::table::Key::{Plain, Primary};
use crate::table::Kind::{Int, Key, NullableInt, SmallInt, Text};
use crate::table::TableSpec;

const TABLES: &[TableSpec] = &[
    TableSpec {
        name: "service_keys",
        columns: &[
            ("id", Int),
            ("name", Text),
            ("hash", Key),
            ("scopes", SmallInt),
            ("created_at", Int),
            ("revoked_at", NullableInt),
        ],
        keys: &[Primary(&["id"])],
    },
    TableSpec {
        name: "events",
        columns: &[
            ("id", Int),
            ("kind", SmallInt),
            ("actor_uid", NullableInt),
            ("uid", NullableInt),
            ("tid", NullableInt),
            ("comment_id", NullableInt),
            ("detail", NullableInt),
            ("created_at", Int),
        ],
        keys: &[Primary(&["id"]), Plain("by_kind", &["kind", "id"])],
    },
    TableSpec {
        name: "webhooks",
        columns: &[
            ("id", Int),
            ("url", Text),
            ("secret", Key),
            ("kinds", Int),
            ("delivered", Int),
            ("sender", NullableInt),
            ("held_until", Int),
            ("failures", Int),
            ("last_failure", Text),
        ],
        keys: &[Primary(&["id"])],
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
        add_columns(manager, "head", &[("events_since", NullableInt)]).await?;
        add_columns(manager, "users", &[("external_id", Text), ("data", Text)]).await?;
        add_columns(manager, "moderation_actions", &[("key_id", NullableInt)]).await?;
        replace_index(manager, "moderation_actions", "by_kind", &["kind", "id"]).await?;
        add_columns(manager, "posts", &[("kind", Text), ("data", Text), ("facets", Int)]).await?;
        mark_media(manager.get_connection()).await?;
        // A window is filled from these alone.
        let entry = ["timeline", "tid", "src_tid", "src_uid", "audience", "facets"];
        replace_index(manager, "posts", "by_author", &[&["uid", "state"][..], &entry].concat())
            .await?;
        let (originals, columns) =
            ([("state", Some(0)), ("src_tid", None)], [&["uid"][..], &entry].concat());
        add_partial_index(manager, "posts", "by_author_original", &originals, &columns).await
    }
}

/// Sets `facets` in posts that were stored without it.
pub async fn mark_media(connection: &impl ConnectionTrait) -> Result<(), DbErr> {
    connection
        .execute_unprepared("UPDATE posts SET facets = 1 WHERE attachments <> '[]'")
        .await
        .map(drop)
}
