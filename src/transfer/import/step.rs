//! The pieces in which an import is written. Servers may have written since it was validated, so
//! each looks again at what it depends on.

use super::PostRecord;
use crate::model::{
    Error, Pair, Post, PostId, PostState, Relation, Result, Subject, Timestamp, User, UserId,
};
use crate::text;
use crate::writer::{Batch, Command};

pub(super) enum Step {
    /// Raises the head past everything that will be written, so that no server hands out the same
    /// ids, and imported posts are never news.
    Reserve {
        uid: i64,
        tid: i64,
        clock: i64,
    },
    Users(Vec<User>),
    /// Stored users, and the external ids that they get.
    Links(Vec<(UserId, String)>),
    /// Who follows whom.
    Follows(Vec<(UserId, UserId)>),
    MissingSources(Vec<(PostId, Timestamp)>),
    FoundSources(Vec<PostRecord>),
    Posts(Vec<PostRecord>),
}

impl Command for Step {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if !matches!(self, Self::Reserve { .. }) {
            batch.rewrite_history();
        }
        match self {
            Self::Reserve { uid, tid, clock } => {
                let head = batch.head();
                (head.last_uid, head.last_tid) = (head.last_uid.max(*uid), head.last_tid.max(*tid));
                head.clock = head.clock.max(*clock);
                Ok(())
            }
            Self::Users(users) => add_users(batch, users).await,
            Self::Links(links) => link(batch, links).await,
            Self::Follows(ties) => add_follows(batch, ties).await,
            Self::MissingSources(sources) => add_missing_sources(batch, sources).await,
            Self::FoundSources(posts) => {
                add_posts(batch, posts).await?;
                for post in posts {
                    batch.write().await?.set_source_author(post.id, post.author).await?;
                }
                Ok(())
            }
            Self::Posts(posts) => add_posts(batch, posts).await,
        }
    }
}

impl Step {
    /// Takes its first rows away as a step of their own, unless it has no more than that.
    pub fn split_first(&mut self, rows: usize) -> Option<Self> {
        fn first<T>(all: &mut Vec<T>, rows: usize) -> Option<Vec<T>> {
            (all.len() > rows).then(|| all.drain(..rows).collect())
        }
        match self {
            Self::Reserve { .. } => None,
            Self::Users(users) => first(users, rows).map(Self::Users),
            Self::Links(links) => first(links, rows).map(Self::Links),
            Self::Follows(ties) => first(ties, rows).map(Self::Follows),
            Self::MissingSources(sources) => first(sources, rows).map(Self::MissingSources),
            Self::FoundSources(posts) => first(posts, rows).map(Self::FoundSources),
            Self::Posts(posts) => first(posts, rows).map(Self::Posts),
        }
    }

    pub fn rows(&self) -> u64 {
        match self {
            Self::Reserve { .. }
            | Self::Links(_)
            | Self::MissingSources(_)
            | Self::FoundSources(_) => 0,
            Self::Users(users) => users.len() as u64,
            Self::Follows(ties) => ties.len() as u64,
            Self::Posts(posts) => posts.len() as u64,
        }
    }
}

fn taken_meanwhile(what: String) -> Error {
    Error::bad_input(format!(
        "{what} was taken while the import ran; run it again to see the conflict"
    ))
}

async fn exists(batch: &mut Batch, user: UserId) -> Result<bool> {
    Ok(batch.user(user).await?.is_some_and(User::exists))
}

async fn add_users(batch: &mut Batch, users: &[User]) -> Result<()> {
    batch.load_users(&users.iter().map(|user| user.id).collect::<Vec<_>>()).await?;
    let keys: Vec<_> = users.iter().map(text::user_key).collect();
    batch.load_names(keys.iter().collect()).await?;
    for (user, key) in users.iter().zip(&keys) {
        match batch.owner_of(key).await? {
            Some(owner) if owner == user.id => {}
            None if batch.user(user.id).await?.is_none() => batch.add_user(user.clone()),
            _ => return Err(taken_meanwhile(format!("the id or name of user {}", user.id))),
        }
    }
    let links = users.iter().filter_map(|user| Some((user.id, user.external_id.clone()?)));
    link(batch, &Vec::from_iter(links)).await
}

async fn link(batch: &mut Batch, links: &[(UserId, String)]) -> Result<()> {
    batch.load_users(&Vec::from_iter(links.iter().map(|it| it.0))).await?;
    batch.load_identities(&Vec::from_iter(links.iter().map(|it| Subject::external(&it.1)))).await?;
    for (user, id) in links {
        let holder = batch.user_for(Subject::external(id)).await?.map(|holder| holder.id);
        let Some(own) = batch.user(*user).await?.filter(|it| it.exists()) else { continue };
        if holder.is_some_and(|it| it != *user)
            || own.external_id.as_ref().is_some_and(|it| it != id)
        {
            return Err(taken_meanwhile(format!("the external id of user {user}")));
        }
        batch.give_external_id(*user, id).await?;
    }
    Ok(())
}

/// Leaves out those that exist, or that a block or a deleted account rules out. A follow takes
/// the place of a request for it.
async fn add_follows(batch: &mut Batch, ties: &[(UserId, UserId)]) -> Result<()> {
    batch
        .load_users(&ties.iter().flat_map(|&(user, target)| [user, target]).collect::<Vec<_>>())
        .await?;
    let obstacles = |&(user, target): &(UserId, UserId)| {
        [
            (Relation::Follow, user, target),
            (Relation::Block, user, target),
            (Relation::Block, target, user),
        ]
    };
    let owners = ties.iter().flat_map(obstacles).map(|(relation, user, _)| (relation, user));
    let askers = ties.iter().map(|&(user, _)| (Relation::Request, user));
    let stored = batch.read().await?.related(&owners.chain(askers).collect::<Vec<_>>()).await?;
    for tie @ &(user, target) in ties {
        let is_obstructed = obstacles(tie)
            .iter()
            .any(|&(relation, user, target)| stored[&(relation, user)].contains(target));
        if !is_obstructed && exists(batch, user).await? && exists(batch, target).await? {
            if stored[&(Relation::Request, user)].contains(target) {
                batch.remove_edges(&[Pair::tie(Relation::Request, user, target)]).await?;
            }
            batch.import_edge(Pair::tie(Relation::Follow, user, target)).await?;
        }
    }
    Ok(())
}

async fn add_missing_sources(batch: &mut Batch, sources: &[(PostId, Timestamp)]) -> Result<()> {
    batch.load_posts(&sources.iter().map(|&(id, _)| id).collect::<Vec<_>>()).await?;
    for &(id, time) in sources {
        match batch.post(id).await? {
            None => {
                batch
                    .add_post(Post {
                        state: PostState::Deleted,
                        ..Post::original(id, None, time, "")
                    })
                    .await?
            }
            Some(stored) if stored.author.is_none() => {}
            Some(_) => return Err(taken_meanwhile(format!("the id of post {id}"))),
        }
    }
    Ok(())
}

async fn add_posts(batch: &mut Batch, records: &[PostRecord]) -> Result<()> {
    batch.load_users(&records.iter().map(|post| post.author).collect::<Vec<_>>()).await?;
    batch
        .load_posts(
            &records
                .iter()
                .flat_map(|post| [Some(post.id), post.parent])
                .flatten()
                .collect::<Vec<_>>(),
        )
        .await?;
    let links =
        batch.link(&records.iter().map(|post| post.content.as_str()).collect::<Vec<_>>()).await?;
    for (record, links) in records.iter().zip(links) {
        match batch.post(record.id).await?.and_then(|stored| stored.author) {
            None => {}
            Some(author) if author == record.author => continue,
            Some(_) => return Err(taken_meanwhile(format!("the id of post {}", record.id))),
        }
        let original =
            Post::original(record.id, Some(record.author), record.created_at, &record.content);
        let mut post = Post { links, attachments: record.attachments.clone(), ..original };
        if !exists(batch, record.author).await? {
            post.erase(PostState::Deleted);
        }
        if let Some(parent) = record.parent {
            let missing = || Error::internal(format!("source {parent} is missing"));
            post = post.reposting(batch.post(parent).await?.ok_or_else(missing)?);
        }
        batch.add_post(post).await?;
    }
    Ok(())
}
