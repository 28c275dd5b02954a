//! Verifies every stored redundancy, and mends it on request.
//!
//! Tables are walked a stretch at a time, each in a snapshot of its own, so it can run beside
//! servers. A stretch with problems is read again under the head lock before it is repaired.

mod communities;
mod edges;
mod pictures;
mod posts;
mod search;
mod topics;
mod users;

use std::collections::HashMap;
use std::fmt;
use std::ops::RangeInclusive;

use crate::media::Files;
use crate::model::{
    CommentCounts, CommentId, CommunityCounts, CommunityId, CommunityState, Holder, Pair,
    PictureKey, PostCounts, PostId, Result, Tallies, TopicCounts, TopicId, UserCounts, UserId,
    UserStatus,
};
use crate::store::{Corpus, Database, Era, Notices, Store};
use crate::writer::{Batch, Command, Writer};

const ROWS: u64 = 2_000;

pub struct Finding {
    problem: String,
    fix: Option<Fix>,
}

impl Finding {
    pub fn is_repairable(&self) -> bool {
        self.fix.is_some()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

#[derive(Clone)]
enum Fix {
    Era(Corpus, Era),
    LastEras,
    Unnotify(i64),
    User(UserId, UserCounts),
    Topic(TopicId, TopicCounts),
    Community(CommunityId, CommunityCounts),
    /// With the top of its thread.
    Comment(CommentId, CommentCounts, Option<CommentId>),
    Post {
        id: PostId,
        counts: PostCounts,
        tallies: Tallies,
        source_author: Option<UserId>,
    },
    AwaitPoll(PostId),
    LinkRows(PostId),
    PurgePost(PostId),
    Untie(Pair),
    Hold(Holder, PictureKey),
    Release(Holder),
    PictureState(PictureKey),
    Revisions(PostId),
    /// Hands the account back to the servers to purge.
    Purge(UserId),
    /// Raises the head to at least these.
    Head {
        uid: i64,
        kid: i64,
        tid: i64,
        clock: i64,
    },
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, problem: String, fix: impl Into<Option<Fix>>) {
        self.0.push(Finding { problem, fix: fix.into() });
    }

    /// Reports the counts that no row claimed.
    fn orphans<const N: usize>(&mut self, owner: &str, tallies: [(&str, HashMap<i64, i64>); N]) {
        for (rows, tally) in tallies {
            for (id, count) in tally {
                self.add(format!("{owner} {id}: it does not exist, but has {count} {rows}"), None);
            }
        }
    }

    fn compare<T: PartialEq + fmt::Debug>(
        &mut self,
        row: impl fmt::Display,
        column: &str,
        stored: T,
        actual: T,
        fix: &Fix,
    ) {
        if stored != actual {
            self.add(
                format!("{row}: {column} is {stored:?}, but should be {actual:?}"),
                fix.clone(),
            );
        }
    }
}

/// In the order checked: topics are counted from rows that the walk of posts mends.
#[derive(Clone, Copy)]
enum Table {
    Posts,
    Topics,
    Comments,
    Groups,
    Communities,
    Users,
    /// By its place in `Corpus::ALL`.
    Index(usize),
    /// After this key.
    Pictures(Option<PictureKey>),
}

#[derive(Clone, Copy)]
struct Stretch {
    table: Table,
    from: i64,
}

impl Stretch {
    /// The ids that this stretch answers for, given those that it read. Stretches leave no gaps,
    /// so a row that refers to something missing is still met.
    fn ids(self, read: &[i64]) -> RangeInclusive<i64> {
        self.from..=read.last().copied().filter(|_| read.len() as u64 == ROWS).unwrap_or(i64::MAX)
    }

    async fn examine(self, store: &Store) -> Result<(Vec<Finding>, Option<Self>)> {
        let mut findings = Findings::default();
        let (ids, following) = match self.table {
            Table::Posts => {
                (posts::examine(store, self, &mut findings).await?, Some(Table::Topics))
            }
            Table::Topics => {
                (topics::examine(store, self, &mut findings).await?, Some(Table::Comments))
            }
            Table::Comments => {
                (edges::comments(store, self, &mut findings).await?, Some(Table::Groups))
            }
            Table::Groups => {
                (edges::groups(store, self, &mut findings).await?, Some(Table::Communities))
            }
            Table::Communities => {
                (communities::examine(store, self, &mut findings).await?, Some(Table::Users))
            }
            Table::Users => {
                (users::examine(store, self, &mut findings).await?, Some(Table::Index(0)))
            }
            Table::Index(at) => {
                let last =
                    search::examine(store, Corpus::ALL[at], self.from, &mut findings).await?;
                let is_last = at + 1 == Corpus::ALL.len();
                let following = if is_last { Table::Pictures(None) } else { Table::Index(at + 1) };
                (self.from..=last, Some(following))
            }
            Table::Pictures(after) => {
                let last = pictures::examine(store, after, &mut findings).await?;
                return Ok((
                    findings.0,
                    last.map(|key| Self { table: Table::Pictures(Some(key)), ..self }),
                ));
            }
        };
        let next = ids.end().checked_add(1).map(|from| Self { from, ..self });
        Ok((findings.0, next.or(following.map(|table| Self { table, from: i64::MIN }))))
    }
}

impl Command for Stretch {
    type Output = (Vec<Finding>, Option<Self>);

    async fn run(&self, batch: &mut Batch) -> Result<Self::Output> {
        let (findings, next) = self.examine(batch.read().await?).await?;
        for fix in findings.iter().filter_map(|finding| finding.fix.clone()) {
            fix.apply(batch).await?;
            batch.rewrite_history();
        }
        Ok((findings, next))
    }
}

impl Fix {
    async fn apply(self, batch: &mut Batch) -> Result<()> {
        match self {
            Self::User(id, counts) => batch.edit_user(id).await?.counts = counts,
            Self::Topic(id, counts) => batch.edit_topic(id).await?.counts = counts,
            Self::Community(id, counts) => {
                let community = batch.edit_community(id).await?;
                community.counts = counts;
                // The servers then purge whatever it has left.
                if !community.is_open() {
                    community.state = CommunityState::Closing;
                }
            }
            Self::Comment(id, counts, thread) => {
                batch.load(|it| &mut it.comments, &[id]).await?;
                if let Some(comment) = batch.rows.comments.edit(&id) {
                    (comment.counts, comment.thread) = (counts, thread);
                }
            }
            Self::Post { id, counts, tallies, source_author } => {
                let post = batch.edit_post(id).await?;
                (post.counts, post.tallies, post.source_author) = (counts, tallies, source_author);
                if post.is_live() {
                    post.facets = post.true_facets();
                }
            }
            Self::AwaitPoll(id) => {
                if let Some(post) = batch.post(id).await?.cloned() {
                    batch.await_poll(&post);
                }
            }
            Self::LinkRows(id) => {
                batch.remove_link_rows(&[id]);
                if let Some(post) = batch.post(id).await?.filter(|post| post.is_live()).cloned() {
                    batch.add_link_rows(&post);
                }
            }
            Self::Era(corpus, era) => {
                batch.write().await?.forget_era(corpus, &era).await.map(drop)?
            }
            Self::LastEras => batch.write().await?.open_last_eras().await?,
            Self::Unnotify(id) => batch.unnotify(Notices::Ids(&[id])).await?,
            Self::PurgePost(id) => batch.purge_posts(&[id]).await?,
            Self::Hold(holder, key) => batch.hold_pictures(holder, [key]),
            Self::Release(holder) => batch.release_pictures(holder),
            Self::PictureState(key) => batch.touch_picture(key),
            Self::Revisions(id) => batch.write().await?.delete_revisions(&[id]).await?,
            Self::Untie(pair) => batch.remove_edges(&[pair]).await?,
            Self::Purge(id) => batch.edit_user(id).await?.status = UserStatus::Closing,
            Self::Head { uid, kid, tid, clock } => {
                let head = batch.head();
                (head.last_uid, head.last_kid) = (head.last_uid.max(uid), head.last_kid.max(kid));
                (head.last_tid, head.clock) = (head.last_tid.max(tid), head.clock.max(clock));
            }
        }
        Ok(())
    }
}

pub struct Audit<'a> {
    database: &'a Database,
    /// None once they have been checked.
    files: Option<&'a Files>,
    repairer: Option<&'a Writer>,
    next: Option<Stretch>,
}

impl<'a> Audit<'a> {
    pub fn new(database: &'a Database, files: &'a Files, repairer: Option<&'a Writer>) -> Self {
        Self {
            database,
            files: Some(files),
            repairer,
            next: Some(Stretch { table: Table::Posts, from: i64::MIN }),
        }
    }

    /// What is wrong in the next stretch; None at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<Finding>>> {
        let Some(stretch) = self.next else {
            let Some(files) = self.files.take() else { return Ok(None) };
            return pictures::files(&self.database.reads, files).await.map(|it| Some(it.0));
        };
        let mut findings;
        (findings, self.next) = stretch.examine(&*self.database.snapshot().await?).await?;
        if let Some(writer) = self.repairer.filter(|_| findings.iter().any(Finding::is_repairable))
        {
            (findings, self.next) = writer.run(stretch).await?;
        }
        Ok(Some(findings))
    }
}
