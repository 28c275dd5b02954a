//! Deleted posts whose likes, comments and notifications have yet to go.

use sea_orm_migration::prelude::*;

use crate::table::Key::Primary;
use crate::table::Kind::Int;
use crate::table::TableSpec;

const PURGES: TableSpec =
    TableSpec { name: "purges", columns: &[("tid", Int)], keys: &[Primary(&["tid"])] };

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        PURGES.create(manager).await
    }
}
