//! Which accounts were erased.

use sea_orm_migration::prelude::*;

use crate::table::Key::Primary;
use crate::table::Kind::Int;
use crate::table::TableSpec;

const ERASURES: TableSpec = TableSpec {
    name: "erasures",
    columns: &[("uid", Int), ("joined_at", Int)],
    keys: &[Primary(&["uid"])],
};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        ERASURES.create(manager).await
    }
}
