//! Takes indexes away for a load into an empty database, and builds them again.

use sea_orm::{ConnectionTrait, DbBackend, Statement};

use super::Transaction;
use crate::model::Result;

/// The statements that create them.
pub struct DroppedIndexes {
    pub lists: Vec<String>,
    pub search: Vec<String>,
}

impl Transaction {
    pub async fn drop_bulk_indexes(&self) -> Result<DroppedIndexes> {
        let mut lists = self.drop_indexes("'posts', 'follows', 'post_topics', 'mentions'").await?;
        if self.backend() == DbBackend::Postgres {
            // Nothing looks these rows up by id while they load.
            for table in ["follows", "post_topics", "mentions"] {
                let drop = format!("ALTER TABLE {table} DROP CONSTRAINT {table}_pkey");
                self.sql.execute_unprepared(&drop).await?;
                lists.push(format!("ALTER TABLE {table} ADD PRIMARY KEY (id)"));
            }
        }
        Ok(DroppedIndexes { lists, search: self.drop_search_index().await? })
    }

    pub(super) async fn drop_search_index(&self) -> Result<Vec<String>> {
        if self.backend() != DbBackend::Sqlite {
            return self.drop_indexes("'post_terms'").await;
        }
        // One merge at the end is less work, and leaves a search one segment to look in.
        let command = |it| format!("INSERT INTO post_terms (post_terms, rank) VALUES ({it})");
        self.sql.execute_unprepared(&command("'automerge', 0")).await?;
        Ok(vec![command("'optimize', NULL"), command("'automerge', 4")])
    }

    /// On MySQL, which could not roll this back, they all stay.
    async fn drop_indexes(&self, tables: &str) -> Result<Vec<String>> {
        let catalogue = match self.backend() {
            DbBackend::MySql => return Ok(Vec::new()),
            DbBackend::Postgres => {
                self.sql.execute_unprepared("SET LOCAL maintenance_work_mem = '256MB'").await?;
                format!(
                    "SELECT indexname::text, indexdef FROM pg_indexes WHERE schemaname = current_schema() AND tablename IN ({tables})"
                )
            }
            _ => format!(
                "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN ({tables})"
            ),
        };
        let mut dropped = Vec::new();
        for row in self.sql.query_all_raw(Statement::from_string(self.backend(), catalogue)).await?
        {
            let (name, definition): (String, String) = row.try_get_many_by_index()?;
            // Ours are all named so. Any that an operator added are left alone.
            if name.contains("_by_")
                && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            {
                self.sql.execute_unprepared(&format!("DROP INDEX {name}")).await?;
                dropped.push(definition);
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
