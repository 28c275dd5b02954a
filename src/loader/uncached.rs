//! What no cache holds: lists below their windows, tokens and events. Each request has its own
//! loader for these, since one request's deep page has nothing to share with another's.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::dataloader::{DataLoader, Loader};

use super::batching::batching;
use crate::model::{Entry, Error, Event, EventId, ListId, Result, Scan, Timestamp, Token, UserId};
use crate::store::Database;

pub struct Uncached(DataLoader<Reader>);

impl Uncached {
    pub fn new(database: Arc<Database>) -> Self {
        Self(batching(Reader(database)))
    }

    /// The scan of the lists merged into one. They are all of one kind.
    pub async fn scan(&self, lists: &[ListId], scan: Scan) -> Result<Vec<Entry>> {
        if lists.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.0.load_one(Merge(lists.into(), scan)).await?.unwrap_or_default())
    }

    pub async fn event(&self, id: EventId) -> Result<Option<Event>> {
        self.0.load_one(id).await
    }

    /// Those that have not expired.
    pub async fn tokens(&self, owner: UserId, scan: Scan) -> Result<Vec<Token>> {
        Ok(self.0.load_one(TokensOf(owner, scan)).await?.unwrap_or_default())
    }
}

struct Reader(Arc<Database>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Merge(Arc<[ListId]>, Scan);

impl Loader<Merge> for Reader {
    type Value = Vec<Entry>;
    type Error = Error;

    async fn load(&self, merges: &[Merge]) -> Result<HashMap<Merge, Vec<Entry>>> {
        let asks: Vec<_> = merges.iter().map(|Merge(lists, scan)| (&lists[..], *scan)).collect();
        Ok(merges.iter().cloned().zip(self.0.reads.scan_all(&asks).await?).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TokensOf(UserId, Scan);

impl Loader<TokensOf> for Reader {
    type Value = Vec<Token>;
    type Error = Error;

    /// A request may read only its viewer's, so however many parents ask, they ask the same.
    async fn load(&self, keys: &[TokensOf]) -> Result<HashMap<TokensOf, Vec<Token>>> {
        let mut found = HashMap::new();
        for &key @ TokensOf(owner, scan) in keys {
            found.insert(key, self.0.reads.tokens_of(owner, Timestamp::now(), scan).await?);
        }
        Ok(found)
    }
}

impl Loader<EventId> for Reader {
    type Value = Event;
    type Error = Error;

    async fn load(&self, ids: &[EventId]) -> Result<HashMap<EventId, Event>> {
        Ok(self.0.reads.events_numbered(ids).await?.into_iter().map(|it| (it.id, it)).collect())
    }
}
