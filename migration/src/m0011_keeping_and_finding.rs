//! Bookmarks, pins, likes of comments, followed topics, and private lists of people.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

use crate::alter::{add_columns, add_partial_index, replace_index};
use crate::table::Key::{Plain, Primary, Unique};
use crate::table::Kind::{Int, Text};
use crate::table::TableSpec;

const TABLES: &[TableSpec] = &[
    TableSpec {
        name: "bookmarks",
        columns: &[("id", Int), ("uid", Int), ("tid", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "tid"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_post", &["tid", "id"]),
        ],
    },
    TableSpec {
        name: "pins",
        columns: &[("id", Int), ("uid", Int), ("tid", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "tid"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_post", &["tid", "id"]),
        ],
    },
    TableSpec {
        name: "comment_likes",
        columns: &[("id", Int), ("uid", Int), ("comment_id", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "comment_id"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_comment", &["comment_id", "id"]),
        ],
    },
    TableSpec {
        name: "topic_follows",
        columns: &[("id", Int), ("uid", Int), ("kid", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "kid"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_topic", &["kid", "id"]),
        ],
    },
    TableSpec {
        name: "list_members",
        columns: &[("id", Int), ("uid", Int), ("list_id", Int)],
        keys: &[
            Primary(&["id"]),
            Unique("by_pair", &["uid", "list_id"]),
            Plain("by_user", &["uid", "id"]),
            Plain("by_list", &["list_id", "id"]),
        ],
    },
    TableSpec {
        name: "user_lists",
        columns: &[("id", Int), ("uid", Int), ("name", Text), ("members_position", Int)],
        keys: &[Primary(&["id"]), Plain("by_user", &["uid", "id"])],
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
        add_columns(manager, "comments", &[("like_count", Int), ("reply_count", Int)]).await?;
        count_replies(manager.get_connection()).await?;
        let threads = [("state", Some(0)), ("parent_id", None)];
        add_partial_index(manager, "comments", "by_thread", &threads, &["tid", "id"]).await?;
        add_partial_index(manager, "comments", "by_likes", &threads, &["tid", "like_count", "id"])
            .await?;
        replace_index(manager, "users", "by_followers", &["follower_count", "uid"]).await
    }
}

/// Sets `reply_count` on the comments that have replies.
pub async fn count_replies(connection: &impl ConnectionTrait) -> Result<(), DbErr> {
    let counts = "(SELECT parent_id AS answered, COUNT(*) AS replies FROM comments
         WHERE parent_id IS NOT NULL AND state = 0 GROUP BY parent_id) AS counts";
    let sql = match connection.get_database_backend() {
        DbBackend::MySql => {
            format!("UPDATE comments JOIN {counts} ON id = answered SET reply_count = replies")
        }
        _ => format!("UPDATE comments SET reply_count = replies FROM {counts} WHERE id = answered"),
    };
    connection.execute_unprepared(&sql).await.map(drop)
}
