//! Brings the tables up to date under a lock, so that nodes which start together migrate once.

use entity::{change, head};
use migration::{Migrator, MigratorTrait};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, EntityTrait,
    IntoActiveModel, Statement, TransactionTrait,
};

use super::Transaction;
use super::pool::exclusive;
use crate::model::{Error, Result};

/// `connection` must be a pool of one: MySQL's lock belongs to the connection, and ends with it.
pub(super) async fn run(connection: DatabaseConnection) -> Result<()> {
    migrate(locked(&connection).await?).await?;
    // Apart, since MySQL's changes to tables have ended that transaction.
    fill_search_index(Transaction::new(locked(&connection).await?)).await?;
    Ok(connection.close().await?)
}

async fn locked(connection: &DatabaseConnection) -> Result<DatabaseTransaction> {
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
    Ok(transaction)
}

async fn migrate(transaction: DatabaseTransaction) -> Result<()> {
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
    Ok(transaction.commit().await?)
}

/// A migration empties the index when its terms change. Once filled, it has at least one era.
async fn fill_search_index(transaction: Transaction) -> Result<()> {
    if !transaction.has_eras().await? {
        if transaction.head().await?.last_tid > 0 {
            tracing::info!("building the search index; this takes longer with more posts");
        }
        transaction.open_first_era().await?;
        let dropped = transaction.drop_search_index().await?;
        transaction.index_everything().await?;
        transaction.create_indexes(&dropped).await?;
    }
    transaction.commit().await
}
