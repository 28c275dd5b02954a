//! Each back end's own inverted index, over terms that `text::terms` prepares.

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, DbBackend};

use super::bulk::Table;
use super::{Store, Transaction};
use crate::model::{Result, Scan, SortKey};

#[derive(Clone, Copy)]
pub enum Corpus {
    Posts,
    Users,
    Topics,
}

impl Corpus {
    pub fn noun(self) -> &'static str {
        self.terms_table().trim_end_matches("_terms")
    }

    fn terms_table(self) -> &'static str {
        match self {
            Self::Posts => "post_terms",
            Self::Users => "user_terms",
            Self::Topics => "topic_terms",
        }
    }

    /// The table searched, and the two columns that order it.
    fn rows(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Posts => ("posts", "timeline", "tid"),
            Self::Users => ("users", "created_at", "uid"),
            Self::Topics => ("topics", "lastupdatime", "kid"),
        }
    }
}

impl Store {
    /// The keys of the rows that have all of `terms`. Each form makes its back end start from the
    /// inverted index, rather than walk the rows in order and test each.
    pub async fn search(&self, corpus: Corpus, terms: &str, scan: Scan) -> Result<Vec<SortKey>> {
        let (index, (table, time, id)) = (corpus.terms_table(), corpus.rows());
        let matches = match self.backend() {
            DbBackend::Postgres => Expr::cust_with_values(
                format!(
                    "{id} = ANY(ARRAY(SELECT id FROM {index} WHERE string_to_array(terms COLLATE \"C\", ' ') @> (SELECT string_to_array($1, ' '))))"
                ),
                [terms],
            ),
            DbBackend::MySql => Expr::cust_with_values(
                format!(
                    "{id} IN (SELECT id FROM {index} WHERE MATCH (terms) AGAINST (? IN BOOLEAN MODE))"
                ),
                [format!("+{}", terms.replace(' ', " +"))],
            ),
            _ => Expr::cust_with_values(
                format!("{id} IN (SELECT rowid FROM {index} WHERE {index} MATCH ?)"),
                [terms],
            ),
        };
        let mut select = Query::select();
        select
            .columns([time, id])
            .from(table)
            .and_where(matches)
            .and_where(Expr::col(time).is_not_null());
        scan.apply(&mut select, Expr::col(time).add(Expr::cust("0")), Expr::col(id));
        let rows = self.sql.query_all(&select).await?;
        rows.iter()
            .map(|row| Ok(SortKey::new(row.try_get_by_index(0)?, row.try_get_by_index(1)?)))
            .collect()
    }

    /// Those of these ids that are in the index.
    pub async fn indexed(
        &self,
        corpus: Corpus,
        ids: &std::ops::RangeInclusive<i64>,
    ) -> Result<Vec<i64>> {
        let mut select = Query::select();
        select
            .column(self.terms_id())
            .from(corpus.terms_table())
            .and_where(Expr::col(self.terms_id()).between(*ids.start(), *ids.end()));
        self.sql.query_all(&select).await?.iter().map(|row| Ok(row.try_get_by_index(0)?)).collect()
    }

    fn terms_id(&self) -> &'static str {
        if self.backend() == DbBackend::Sqlite { "rowid" } else { "id" }
    }
}

impl Transaction {
    /// A text with no terms is left out.
    pub async fn index(&self, corpus: Corpus, texts: Vec<(i64, String)>) -> Result<()> {
        let rows = texts
            .into_iter()
            .map(|(id, text)| (id, crate::text::terms(&text)))
            .filter(|(_, terms)| !terms.is_empty());
        let table = Table {
            name: corpus.terms_table(),
            columns: vec![self.terms_id(), "terms"],
            replace_by: None,
        };
        self.write_values(&table, rows.map(|(id, terms)| vec![id.into(), terms.into()]).collect())
            .await
    }

    /// Fills the empty indexes from the rows.
    pub async fn index_everything(&self) -> Result<()> {
        const ROWS: u64 = 2_000;
        for corpus in [Corpus::Posts, Corpus::Users, Corpus::Topics] {
            let mut from = Some(i64::MIN);
            while let Some(id) = from {
                let texts: Vec<(i64, String)> = match corpus {
                    Corpus::Posts => self
                        .posts_from(id, ROWS)
                        .await?
                        .iter()
                        .map(|post| (post.id.0, post.content.to_string()))
                        .collect(),
                    Corpus::Users => self
                        .users_from(id, ROWS)
                        .await?
                        .iter()
                        .map(|(_, user)| (user.id.0, user.searchable()))
                        .collect(),
                    Corpus::Topics => self
                        .topics_from(id, ROWS)
                        .await?
                        .into_iter()
                        .map(|(_, topic)| (topic.id.0, topic.title))
                        .collect(),
                };
                from = texts.last().and_then(|(last, _)| last.checked_add(1));
                self.index(corpus, texts).await?;
            }
        }
        Ok(())
    }

    pub async fn unindex(&self, corpus: Corpus, ids: &[i64]) -> Result<()> {
        for chunk in ids.chunks(1024) {
            let ids = self
                .one_of(Expr::col(self.terms_id()), chunk.iter().map(|&id| id.into()).collect());
            self.sql
                .execute(Query::delete().from_table(corpus.terms_table()).and_where(ids))
                .await?;
        }
        Ok(())
    }
}
