//! Uploaded pictures, and the earlier versions of edited posts.

use sea_orm_migration::prelude::*;

use crate::alter::add_columns;
use crate::table::Key::{Plain, Primary, Sparse};
use crate::table::Kind::{Int, Key, NullableInt, SmallInt, Text};
use crate::table::TableSpec;

const TABLES: &[TableSpec] = &[
    TableSpec {
        name: "revisions",
        columns: &[
            ("tid", Int),
            ("slot", SmallInt),
            ("uid", Int),
            ("number", Int),
            ("content", Text),
            ("attachments", Text),
            ("created_at", Int),
        ],
        keys: &[Primary(&["tid", "slot"]), Plain("by_user", &["uid", "tid", "slot"])],
    },
    TableSpec {
        name: "pictures",
        columns: &[
            ("picture_key", Key),
            ("uid", Int),
            ("state", SmallInt),
            ("format", SmallInt),
            ("thumbnail_format", SmallInt),
            ("width", Int),
            ("height", Int),
            ("blurhash", Text),
            ("charge", Int),
            ("digest", Key),
            ("created_at", Int),
            ("due_at", NullableInt),
        ],
        keys: &[
            Primary(&["picture_key"]),
            Plain("by_user", &["uid", "state", "charge"]),
            Sparse("by_age", &["due_at"]),
        ],
    },
    TableSpec {
        name: "picture_uses",
        columns: &[("kind", SmallInt), ("holder_id", Int), ("picture_key", Key)],
        keys: &[
            Primary(&["kind", "holder_id", "picture_key"]),
            Plain("by_picture", &["picture_key", "kind"]),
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
        add_columns(manager, "posts", &[("edit_count", Int), ("edited_at", NullableInt)]).await?;
        add_columns(manager, "removals", &[("shift", NullableInt), ("facets", NullableInt)]).await
    }
}
