//! Writes the inverted indexes.

use std::ops::RangeInclusive;

use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Expr, ExprTrait, Query};

use super::bulk::Table;
use super::corpus::{Corpus, ONLY_ERA, terms_id};
use super::{Store, Transaction};
use crate::model::{Direction, ListId, PostId, Result, Scan, SortKey, Span};
use crate::text::Terms;

const ROWS: usize = 2_000;

impl Store {
    /// Those of these ids that are in the index.
    pub async fn indexed(&self, corpus: Corpus, ids: &RangeInclusive<i64>) -> Result<Vec<i64>> {
        let (id, mut select) = (terms_id(self.backend()), Query::select());
        select
            .column(id)
            .from(corpus.terms_table())
            .and_where(Expr::col(id).between(*ids.start(), *ids.end()));
        self.sql.query_all(&select).await?.iter().map(|row| Ok(row.try_get_by_index(0)?)).collect()
    }
}

impl Transaction {
    /// A text with no terms is left out. Only a post's key needs its time.
    pub async fn index(&self, corpus: Corpus, texts: Vec<(SortKey, String)>) -> Result<()> {
        let mut rows: Vec<_> = texts.iter().map(|(key, text)| (*key, Terms::of(text))).collect();
        rows.retain(|(_, terms)| !terms.is_empty());
        rows.sort_unstable_by_key(|&(key, _)| key);
        let times: Vec<_> = rows.iter().map(|(key, _)| key.time).collect();
        let eras = match corpus {
            Corpus::Posts => self.place_in_eras(&times).await?,
            _ => vec![ONLY_ERA; rows.len()],
        };
        let mut rows: Vec<_> =
            rows.iter().zip(eras).map(|((key, terms), era)| (key.id, terms.spell(era))).collect();
        // SQLite starts a new segment whenever an id is lower than the last.
        rows.sort_unstable_by_key(|&(id, _)| id);
        let columns = vec![terms_id(self.backend()), "terms"];
        let table = Table { name: corpus.terms_table(), columns, replace_by: None };
        let values = rows.into_iter().map(|(id, terms)| vec![id.into(), terms.into()]);
        self.write_values(&table, values.collect()).await
    }

    pub async fn unindex(&self, corpus: Corpus, ids: &[i64]) -> Result<()> {
        self.delete_ids(corpus.terms_table(), terms_id(self.backend()), ids).await
    }

    /// Fills the empty indexes from the rows.
    pub async fn index_everything(&self) -> Result<()> {
        self.index_every_post().await?;
        for corpus in [Corpus::Users, Corpus::Topics] {
            let mut from = Some(i64::MIN);
            while let Some(id) = from {
                let texts: Vec<_> = if corpus == Corpus::Users {
                    let users = self.users_from(id, ROWS as u64).await?.into_iter();
                    users.map(|(_, it)| (SortKey::by_id(it.id.0), it.searchable())).collect()
                } else {
                    let topics = self.topics_from(id, ROWS as u64).await?.into_iter();
                    topics.map(|(_, it)| (SortKey::by_id(it.id.0), it.title)).collect()
                };
                from = texts.last().and_then(|(last, _)| last.id.checked_add(1));
                self.index(corpus, texts).await?;
            }
        }
        Ok(())
    }

    /// In order of time, so that eras do not overlap.
    async fn index_every_post(&self) -> Result<()> {
        let mut scan = Scan::new(Span::ALL, Direction::Newer, ROWS);
        loop {
            let entries = self.scan_merged(&[ListId::Public], scan).await?;
            let Some(last) = entries.last() else { return Ok(()) };
            scan.span.above = last.key;
            let ids: Vec<_> = entries.iter().map(|entry| PostId(entry.key.id)).collect();
            let posts = self.posts(&ids).await?;
            let texts = posts.iter().map(|post| (post.key(), post.content.to_string()));
            self.index(Corpus::Posts, texts.collect()).await?;
        }
    }
}
