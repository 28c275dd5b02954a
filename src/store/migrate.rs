//! Brings the tables up to date under a lock, so that nodes which start together migrate once.

use entity::{change, head};
use migration::{Migrator, MigratorTrait};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbBackend, EntityTrait, IntoActiveModel, Statement,
    TransactionTrait,
};

use super::pool::exclusive;
use crate::model::{Error, Result};

/// `connection` must be a pool of one: MySQL's lock belongs to the connection, and ends with it.
pub(super) async fn run(connection: DatabaseConnection) -> Result<()> {
    let backend = connection.get_database_backend();
    let transaction = connection.begin_with_options(exclusive()).await?;
    let lock = match backend {
        DbBackend::Postgres => {
            Some("SELECT 1 FROM pg_advisory_xact_lock(hashtext('tidings migrate'))")
        }
        DbBackend::MySql => Some("SELECT GET_LOCK(CONCAT('tidings ', MD5(DATABASE())), 86400)"),
        _ => None,
    };
    if let Some(lock) = lock {
        transaction.query_all_raw(Statement::from_string(backend, lock)).await?;
    }

    let known = Migrator::migrations();
    for applied in Migrator::get_migration_models(&transaction).await? {
        if !known.iter().any(|migration| migration.name() == applied.version) {
            return Err(Error::bad_input(format!(
                "it was migrated by a newer Tidings (migration {}); upgrade this binary",
                applied.version
            )));
        }
    }
    Migrator::up(&transaction, None).await?;
    if head::Entity::find().one(&transaction).await?.is_none() {
        let (head, batch) = super::log::genesis();
        change::Entity::delete_many().exec(&transaction).await?;
        change::Entity::insert(batch.into_active_model())
            .exec_without_returning(&transaction)
            .await?;
        head::Entity::insert(head.into_active_model()).exec_without_returning(&transaction).await?;
    }
    transaction.commit().await?;
    Ok(connection.close().await?)
}
