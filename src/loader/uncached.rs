//! What no cache holds: lists below their windows, tokens, revisions, events and moderators' records.
//! Each request has its own loader for these, since one request's deep page has nothing to share with another's.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::dataloader::{DataLoader, Loader};
use futures_util::future::try_join_all;

use super::batching::batching;
use crate::model::{
    Entry, Error, Event, EventId, Evidence, ListId, ModerationAction, PostId, Result, Revision,
    Scan, SortKey, Submission, SubmissionId, SubmissionStatus, Timestamp, Token, UserId,
};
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

    pub async fn action(&self, id: i64) -> Result<Option<ModerationAction>> {
        self.0.load_one(ActionId(id)).await
    }

    pub async fn evidence(&self, id: i64) -> Result<Option<Evidence>> {
        self.0.load_one(EvidenceId(id)).await
    }

    /// The latest.
    pub async fn evidence_of(&self, post: PostId) -> Result<Option<Evidence>> {
        self.0.load_one(EvidenceOf(post)).await
    }

    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        self.0.load_one(id).await
    }

    pub async fn revisions(&self, post: PostId) -> Result<Arc<[Revision]>> {
        Ok(self.0.load_one(RevisionsOf(post)).await?.unwrap_or_default())
    }

    /// Those that wait or were rejected.
    pub async fn submissions(
        &self,
        author: UserId,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Submission)>> {
        Ok(self.0.load_one(SubmissionsOf(author, scan)).await?.unwrap_or_default())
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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SubmissionsOf(UserId, Scan);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ActionId(i64);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct EvidenceId(i64);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct EvidenceOf(PostId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RevisionsOf(PostId);

/// Each body gives the keys that it found, with their values.
macro_rules! loaders {
    ($($key:ty => $value:ty = |$store:ident, $keys:ident| $body:block)*) => {$(
        impl Loader<$key> for Reader {
            type Value = $value;
            type Error = Error;

            async fn load(&self, $keys: &[$key]) -> Result<HashMap<$key, $value>> {
                let $store = &self.0.reads;
                Ok(HashMap::from_iter($body))
            }
        }
    )*};
}

loaders! {
    // A request may read only its viewer's of these two, so however many parents ask, they ask the same.
    TokensOf => Vec<Token> = |store, keys| {
        let lists = keys.iter().map(|it| store.tokens_of(it.0, Timestamp::now(), it.1));
        keys.iter().copied().zip(try_join_all(Vec::from_iter(lists)).await?)
    }
    SubmissionsOf => Vec<(SortKey, Submission)> = |store, keys| {
        let unmade = &[SubmissionStatus::Waiting, SubmissionStatus::Rejected];
        let lists = keys.iter().map(|it| store.submissions(Some(it.0), unmade, it.1));
        keys.iter().copied().zip(try_join_all(Vec::from_iter(lists)).await?)
    }
    RevisionsOf => Arc<[Revision]> = |store, keys| {
        let posts = Vec::from_iter(keys.iter().map(|key| key.0));
        store.revisions(&posts).await?.into_iter().map(|(id, it)| (RevisionsOf(id), it.into()))
    }
    EventId => Event = |store, ids| {
        store.events_numbered(ids).await?.into_iter().map(|it| (it.id, it))
    }
    SubmissionId => Submission = |store, ids| {
        store.submissions_numbered(ids).await?.into_iter().map(|it| (it.id, it))
    }
    ActionId => ModerationAction = |store, keys| {
        let ids = Vec::from_iter(keys.iter().map(|key| key.0));
        store.actions_numbered(&ids).await?.into_iter().map(|it| (ActionId(it.id), it))
    }
    EvidenceId => Evidence = |store, keys| {
        let ids = Vec::from_iter(keys.iter().map(|key| key.0));
        store.evidence(&ids).await?.into_iter().map(|(id, it)| (EvidenceId(id), it))
    }
    EvidenceOf => Evidence = |store, keys| {
        let posts = Vec::from_iter(keys.iter().map(|key| key.0));
        let found = store.evidence_of(&posts).await?;
        found.into_iter().filter_map(|(_, it)| Some((EvidenceOf(it.post?), it)))
    }
}
