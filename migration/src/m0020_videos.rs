//! A video's length, and how its conversion goes.

use sea_orm_migration::prelude::*;

use crate::alter::add_columns;
use crate::table::Kind::{NullableInt, SmallInt, Text};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        add_columns(
            manager,
            "pictures",
            &[("duration_ms", NullableInt), ("progress", SmallInt), ("failure", Text)],
        )
        .await
    }
}
