//! Reads the inverted indexes.

use entity::post;
use entity::search_era::Model as Era;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{
    ConnectionTrait, DbBackend, EntityTrait, QueryFilter, QuerySelect, Statement, Value,
};

use super::Store;
use super::bulk::array;
use super::corpus::{Corpus, ONLY_ERA};
use super::era::overlaps;
use crate::model::{PostId, Result, Scan, SortKey};
use crate::text::Terms;

/// Eras that have fewer matches than this between them are read together.
const FEW: usize = 256;
const GROWTH: usize = 4;

impl Store {
    /// The keys of the rows that have all of `terms`.
    pub async fn search(&self, corpus: Corpus, terms: &Terms, scan: Scan) -> Result<Vec<SortKey>> {
        match corpus {
            Corpus::Posts => self.search_eras(terms, scan).await,
            _ => {
                self.matching_keys(corpus, self.has_terms(corpus, terms.spell(ONLY_ERA)), scan)
                    .await
            }
        }
    }

    /// Passes ever more eras at a time while they have few matches, and closes in on one with many.
    async fn search_eras(&self, terms: &Terms, mut scan: Scan) -> Result<Vec<SortKey>> {
        // MySQL reads every match of a statement before it applies a limit.
        let widest = if self.backend() == DbBackend::MySql { GROWTH } else { 64 };
        let (mut eras, mut found) = (self.eras(scan).await?, Vec::new());
        let (mut width, mut many_within) = (1, 0_usize);
        loop {
            eras.retain(|era| overlaps(era, scan.span));
            let group = &eras[..Ord::min(width, eras.len())];
            let matches = match group {
                [] => return Ok(found),
                [era] => Some(self.has_terms(Corpus::Posts, terms.spell(era.id))),
                _ => match self.some_matches(terms, group).await? {
                    ids if ids.len() == FEW => {
                        (width, many_within) = (group.len().div_ceil(GROWTH), group.len());
                        continue;
                    }
                    ids => {
                        (!ids.is_empty()).then(|| self.one_of(Expr::col(post::Column::Tid), ids))
                    }
                },
            };
            if let Some(matches) = matches {
                found.extend(self.matching_keys(Corpus::Posts, matches, scan).await?);
                scan.keep_best(&mut found);
            }
            many_within = many_within.saturating_sub(eras.drain(..group.len()).len());
            if many_within == 0 {
                width = Ord::min(widest, width * GROWTH);
            }
        }
    }

    /// Each form makes its back end start from the inverted index, rather than walk the rows in
    /// order and test each.
    fn has_terms(&self, corpus: Corpus, terms: String) -> Expr {
        let (index, (_, _, id)) = (corpus.terms_table(), corpus.rows());
        match self.backend() {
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
                [all_required(&terms)],
            ),
            _ => Expr::cust_with_values(
                format!("{id} IN (SELECT rowid FROM {index} WHERE {index} MATCH ?)"),
                [terms],
            ),
        }
    }

    /// The ids of up to `FEW` posts, in no order.
    async fn some_matches(&self, terms: &Terms, eras: &[Era]) -> Result<Vec<Value>> {
        let each = eras.iter().map(|era| terms.spell(era.id));
        let (select, any): (_, Value) = match self.backend() {
            DbBackend::Postgres => (
                "SELECT id FROM unnest($1) AS asked, LATERAL (SELECT id FROM post_terms WHERE string_to_array(terms COLLATE \"C\", ' ') @> string_to_array(asked, ' ') OFFSET 0) AS found",
                array(each.map(Value::from).collect()),
            ),
            DbBackend::MySql => (
                "SELECT id FROM post_terms WHERE MATCH (terms) AGAINST (? IN BOOLEAN MODE)",
                each.map(|it| format!("({}) ", all_required(&it))).collect::<String>().into(),
            ),
            _ => (
                "SELECT post_terms.rowid FROM json_each(?) AS asked CROSS JOIN post_terms WHERE post_terms MATCH asked.value",
                serde_json::Value::from_iter(each).to_string().into(),
            ),
        };
        let sql = format!("{select} LIMIT {FEW}");
        let statement = Statement::from_sql_and_values(self.backend(), sql, [any]);
        let rows = self.sql.query_all_raw(statement).await?;
        rows.iter().map(|row| Ok(row.try_get_by_index::<i64>(0)?.into())).collect()
    }

    async fn matching_keys(
        &self,
        corpus: Corpus,
        matches: Expr,
        scan: Scan,
    ) -> Result<Vec<SortKey>> {
        let ((table, time, id), mut select) = (corpus.rows(), Query::select());
        select
            .columns([time, id])
            .from(table)
            .and_where(matches)
            .and_where(Expr::col(time).is_not_null());
        // Only a search of posts has a sieve. The sums keep their indexes from offering themselves.
        let [author, source, facets] =
            [post::Column::Uid, post::Column::SrcTid, post::Column::Facets]
                .map(|it| Expr::col(it).add(Expr::cust("0")));
        select.and_where_option(scan.sieve.drops_reposts.then(|| source.is_null()));
        scan.sieve.test_rows(&mut select, &author, &facets);
        scan.apply(&mut select, Expr::col(time).add(Expr::cust("0")), Expr::col(id));
        let rows = self.sql.query_all(&select).await?;
        rows.iter()
            .map(|row| Ok(SortKey::new(row.try_get_by_index(0)?, row.try_get_by_index(1)?)))
            .collect()
    }

    /// Of posts that may not match, and so are not worth a place in the cache. In no order.
    pub async fn texts(&self, ids: &[PostId]) -> Result<Vec<(PostId, String)>> {
        use post::Column::{Content, Tid};
        let asked = self.id_in(Expr::col(Tid), ids);
        let rows = post::Entity::find().select_only().columns([Tid, Content]).filter(asked);
        let rows: Vec<(i64, String)> = rows.into_tuple().all(&self.sql).await?;
        Ok(rows.into_iter().map(|(id, text)| (PostId(id), text)).collect())
    }
}

fn all_required(terms: &str) -> String {
    format!("+{}", terms.replace(' ', " +"))
}
