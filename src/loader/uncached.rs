//! What no cache holds: lists below their windows, tokens, revisions, events and moderators' records.
//! Requests do not combine their reads of these, since one's deep page has nothing to share with another's.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use futures_util::future::try_join_all;

use super::batching::request_loader;
use super::charge::{STEP_BYTES, Source, charge};
use crate::model::{
    Attachment, CommentId, CommunityId, Data, Entry, Event, EventId, Evidence, ListId,
    ModerationAction, PostId, Report, ReportStatus, Repost, Result, Revision, Scan, SortKey,
    Submission, SubmissionId, SubmissionStatus, Timestamp, Token, UserId, UserSet,
};
use crate::store::Database;

pub struct Uncached(Reader);

impl Uncached {
    pub(super) fn new(database: Arc<Database>) -> Self {
        Self(Reader(database))
    }

    async fn load<K>(&self, key: K) -> Result<Option<<Reader as Source<K>>::Value>>
    where
        K: Clone + Eq + Hash + Send + Sync + 'static,
        Reader: Source<K>,
    {
        request_loader(&self.0).load_one(key).await
    }

    /// The scan of the lists merged into one. They are all of one kind.
    pub async fn scan(&self, lists: &[ListId], scan: Scan) -> Result<Vec<Entry>> {
        if lists.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.load(Merge(lists.into(), scan)).await?.unwrap_or_default())
    }

    pub async fn event(&self, id: EventId) -> Result<Option<Event>> {
        self.load(id).await
    }

    pub async fn action(&self, id: i64) -> Result<Option<ModerationAction>> {
        self.load(ActionId(id)).await
    }

    pub async fn evidence(&self, id: i64) -> Result<Option<Evidence>> {
        self.load(EvidenceId(id)).await
    }

    /// The latest.
    pub async fn evidence_of(&self, post: PostId) -> Result<Option<Evidence>> {
        self.load(EvidenceOf(post)).await
    }

    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        self.load(id).await
    }

    /// The comment and some of those above it, nearest first.
    pub async fn chain_from(&self, comment: CommentId) -> Result<Vec<CommentId>> {
        Ok(self.load(ChainFrom(comment)).await?.unwrap_or_default())
    }

    /// The live ones.
    pub async fn reposts_by(&self, source: PostId, authors: &UserSet) -> Result<Vec<Repost>> {
        Ok(self.load(RepostsBy(source, authors.clone())).await?.unwrap_or_default())
    }

    pub async fn revisions(&self, post: PostId) -> Result<Arc<[Revision]>> {
        Ok(self.load(RevisionsOf(post)).await?.unwrap_or_default())
    }

    /// With no status, all that are unmade.
    pub async fn submissions(
        &self,
        author: UserId,
        status: Option<SubmissionStatus>,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Submission)>> {
        Ok(self.load(SubmissionsOf(author, status, scan)).await?.unwrap_or_default())
    }

    pub async fn reports_in(
        &self,
        community: CommunityId,
        status: ReportStatus,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Report)>> {
        Ok(self.load(In(community, (status, scan))).await?.unwrap_or_default())
    }

    pub async fn actions_in(
        &self,
        community: CommunityId,
        scan: Scan,
    ) -> Result<Vec<(SortKey, ModerationAction)>> {
        Ok(self.load(In(community, scan)).await?.unwrap_or_default())
    }

    /// Those that have not expired.
    pub async fn tokens(&self, owner: UserId, scan: Scan) -> Result<Vec<Token>> {
        Ok(self.load(TokensOf(owner, scan)).await?.unwrap_or_default())
    }
}

#[derive(Clone)]
struct Reader(Arc<Database>);

impl PartialEq for Reader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Merge(Arc<[ListId]>, Scan);

impl Source<Merge> for Reader {
    type Value = Vec<Entry>;

    fn first_step(&self) -> usize {
        usize::MAX
    }

    fn heap_bytes(entries: &Vec<Entry>) -> usize {
        size_of_val(&entries[..])
    }

    async fn read(&self, merges: &[Merge]) -> Result<HashMap<Merge, Vec<Entry>>> {
        // The request keeps the keys too.
        charge(merges.iter().map(|Merge(lists, _)| size_of_val(&lists[..])).sum())?;
        let asks: Vec<_> = merges.iter().map(|Merge(lists, scan)| (&lists[..], *scan)).collect();
        Ok(merges.iter().cloned().zip(self.0.reads.scan_all(&asks).await?).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TokensOf(UserId, Scan);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SubmissionsOf(UserId, Option<SubmissionStatus>, Scan);
/// A page of one of a community's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct In<Ask>(CommunityId, Ask);

/// Reads together the communities that are asked the same. `place` gives a row's community and id.
async fn pages_in<Ask: Copy + Eq + Hash, Row, F: Future<Output = Result<Vec<Row>>>>(
    keys: &[In<Ask>],
    read: impl Fn(Vec<CommunityId>, Ask) -> F,
    place: impl Fn(&Row) -> (Option<CommunityId>, i64),
) -> Result<HashMap<In<Ask>, Vec<(SortKey, Row)>>> {
    let (mut alike, mut pages) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    keys.iter().for_each(|&In(community, ask)| alike.entry(ask).or_default().push(community));
    for (ask, communities) in alike {
        let mut rows = read(communities, ask).await?;
        rows.sort_unstable_by_key(|row| -place(row).1);
        for row in rows {
            if let (Some(community), id) = place(&row) {
                pages.entry(In(community, ask)).or_default().push((SortKey::by_id(id), row));
            }
        }
    }
    Ok(pages)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RepostsBy(PostId, UserSet);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ActionId(i64);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct EvidenceId(i64);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct EvidenceOf(PostId);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ChainFrom(CommentId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RevisionsOf(PostId);

/// Their sizes are asked for and charged first, since one post's can take megabytes.
impl Source<RevisionsOf> for Reader {
    type Value = Arc<[Revision]>;

    fn first_step(&self) -> usize {
        usize::MAX
    }

    /// They have been paid for.
    fn heap_bytes(_: &Self::Value) -> usize {
        0
    }

    async fn read(&self, keys: &[RevisionsOf]) -> Result<HashMap<RevisionsOf, Self::Value>> {
        let (store, posts) = (&self.0.reads, Vec::from_iter(keys.iter().map(|key| key.0)));
        let bytes = store.revision_bytes(&posts).await?;
        charge(bytes)?;
        let mut found = HashMap::new();
        // A statement's rows are held several times over while they are decoded.
        for posts in posts.chunks((posts.len() / (bytes / STEP_BYTES + 1)).max(1)) {
            let read = store.revisions(posts).await?;
            found.extend(read.into_iter().map(|(id, it)| (RevisionsOf(id), it.into())));
        }
        Ok(found)
    }
}

fn content_bytes(text: &str, attachments: &[Attachment], data: Option<&Data>) -> usize {
    let attachment = |it: &Attachment| size_of_val(it) + it.url.len() + it.alt.len();
    text.len()
        + attachments.iter().map(attachment).sum::<usize>()
        + data.map_or(0, |data| data.as_json().len())
}

fn submission_bytes(submission: &Submission) -> usize {
    let proposal = submission.proposal.as_ref();
    submission.note.len()
        + proposal.map_or(0, |it| content_bytes(it.content(), it.attachments(), it.data()))
}

fn page_bytes<Row>(page: &[(SortKey, Row)], row_bytes: fn(&Row) -> usize) -> usize {
    size_of_val(page) + page.iter().map(|(_, it)| row_bytes(it)).sum::<usize>()
}

fn action_bytes(action: &ModerationAction) -> usize {
    action.deed.note.len() + action.deed.reason.len()
}

fn evidence_bytes(evidence: &Evidence) -> usize {
    let earlier = |it: &Revision| content_bytes(&it.content, &it.attachments, None);
    content_bytes(&evidence.content, &evidence.attachments, evidence.data.as_ref())
        + evidence.revisions.iter().map(earlier).sum::<usize>()
        + evidence.quoted.iter().map(evidence_bytes).sum::<usize>()
}

/// Each has its first step, what a value weighs, and a body that gives the keys that it found with
/// their values.
macro_rules! loaders {
    ($($key:ty => $value:ty, $step:expr, $weigh:expr, |$store:ident, $keys:ident| $body:block)*) => {$(
        impl Source<$key> for Reader {
            type Value = $value;

            fn first_step(&self) -> usize {
                $step
            }

            fn heap_bytes(value: &$value) -> usize {
                let weigh: fn(&$value) -> usize = $weigh;
                weigh(value)
            }

            async fn read(&self, $keys: &[$key]) -> Result<HashMap<$key, $value>> {
                let $store = &self.0.reads;
                Ok(HashMap::from_iter($body))
            }
        }
    )*};
}

loaders! {
    // A request may read only its viewer's of these two, so however many parents ask, they ask the same.
    TokensOf => Vec<Token>, usize::MAX, |it| size_of_val(&it[..]), |store, keys| {
        let lists = keys.iter().map(|it| store.tokens_of(it.0, Timestamp::now(), it.1));
        keys.iter().copied().zip(try_join_all(Vec::from_iter(lists)).await?)
    }
    SubmissionsOf => Vec<(SortKey, Submission)>, 1, |it| page_bytes(it, submission_bytes), |store, keys| {
        let lists = keys.iter().map(|SubmissionsOf(author, status, scan)| {
            let statuses = if status.is_some() { status.as_slice() } else { &SubmissionStatus::UNMADE };
            store.submissions(Some(*author), statuses, *scan)
        });
        keys.iter().copied().zip(try_join_all(Vec::from_iter(lists)).await?)
    }
    In<(ReportStatus, Scan)> => Vec<(SortKey, Report)>, 32, |it| page_bytes(it, |report| report.reason.len()), |store, keys| {
        let read = |ids: Vec<_>, (status, scan)| async move { store.reports_in(&ids, status, scan).await };
        pages_in(keys, read, |it| (it.community, it.id.0)).await?
    }
    In<Scan> => Vec<(SortKey, ModerationAction)>, 32, |it| page_bytes(it, action_bytes), |store, keys| {
        let read = |ids: Vec<_>, scan| async move { store.actions_in(&ids, scan).await };
        pages_in(keys, read, |it| (it.deed.community, it.id)).await?
    }
    ChainFrom => Vec<CommentId>, 128, |it| size_of_val(&it[..]), |store, keys| {
        let starts = Vec::from_iter(keys.iter().map(|key| key.0));
        store.chains_from(&starts).await?.into_iter().map(|(id, it)| (ChainFrom(id), it))
    }
    RepostsBy => Vec<Repost>, usize::MAX, |it| size_of_val(&it[..]), |store, keys| {
        let (mut alike, mut found) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for RepostsBy(source, authors) in keys {
            alike.entry(authors).or_default().push(*source);
        }
        for (authors, sources) in alike {
            for (source, repost) in store.reposts_by(&sources, authors.as_slice()).await? {
                found.entry(RepostsBy(source, authors.clone())).or_default().push(repost);
            }
        }
        found
    }
    EventId => Event, usize::MAX, |_| 0, |store, ids| {
        store.events_numbered(ids).await?.into_iter().map(|it| (it.id, it))
    }
    SubmissionId => Submission, 128, submission_bytes, |store, ids| {
        store.submissions_numbered(ids).await?.into_iter().map(|it| (it.id, it))
    }
    ActionId => ModerationAction, 1024, action_bytes, |store, keys| {
        let ids = Vec::from_iter(keys.iter().map(|key| key.0));
        store.actions_numbered(&ids).await?.into_iter().map(|it| (ActionId(it.id), it))
    }
    EvidenceId => Evidence, 32, evidence_bytes, |store, keys| {
        let ids = Vec::from_iter(keys.iter().map(|key| key.0));
        store.evidence(&ids).await?.into_iter().map(|(id, it)| (EvidenceId(id), it))
    }
    EvidenceOf => Evidence, 32, evidence_bytes, |store, keys| {
        let posts = Vec::from_iter(keys.iter().map(|key| key.0));
        let found = store.evidence_of(&posts).await?;
        found.into_iter().filter_map(|(_, it)| Some((EvidenceOf(it.post?), it)))
    }
}
