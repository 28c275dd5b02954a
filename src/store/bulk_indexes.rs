//! Takes indexes away for a load into an empty database, and builds them again.

use sea_orm::{ConnectionTrait, DbBackend, Statement};

use super::Transaction;
use crate::model::Result;

const BULK_TABLES: &str = "'posts', 'follows', 'post_topics', 'mentions', 'post_terms'";

/// The statements that create them.
#[derive(Default)]
pub struct DroppedIndexes {
    pub lists: Vec<String>,
    pub search: Vec<String>,
}

impl Transaction {
    /// On MySQL, which could not roll this back, they all stay.
    pub async fn drop_bulk_indexes(&self) -> Result<DroppedIndexes> {
        let catalogue = match self.backend() {
            DbBackend::MySql => return Ok(DroppedIndexes::default()),
            DbBackend::Postgres => {
                self.sql.execute_unprepared("SET LOCAL maintenance_work_mem = '256MB'").await?;
                format!(
                    "SELECT indexname::text, indexdef FROM pg_indexes WHERE schemaname = current_schema() AND tablename IN ({BULK_TABLES})"
                )
            }
            _ => format!(
                "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN ({BULK_TABLES})"
            ),
        };
        let mut dropped = DroppedIndexes::default();
        for row in self.sql.query_all_raw(Statement::from_string(self.backend(), catalogue)).await?
        {
            let (name, definition): (String, String) = row.try_get_many_by_index()?;
            // Ours are all named so. Any that an operator added are left alone.
            if name.contains("_by_")
                && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            {
                self.sql.execute_unprepared(&format!("DROP INDEX {name}")).await?;
                if name.ends_with("_by_term") { &mut dropped.search } else { &mut dropped.lists }
                    .push(definition);
            }
        }
        if self.backend() == DbBackend::Postgres {
            // Nothing looks these rows up by id while they load.
            for table in ["follows", "post_topics", "mentions"] {
                self.sql
                    .execute_unprepared(&format!(
                        "ALTER TABLE {table} DROP CONSTRAINT {table}_pkey"
                    ))
                    .await?;
                dropped.lists.push(format!("ALTER TABLE {table} ADD PRIMARY KEY (id)"));
            }
        }
        Ok(dropped)
    }

    pub async fn create_indexes(&self, definitions: &[String]) -> Result<()> {
        for definition in definitions {
            self.sql.execute_unprepared(definition).await?;
        }
        Ok(())
    }
}
