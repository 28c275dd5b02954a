//! The pieces in which an import is written. Servers may have written since it was validated, so
//! each looks again at what it depends on.

mod comments;
mod communities;
mod posts;
mod ties;
mod users;

use super::record::{
    CommentRecord, CommunityRecord, MemberRecord, PostRecord, ScheduledRecord, Tie, UserRecord,
};
use crate::model::{Emoji, Error, PostId, Result, Timestamp, Topic, TopicId, User, UserId};
use crate::text;
use crate::writer::{Batch, Command};

/// The highest of each that will be written.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Reserve {
    pub uid: i64,
    pub tid: i64,
    pub kid: i64,
    pub row_id: i64,
    pub clock: i64,
}

pub(super) enum Step {
    /// Raises the head, so that no server hands out the same ids, and imported posts are never news.
    Reserve(Reserve),
    Users(Vec<User>),
    /// Stored users, and the external ids that they get.
    Links(Vec<(UserId, String)>),
    /// With whether it is an update.
    UserChanges(Vec<UserRecord>, bool),
    Topics(Vec<(TopicId, String)>),
    Communities(Vec<CommunityRecord>, bool),
    Members(Vec<MemberRecord>, bool),
    MissingSources(Vec<(PostId, (Timestamp, Option<String>))>),
    FoundSources(Vec<PostRecord>),
    Posts(Vec<PostRecord>),
    PostChanges(Vec<PostRecord>, bool),
    Comments(Vec<CommentRecord>),
    CommentChanges(Vec<CommentRecord>),
    Scheduled(Vec<ScheduledRecord>),
    Emoji(Emoji),
    Ties(Vec<Tie>),
}

impl Command for Step {
    type Output = ();
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        self.write(batch, false).await
    }
}

impl Step {
    /// In a first load there is nothing for a row to clash with, and no index to look it up in.
    pub async fn write(&self, batch: &mut Batch, is_first_load: bool) -> Result<()> {
        batch.be_quiet();
        match self {
            Self::Reserve(it) => {
                let head = batch.head();
                (head.last_uid, head.last_tid) =
                    (head.last_uid.max(it.uid), head.last_tid.max(it.tid));
                (head.last_kid, head.last_row_id) =
                    (head.last_kid.max(it.kid), head.last_row_id.max(it.row_id));
                head.clock = head.clock.max(it.clock);
                Ok(())
            }
            Self::Users(users) => users::add(batch, users).await,
            Self::Links(links) => users::link(batch, links).await,
            Self::UserChanges(records, updates) => users::change(batch, records, *updates).await,
            Self::Topics(topics) => add_topics(batch, topics).await,
            Self::Communities(records, updates) => {
                communities::save(batch, records, *updates).await
            }
            Self::Members(records, updates) => communities::seat(batch, records, *updates).await,
            Self::MissingSources(sources) => posts::add_missing(batch, sources).await,
            Self::FoundSources(posts) => {
                // Every list that holds one of their reposts changes.
                batch.rewrite_history();
                posts::add(batch, posts, false).await?;
                for post in posts {
                    batch.write().await?.set_source_author(post.id, post.author).await?;
                }
                Ok(())
            }
            Self::Posts(posts) => posts::add(batch, posts, is_first_load).await,
            Self::PostChanges(records, updates) => posts::change(batch, records, *updates).await,
            Self::Comments(records) => comments::add(batch, records, is_first_load).await,
            Self::CommentChanges(records) => comments::change(batch, records).await,
            Self::Scheduled(records) => posts::schedule(batch, records).await,
            Self::Emoji(all) => add_emoji(batch, all).await,
            Self::Ties(ties) if is_first_load => ties::load(batch, ties).await,
            Self::Ties(ties) => ties::merge(batch, ties).await,
        }
    }

    /// Takes its first rows away as a step of their own, unless it has no more than that.
    pub fn split_first(&mut self, rows: usize) -> Option<Self> {
        fn first<T>(all: &mut Vec<T>, rows: usize) -> Option<Vec<T>> {
            (all.len() > rows).then(|| all.drain(..rows).collect())
        }
        match self {
            Self::Reserve(_) | Self::Topics(_) | Self::Emoji(_) => None,
            Self::Scheduled(posts) => first(posts, rows).map(Self::Scheduled),
            Self::Users(users) => first(users, rows).map(Self::Users),
            Self::Links(links) => first(links, rows).map(Self::Links),
            Self::UserChanges(all, updates) => {
                first(all, rows).map(|it| Self::UserChanges(it, *updates))
            }
            Self::Communities(all, updates) => {
                first(all, rows).map(|it| Self::Communities(it, *updates))
            }
            Self::Members(all, updates) => first(all, rows).map(|it| Self::Members(it, *updates)),
            Self::MissingSources(sources) => first(sources, rows).map(Self::MissingSources),
            Self::FoundSources(posts) => first(posts, rows).map(Self::FoundSources),
            Self::Posts(posts) => first(posts, rows).map(Self::Posts),
            Self::PostChanges(all, updates) => {
                first(all, rows).map(|it| Self::PostChanges(it, *updates))
            }
            Self::Comments(comments) => first(comments, rows).map(Self::Comments),
            Self::CommentChanges(comments) => first(comments, rows).map(Self::CommentChanges),
            Self::Ties(ties) => first(ties, rows).map(Self::Ties),
        }
    }
}

fn taken_meanwhile(what: String) -> Error {
    Error::bad_input(format!(
        "{what} was taken while the import ran; run it again to see the conflict"
    ))
}

/// The user must have been loaded.
fn exists(batch: &Batch, user: UserId) -> bool {
    batch.rows.users.get(&user).is_some_and(User::exists)
}

async fn add_topics(batch: &mut Batch, topics: &[(TopicId, String)]) -> Result<()> {
    let keys = Vec::from_iter(topics.iter().map(|it| text::key(&it.1)));
    batch.load(|it| &mut it.titles, &keys).await?;
    for ((id, title), key) in topics.iter().cloned().zip(keys) {
        if batch.rows.titles.get(&key).is_some() {
            return Err(taken_meanwhile(format!("the title of topic {id}")));
        }
        batch.rows.topics.set(
            id,
            Topic { id, title, is_twin: false, hidden_at: None, counts: Default::default() },
        );
        batch.rows.titles.set(key, id);
    }
    Ok(())
}

async fn add_emoji(batch: &mut Batch, all: &Emoji) -> Result<()> {
    for emoji in all.0.iter() {
        if Some(batch.mark_of(emoji).await?) != all.mark_of(emoji) {
            return Err(taken_meanwhile(format!("the number of the emoji {emoji}")));
        }
    }
    Ok(())
}
