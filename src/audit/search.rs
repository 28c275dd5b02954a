//! The search indexes against the rows that have text.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::{Findings, Fix};
use crate::model::{Result, SortKey};
use crate::store::{Corpus, Store};
use crate::text;

/// Checks that exactly the rows with text are indexed. SQLite does not keep the terms to compare.
pub(super) async fn examine(
    store: &Store,
    corpus: Corpus,
    ids: &RangeInclusive<i64>,
    texts: Vec<(SortKey, String)>,
    findings: &mut Findings,
) -> Result<()> {
    let mut indexed: HashSet<i64> = store.indexed(corpus, ids).await?.into_iter().collect();
    for (key @ SortKey { id, .. }, text) in
        texts.into_iter().filter(|(_, text)| !text.trim().is_empty())
    {
        if !indexed.remove(&id) && text::Needle::new(&text).is_some() {
            findings.add(
                format!("{} {id}: it is missing from the search index", corpus.noun()),
                Fix::Index(corpus, key, text),
            );
        }
    }
    for id in indexed {
        findings.add(
            format!("{} {id}: it has no text, but is in the search index", corpus.noun()),
            Fix::Index(corpus, SortKey::by_id(id), String::new()),
        );
    }
    Ok(())
}
