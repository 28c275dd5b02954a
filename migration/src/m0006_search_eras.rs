//! The search index, cut into eras. It is emptied here, and filled when the database is opened.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

use crate::table::Key::{Plain, Primary};
use crate::table::Kind::Int;
use crate::table::{TableSpec, create_terms};

const SEARCH_ERAS: TableSpec = TableSpec {
    name: "search_eras",
    columns: &[("id", Int), ("oldest", Int), ("newest", Int), ("room", Int)],
    keys: &[Primary(&["id"]), Plain("by_room", &["room"])],
};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for terms in ["post_terms", "user_terms", "topic_terms"] {
            manager.drop_table(Table::drop().table(terms).if_exists().take()).await?;
            create_terms(manager, terms).await?;
        }
        if manager.get_database_backend() == DbBackend::Postgres {
            // A search reads the list of new entries once for each era, and a writer waits while
            // it is merged. The default is 4,096 kB.
            let shorten = "ALTER INDEX post_terms_by_term SET (gin_pending_list_limit = 256)";
            manager.get_connection().execute_unprepared(shorten).await?;
        }
        SEARCH_ERAS.create(manager).await
    }
}
