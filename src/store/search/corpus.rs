//! What can be searched, and how its texts are read.

use crate::store::post::stored;
use std::ops::RangeInclusive;

use entity::post;
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query, SelectStatement};
use sea_orm::{ConnectionTrait, QueryResult};

use crate::model::{Error, Poll, Result, Scan, SortKey};
use crate::store::Store;
use crate::text;

const BYTES_PER_WEIGHT: usize = 256;

/// The numbers are stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Corpus {
    Posts = 0,
    Users = 1,
    Topics = 2,
    /// Users, by what one might begin to type for them.
    Beginnings = 3,
}

pub struct Text {
    pub key: SortKey,
    pub text: String,
    pub author: Option<i64>,
}

impl Text {
    /// About what it costs to index or to read, in short posts.
    pub fn weight_of(text: &str) -> i64 {
        1 + (text.len() / BYTES_PER_WEIGHT) as i64
    }
}

impl Corpus {
    /// The small ones first, so that a rebuild soon has them.
    pub const ALL: [Self; 4] = [Self::Beginnings, Self::Users, Self::Topics, Self::Posts];

    pub fn table(self) -> &'static str {
        self.source().0
    }

    /// Whether a row keeps its place in the results, so that an era can say where its rows are.
    pub(super) fn has_fixed_order(self) -> bool {
        matches!(self, Self::Posts | Self::Users)
    }

    /// The table, the two columns that order it, and the others that `text` reads.
    fn source(self) -> (&'static str, [&'static str; 2], &'static [&'static str]) {
        match self {
            Self::Posts => ("posts", ["timeline", "tid"], &["content", "uid", "poll"]),
            Self::Users => ("users", ["created_at", "uid"], &["name", "display_name"]),
            Self::Topics => ("topics", ["lastupdatime", "kid"], &["title"]),
            Self::Beginnings => ("users", ["follower_count", "uid"], &["name", "display_name"]),
        }
    }

    fn select(self) -> SelectStatement {
        let (table, order, others) = self.source();
        Query::select().columns(order).columns(others.iter().copied()).from(table).take()
    }

    fn text(self, row: &QueryResult) -> Result<Text> {
        let time: Option<i64> = row.try_get_by_index(0)?;
        let key = SortKey::new(time.unwrap_or(0), row.try_get_by_index(1)?);
        let (first, second) =
            (row.try_get_by_index::<String>(2)?, || row.try_get_by_index::<String>(3));
        let (text, author) = match self {
            Self::Posts => {
                let poll: Option<Poll> =
                    stored(&row.try_get_by_index::<String>(4)?).map_err(Error::internal)?;
                (
                    poll.map(|it| Poll::with_text(Some(&it), &first)).unwrap_or(first),
                    row.try_get_by_index(3)?,
                )
            }
            Self::Topics => (first, None),
            Self::Users => (format!("{first} {}", second()?).trim().to_owned(), None),
            Self::Beginnings => (text::beginnings(&first, &second()?), None),
        };
        Ok(Text { key, text, author })
    }

    fn first_within(self, ids: &RangeInclusive<i64>, limit: usize) -> SelectStatement {
        let (_, [_, id], _) = self.source();
        let mut select = self.select();
        select.and_where(Expr::col(id).between(*ids.start(), *ids.end()));
        select.order_by(id, Order::Asc).limit(limit as u64).take()
    }
}

impl Store {
    /// In the order of their ids.
    pub(super) async fn texts_within(
        &self,
        corpus: Corpus,
        ids: &RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<Text>> {
        let rows = self.sql.query_all(&corpus.first_within(ids, limit)).await?;
        rows.iter().map(|row| corpus.text(row)).collect()
    }

    pub(super) async fn ids_within(
        &self,
        corpus: Corpus,
        ids: &RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<i64>> {
        let (mut select, (_, [_, id], _)) = (corpus.first_within(ids, limit), corpus.source());
        let rows = self.sql.query_all(select.clear_selects().column(id)).await?;
        rows.iter().map(|row| Ok(row.try_get_by_index(0)?)).collect()
    }

    /// Those of these rows that the scan would read, in its order.
    pub async fn texts(&self, corpus: Corpus, ids: &[i64], scan: Scan) -> Result<Vec<Text>> {
        let (mut select, (_, [time, id], _)) = (corpus.select(), corpus.source());
        // The sums keep other indexes from offering themselves.
        let unindexed = |column: Expr| column.add(Expr::cust("0"));
        let time = unindexed(Expr::col(time));
        select.and_where(self.id_in(Expr::col(id), ids)).and_where(time.clone().is_not_null());
        // Only a search of posts has a sieve.
        let [author, source, facets] =
            [post::Column::Uid, post::Column::SrcTid, post::Column::Facets]
                .map(|it| unindexed(Expr::col(it)));
        select.and_where_option(scan.sieve.drops_reposts.then(|| source.is_null()));
        scan.sieve.test_rows(&mut select, &author, &facets);
        scan.apply(&mut select, time, Expr::col(id));
        self.sql.query_all(&select).await?.iter().map(|row| corpus.text(row)).collect()
    }
}
