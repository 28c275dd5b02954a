//! What each name looks like. It is worked out when the database is opened.

use sea_orm_migration::prelude::*;

use crate::alter::{add_columns, replace_index};
use crate::table::Kind::Key;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        add_columns(manager, "users", &[("likeness", Key)]).await?;
        replace_index(manager, "users", "by_likeness", &["likeness"]).await
    }
}
