//! Format 1. There are no foreign keys: one writer keeps rows consistent, and `tidings check`
//! verifies them.

use sea_orm_migration::prelude::*;

use crate::table::Key::{Plain, Primary, Sparse, Unique};
use crate::table::Kind::{Int, Key, NullableInt, SmallInt, Text};
use crate::table::{self, TableSpec};

const TIE_COLUMNS: &[(&str, table::Kind)] = &[("id", Int), ("uid", Int), ("target_uid", Int)];
const TIE_KEYS: &[table::Key] = &[
    Primary(&["id"]),
    Unique("by_user", &["uid", "target_uid"]),
    Plain("by_target", &["target_uid", "id"]),
];

const TABLES: &[TableSpec] = &[
    TableSpec {
        name: "posts",
        columns: &[
            ("tid", Int),
            ("uid", NullableInt),
            ("src_tid", NullableInt),
            ("via_tid", NullableInt),
            ("src_uid", NullableInt),
            ("content", Text),
            ("links", Text),
            ("attachments", Text),
            ("timeline", Int),
            ("state", SmallInt),
            ("repost_count", Int),
            ("like_count", Int),
            ("comment_count", Int),
        ],
        keys: &[
            Primary(&["tid"]),
            // The last two columns let a window be filled from the index alone.
            Plain("by_author", &["uid", "state", "timeline", "tid", "src_tid", "src_uid"]),
            Plain("by_time", &["state", "timeline", "tid"]),
            Sparse("by_source", &["src_tid", "state", "timeline", "tid"]),
            Sparse("by_via", &["via_tid", "state", "timeline", "tid"]),
        ],
    },
    TableSpec {
        name: "topics",
        columns: &[
            ("kid", Int),
            ("title", Text),
            ("title_key", Key),
            ("lastupdatime", NullableInt),
            ("total", Int),
        ],
        keys: &[
            Primary(&["kid"]),
            Unique("by_title", &["title_key"]),
            Plain("by_time", &["lastupdatime", "kid"]),
        ],
    },
    TableSpec {
        name: "post_topics",
        columns: &[("id", Int), ("tid", Int), ("kid", Int), ("timeline", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_post", &["tid", "kid"]),
            Plain("by_topic", &["kid", "timeline", "tid"]),
        ],
    },
    TableSpec {
        name: "mentions",
        columns: &[("id", Int), ("uid", Int), ("tid", Int), ("timeline", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_post", &["tid", "uid"]),
            Plain("by_user", &["uid", "timeline", "tid"]),
        ],
    },
    TableSpec {
        name: "follows",
        columns: &[("id", Int), ("uid", Int), ("follow_uid", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_user", &["uid", "follow_uid"]),
            Plain("by_target", &["follow_uid", "id"]),
        ],
    },
    TableSpec {
        name: "users",
        columns: &[
            ("uid", Int),
            ("name", Text),
            ("name_key", Key),
            ("display_name", Text),
            ("bio", Text),
            ("avatar_url", Text),
            ("role", SmallInt),
            ("status", SmallInt),
            ("created_at", Int),
            ("last_post_timeline", NullableInt),
            ("last_post_tid", NullableInt),
            ("post_count", Int),
            ("following_count", Int),
            ("follower_count", Int),
            ("follows_position", Int),
            ("hiding_position", Int),
        ],
        keys: &[
            Primary(&["uid"]),
            Unique("by_name", &["name_key"]),
            Plain("by_status", &["status"]),
        ],
    },
    TableSpec {
        name: "likes",
        columns: &[("id", Int), ("uid", Int), ("tid", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "tid"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_post", &["tid", "id"]),
        ],
    },
    TableSpec {
        name: "comments",
        columns: &[
            ("id", Int),
            ("tid", Int),
            ("uid", Int),
            ("parent_id", NullableInt),
            ("content", Text),
            ("links", Text),
            ("created_at", Int),
            ("state", SmallInt),
        ],
        keys: &[
            Primary(&["id"]),
            Plain("by_post", &["tid", "state", "id"]),
            Sparse("by_parent", &["parent_id", "state", "id"]),
            Plain("by_user", &["uid", "state"]),
        ],
    },
    TableSpec {
        name: "notifications",
        columns: &[
            ("id", Int),
            ("uid", Int),
            ("kind", SmallInt),
            ("actor_uid", Int),
            ("tid", NullableInt),
            ("src_uid", NullableInt),
            ("comment_id", NullableInt),
            ("created_at", Int),
        ],
        keys: &[
            Primary(&["id"]),
            Plain("by_user", &["uid", "created_at", "id"]),
            Plain("by_actor", &["actor_uid", "uid"]),
            Sparse("by_post", &["tid"]),
            Sparse("by_comment", &["comment_id"]),
        ],
    },
    TableSpec {
        name: "read_markers",
        columns: &[
            ("uid", Int),
            ("home_time", Int),
            ("home_id", Int),
            ("mentions_time", Int),
            ("mentions_id", Int),
            ("notifications_time", Int),
            ("notifications_id", Int),
        ],
        keys: &[Primary(&["uid"])],
    },
    TableSpec { name: "blocks", columns: TIE_COLUMNS, keys: TIE_KEYS },
    TableSpec { name: "mutes", columns: TIE_COLUMNS, keys: TIE_KEYS },
    TableSpec {
        name: "identities",
        columns: &[("subject_hash", Key), ("uid", Int)],
        keys: &[Primary(&["subject_hash"])],
    },
    TableSpec {
        name: "reports",
        columns: &[
            ("id", Int),
            ("uid", Int),
            ("target_uid", Int),
            ("tid", NullableInt),
            ("reason", Text),
            ("created_at", Int),
            ("state", SmallInt),
        ],
        keys: &[
            Primary(&["id"]),
            Plain("by_state", &["state", "id"]),
            Plain("by_user", &["uid"]),
            Plain("by_target", &["target_uid", "state"]),
        ],
    },
    TableSpec {
        name: "moderation_actions",
        columns: &[
            ("id", Int),
            ("uid", NullableInt),
            ("kind", SmallInt),
            ("target_uid", Int),
            ("tid", NullableInt),
            ("note", Text),
            ("created_at", Int),
        ],
        keys: &[Primary(&["id"])],
    },
    TableSpec {
        name: "passwords",
        columns: &[("uid", Int), ("hash", Text)],
        keys: &[Primary(&["uid"])],
    },
    TableSpec {
        name: "tokens",
        columns: &[
            ("id", Int),
            ("hash", Key),
            ("uid", Int),
            ("created_at", Int),
            ("expires_at", Int),
        ],
        keys: &[
            Primary(&["id"]),
            Unique("by_hash", &["hash"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_expiry", &["expires_at"]),
        ],
    },
    TableSpec {
        name: "idempotency_keys",
        columns: &[
            ("uid", Int),
            ("key_hash", Key),
            ("request_hash", Key),
            ("tid", Int),
            ("created_at", Int),
        ],
        keys: &[Primary(&["uid", "key_hash"]), Plain("by_age", &["created_at"])],
    },
    TableSpec {
        name: "removals",
        columns: &[("list", SmallInt), ("owner", Int), ("position", Int), ("tid", Int)],
        keys: &[Primary(&["list", "owner", "position"])],
    },
    TableSpec {
        name: "head",
        columns: &[
            ("id", Int),
            ("position", Int),
            ("nonce", Int),
            ("clock", Int),
            ("history_position", Int),
            ("last_tid", Int),
            ("last_uid", Int),
            ("last_kid", Int),
            ("last_row_id", Int),
            ("database_id", Int),
        ],
        keys: &[Primary(&["id"])],
    },
    TableSpec {
        name: "changes",
        columns: &[
            ("position", Int),
            ("first_position", Int),
            ("nonce", Int),
            ("clock", Int),
            ("last_tid", Int),
            ("body", Text),
        ],
        keys: &[Primary(&["position"])],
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
        for name in ["post_terms", "user_terms", "topic_terms"] {
            table::create_terms(manager, name).await?;
        }
        Ok(())
    }
}
