//! Writes a validated stage. Servers may have written since it was validated, so each batch
//! looks again at what it depends on.

use std::collections::HashMap;
use std::mem::take;

use super::report::Summary;
use super::validate::Plan;
use super::{PostRecord, Stage};
use crate::model::{Error, Post, PostId, PostState, Relation, Result, Timestamp, User, UserId};
use crate::store::Tie;
use crate::text;
use crate::writer::{Batch, Command, Writer};

const USERS_PER_BATCH: usize = 5_000;
const FOLLOWS_PER_BATCH: usize = 20_000;
const POSTS_PER_BATCH: usize = 5_000;
const TEXT_PER_BATCH: usize = 4 << 20;

pub(super) async fn write(
    mut stage: Stage,
    plan: Plan,
    writer: &Writer,
) -> anyhow::Result<Summary> {
    let users = users(&mut stage);
    let post_ids =
        stage.posts.iter().map(|post| post.id).chain(plan.missing_sources.keys().copied());
    let reserve = Reserve {
        user: users.iter().map(|user| user.id).max(),
        post: post_ids.max(),
        time: stage.posts.iter().map(|post| post.created_at).max(),
    };
    writer.run(reserve).await?;

    for users in users.chunks(USERS_PER_BATCH) {
        writer.run(AddUsers(users.to_vec())).await?;
    }
    for follows in take(&mut stage.follows).chunks(FOLLOWS_PER_BATCH) {
        let tie = |follow: &super::stage::StagedFollow| Tie {
            relation: Relation::Follow,
            user: follow.user,
            target: follow.target,
        };
        writer.run(AddFollows(follows.iter().map(tie).collect())).await?;
    }
    for sources in plan.missing_sources.into_iter().collect::<Vec<_>>().chunks(POSTS_PER_BATCH) {
        writer.run(AddMissingSources(sources.to_vec())).await?;
    }

    let mut posts = take(&mut stage.posts);
    posts.sort_unstable_by_key(|post| (post.depth, post.id));
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for (index, post) in posts.iter().enumerate() {
        let content = stage.content(post)?;
        bytes += content.len();
        batch.push(PostRecord {
            id: post.id,
            author: post.author,
            parent: post.parent,
            content,
            created_at: post.created_at,
        });
        if batch.len() == POSTS_PER_BATCH || bytes >= TEXT_PER_BATCH || index + 1 == posts.len() {
            writer.run(AddPosts(take(&mut batch))).await?;
            bytes = 0;
        }
    }
    Ok(Summary { notes: stage.notes, ..plan.summary })
}

/// A user whose age is not given is as old as their first post.
fn users(stage: &mut Stage) -> Vec<User> {
    let (now, mut first_posts) = (Timestamp::now(), HashMap::new());
    for post in &stage.posts {
        let first = first_posts.entry(post.author).or_insert(post.created_at);
        *first = post.created_at.min(*first);
    }
    let user = |(_, record): (_, super::UserRecord)| {
        let created_at = record.created_at.or(first_posts.get(&record.id).copied()).unwrap_or(now);
        let display_name =
            if record.display_name.is_empty() { record.name.clone() } else { record.display_name };
        User { display_name, bio: record.bio, ..User::new(record.id, &record.name, created_at) }
    };
    take(&mut stage.users).into_iter().map(user).collect()
}

async fn exists(batch: &mut Batch, user: UserId) -> Result<bool> {
    Ok(batch.user(user).await?.is_some_and(User::exists))
}

fn taken_meanwhile(what: String) -> Error {
    Error::bad_input(format!(
        "{what} was taken while the import ran; run it again to see the conflict"
    ))
}

/// Raises the head past everything that will be written, so that no server hands out the same
/// ids, and imported posts are never news.
struct Reserve {
    user: Option<UserId>,
    post: Option<PostId>,
    time: Option<Timestamp>,
}

impl Command for Reserve {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if self.user.is_some() || self.post.is_some() {
            let head = batch.head();
            head.last_uid = head.last_uid.max(self.user.map_or(0, i64::from));
            head.last_tid = head.last_tid.max(self.post.map_or(0, i64::from));
            head.clock = head.clock.max(self.time.map_or(0, |time| time.0));
        }
        Ok(())
    }
}

struct AddUsers(Vec<User>);

impl Command for AddUsers {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.load_users(&self.0.iter().map(|user| user.id).collect::<Vec<_>>()).await?;
        let keys: Vec<_> = self.0.iter().map(|user| text::key(&user.name)).collect();
        batch.load_names(keys.iter().collect()).await?;
        for user in &self.0 {
            match batch.user_named(&user.name).await? {
                Some(owner) if owner == user.id => {}
                None if batch.user(user.id).await?.is_none() => batch.add_user(user.clone()),
                _ => return Err(taken_meanwhile(format!("the id or name of user {}", user.id))),
            }
        }
        batch.rewrite_history();
        Ok(())
    }
}

struct AddFollows(Vec<Tie>);

impl Command for AddFollows {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch
            .load_users(&self.0.iter().flat_map(|tie| [tie.user, tie.target]).collect::<Vec<_>>())
            .await?;
        let obstacles = |&Tie { user, target, .. }: &Tie| {
            [
                (Relation::Follow, user, target),
                (Relation::Block, user, target),
                (Relation::Block, target, user),
            ]
        };
        let owners: Vec<_> =
            self.0.iter().flat_map(obstacles).map(|(relation, user, _)| (relation, user)).collect();
        let stored = batch.read().await?.related(&owners).await?;
        for &tie in &self.0 {
            let is_obstructed = obstacles(&tie)
                .iter()
                .any(|&(relation, user, target)| stored[&(relation, user)].contains(target));
            if !is_obstructed && exists(batch, tie.user).await? && exists(batch, tie.target).await?
            {
                batch.add_tie(tie).await?;
            }
        }
        batch.rewrite_history();
        Ok(())
    }
}

struct AddMissingSources(Vec<(PostId, Timestamp)>);

impl Command for AddMissingSources {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.load_posts(&self.0.iter().map(|&(id, _)| id).collect::<Vec<_>>()).await?;
        for &(id, time) in &self.0 {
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
        batch.rewrite_history();
        Ok(())
    }
}

struct AddPosts(Vec<PostRecord>);

impl Command for AddPosts {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.load_users(&self.0.iter().map(|post| post.author).collect::<Vec<_>>()).await?;
        batch
            .load_posts(
                &self
                    .0
                    .iter()
                    .flat_map(|post| [Some(post.id), post.parent])
                    .flatten()
                    .collect::<Vec<_>>(),
            )
            .await?;
        let links = batch
            .link(&self.0.iter().map(|post| post.content.as_str()).collect::<Vec<_>>())
            .await?;
        for (record, links) in self.0.iter().zip(links) {
            match batch.post(record.id).await? {
                None => {}
                Some(stored) if stored.author == Some(record.author) => continue,
                Some(_) => return Err(taken_meanwhile(format!("the id of post {}", record.id))),
            }
            let mut post = Post {
                links,
                ..Post::original(record.id, Some(record.author), record.created_at, &record.content)
            };
            if !exists(batch, record.author).await? {
                post.erase(PostState::Deleted);
            }
            if let Some(parent) = record.parent {
                let missing = || Error::internal(format!("source {parent} is missing"));
                post = post.reposting(batch.post(parent).await?.ok_or_else(missing)?);
            }
            batch.add_post(post).await?;
        }
        batch.rewrite_history();
        Ok(())
    }
}
