//! Brings the tables up to date under a lock, so that nodes which start together migrate once.

use entity::{change, head};
use migration::{Migrator, MigratorTrait};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, EntityTrait,
    IntoActiveModel, TransactionTrait,
};

use super::Transaction;
use super::pool::exclusive;
use crate::model::{Error, Result};

/// It is the whole server's, and at most 64 characters long.
const MYSQL_LOCK: &str = "CONCAT('tidings ', LEFT(DATABASE(), 56))";

/// `connection` must be a pool of one, since MySQL's lock belongs to the connection.
pub(super) async fn run(connection: DatabaseConnection) -> Result<()> {
    let is_mysql = connection.get_database_backend() == DbBackend::MySql;
    if is_mysql {
        connection.execute_unprepared(&format!("DO GET_LOCK({MYSQL_LOCK}, 86400)")).await?;
    }
    let outcome = async {
        migrate(begin(&connection).await?).await?;
        // Apart, since MySQL's changes to tables have ended that transaction.
        derive(Transaction::new(begin(&connection).await?)).await
    };
    let outcome = outcome.await;
    if is_mysql {
        // On some servers and behind proxies, the lock outlives its connection.
        connection.execute_unprepared(&format!("DO RELEASE_LOCK({MYSQL_LOCK})")).await.ok();
    }
    outcome.and(connection.close().await.map_err(Error::from))
}

async fn begin(connection: &DatabaseConnection) -> Result<DatabaseTransaction> {
    let transaction = connection.begin_with_options(exclusive()).await?;
    if connection.get_database_backend() == DbBackend::Postgres {
        let lock = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; \
                    SELECT pg_advisory_xact_lock(hashtext('tidings migrate'))";
        transaction.execute_unprepared(lock).await?;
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

/// Works out what migrations cannot, since it takes the rules for text. A migration asks for this
/// by emptying the search index, which once filled has at least one era.
async fn derive(transaction: Transaction) -> Result<()> {
    if !transaction.has_eras().await? {
        if transaction.head().await?.last_tid > 0 {
            tracing::info!("building the search index; this takes longer with more posts");
        }
        transaction.rekey().await?;
        transaction.open_first_era().await?;
        let dropped = transaction.drop_search_index().await?;
        transaction.index_everything().await?;
        transaction.create_indexes(&dropped).await?;
    }
    transaction.commit().await
}
