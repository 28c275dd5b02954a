//! Checks the stage against itself and the database. It takes out what is bad, repeated or
//! already stored, so that what remains is what there is to write.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::take;

use super::Stage;
use super::report::{Fault, Summary};
use super::stage::StagedPost;
use crate::model::{MAX_RELATIONS, NameKey, PostId, Relation, Timestamp, UserId, quote};
use crate::store::Store;
use crate::text;

const ROWS_PER_READ: usize = 4096;

#[derive(Default)]
pub(super) struct Plan {
    pub summary: Summary,
    /// Sources that are nowhere to be found, each with the time of its first repost.
    pub missing_sources: BTreeMap<PostId, Timestamp>,
}

pub(super) async fn validate(stage: &mut Stage, store: &Store) -> anyhow::Result<Plan> {
    let mut check = Validation {
        stage,
        store,
        plan: Plan::default(),
        new_users: HashSet::new(),
        stored_users: HashSet::new(),
    };
    check.users().await?;
    check.follows().await?;
    check.posts().await?;
    check.order_reposts();
    check.find_missing_sources().await?;
    let Validation { stage, mut plan, .. } = check;
    plan.summary.users.added = stage.users.len();
    plan.summary.follows.added = stage.follows.len();
    plan.summary.posts.added = stage.posts.len();
    plan.summary.missing_sources = plan.missing_sources.len();
    Ok(plan)
}

struct Validation<'a> {
    stage: &'a mut Stage,
    store: &'a Store,
    plan: Plan,
    new_users: HashSet<UserId>,
    stored_users: HashSet<UserId>,
}

impl Validation<'_> {
    async fn users(&mut self) -> anyhow::Result<()> {
        let staged = take(&mut self.stage.users);
        let ids: Vec<UserId> = staged.iter().map(|(_, user)| user.id).collect();
        let keys: Vec<NameKey> = staged.iter().map(|(_, user)| text::key(&user.name)).collect();
        let mut names: HashMap<_, _> =
            self.store.users(&ids).await?.into_iter().map(|user| (user.id, user.name)).collect();
        let mut owners: HashMap<_, _> = self
            .store
            .users_named(&keys)
            .await?
            .into_iter()
            .map(|(key, user)| (key, user.id))
            .collect();
        for ((place, user), key) in staged.into_iter().zip(keys) {
            match (names.get(&user.id), owners.get(&key)) {
                (_, Some(&owner)) if owner == user.id => {
                    if !self.new_users.contains(&user.id) && self.stored_users.insert(user.id) {
                        self.plan.summary.users.present += 1;
                    }
                }
                (_, Some(owner)) => {
                    self.stage.refuse(
                        place,
                        Fault::new(
                            "name",
                            format!("the name {} is taken by user {owner}", quote(&user.name)),
                        ),
                    );
                }
                (Some(name), None) => {
                    self.stage.refuse(
                        place,
                        Fault::new(
                            "uid",
                            format!("user {} is already named {}", user.id, quote(name)),
                        ),
                    );
                }
                (None, None) => {
                    names.insert(user.id, user.name.clone());
                    owners.insert(key, user.id);
                    self.new_users.insert(user.id);
                    self.stage.users.push((place, user));
                }
            }
        }

        let follows = self.stage.follows.iter().flat_map(|follow| [follow.user, follow.target]);
        let referred = follows.chain(self.stage.posts.iter().map(|post| post.author));
        let others: Vec<UserId> = referred
            .filter(|&user| !self.exists(user))
            .collect::<HashSet<_>>()
            .into_iter()
            .collect();
        self.stored_users.extend(self.store.users(&others).await?.iter().map(|user| user.id));
        Ok(())
    }

    fn exists(&self, user: UserId) -> bool {
        self.new_users.contains(&user) || self.stored_users.contains(&user)
    }

    fn unknown(&self, column: &str, user: UserId) -> Option<Fault> {
        (!self.exists(user)).then(|| Fault::new(column, format!("there is no user {user}")))
    }

    async fn follows(&mut self) -> anyhow::Result<()> {
        let mut follows = take(&mut self.stage.follows);
        follows.sort_unstable_by_key(|follow| (follow.user, follow.target, follow.place));
        follows.dedup_by_key(|follow| (follow.user, follow.target));
        // Written in the files' order for each user, since `following` lists the latest first.
        follows.sort_unstable_by_key(|follow| (follow.user, follow.place, follow.target));
        let (mut kept, mut counts) = (0, HashMap::new());
        for start in (0..follows.len()).step_by(ROWS_PER_READ) {
            let chunk = start..follows.len().min(start + ROWS_PER_READ);
            let followers =
                follows[chunk.clone()].chunk_by(|a, b| a.user == b.user).map(|same| same[0].user);
            let stored = followers
                .filter(|user| self.stored_users.contains(user))
                .map(|user| (Relation::Follow, user));
            let stored = self.store.related(&stored.collect::<Vec<_>>()).await?;
            for index in chunk {
                let follow = follows[index];
                let already = stored.get(&(Relation::Follow, follow.user));
                let count = counts
                    .entry(follow.user)
                    .or_insert_with(|| already.map_or(0, |set| set.as_slice().len()));
                if let Some(fault) = self
                    .unknown("uid", follow.user)
                    .or_else(|| self.unknown("follow_uid", follow.target))
                {
                    self.stage.refuse(follow.place, fault);
                } else if already.is_some_and(|set| set.contains(follow.target)) {
                    self.plan.summary.follows.present += 1;
                } else if *count >= MAX_RELATIONS {
                    let cause = format!(
                        "user {} would follow more than {MAX_RELATIONS} others",
                        follow.user
                    );
                    self.stage.refuse(follow.place, Fault::new("follow_uid", cause));
                } else {
                    *count += 1;
                    follows[kept] = follow;
                    kept += 1;
                }
            }
        }
        follows.truncate(kept);
        self.stage.follows = follows;
        Ok(())
    }

    async fn posts(&mut self) -> anyhow::Result<()> {
        let mut posts = take(&mut self.stage.posts);
        posts.sort_unstable_by_key(|post| (post.id, post.place));
        let (mut kept, mut previous) = (0, None::<StagedPost>);
        for start in (0..posts.len()).step_by(ROWS_PER_READ) {
            let chunk = start..posts.len().min(start + ROWS_PER_READ);
            let ids: Vec<PostId> = posts[chunk.clone()].iter().map(|post| post.id).collect();
            let stored: HashMap<_, _> =
                self.store.posts(&ids).await?.into_iter().map(|post| (post.id, post)).collect();
            for index in chunk {
                let post = posts[index];
                if let Some(fault) = self.unknown("uid", post.author) {
                    self.stage.refuse(post.place, fault);
                } else if let Some(first) = previous.filter(|first| first.id == post.id) {
                    let content = self.stage.content(&first)?;
                    self.compare(&post, Some(first.author), Some(&content))?;
                } else if let Some(stored) = stored.get(&post.id) {
                    previous = Some(post);
                    self.plan.summary.posts.present += 1;
                    self.compare(
                        &post,
                        stored.author,
                        stored.is_live().then_some(&stored.content),
                    )?;
                } else {
                    previous = Some(post);
                    posts[kept] = post;
                    kept += 1;
                }
            }
        }
        posts.truncate(kept);
        self.stage.posts = posts;
        Ok(())
    }

    /// Compares a post with the earlier one of the same id, which stays as it is.
    fn compare(
        &mut self,
        post: &StagedPost,
        author: Option<UserId>,
        content: Option<&str>,
    ) -> anyhow::Result<()> {
        if let Some(author) = author.filter(|&author| author != post.author) {
            self.stage.refuse(
                post.place,
                Fault::new("tid", format!("post {} already exists, by user {author}", post.id)),
            );
        } else if let Some(content) = content
            && self.stage.content(post)? != content
        {
            let remark = format!("post {} already exists with other text, which was kept", post.id);
            self.stage.note(post.place, Fault::new("content", remark));
        }
        Ok(())
    }

    /// Gives each post its depth, so that sources can be written before their reposts.
    fn order_reposts(&mut self) {
        const ON_PATH: u32 = u32::MAX - 1;
        const CIRCULAR: u32 = u32::MAX;
        let mut posts = take(&mut self.stage.posts);
        for start in 0..posts.len() {
            let (mut path, mut next) = (Vec::new(), Some(start));
            while let Some(at) = next.filter(|&at| posts[at].depth == 0) {
                posts[at].depth = ON_PATH;
                path.push(at);
                next = posts[at]
                    .parent
                    .and_then(|parent| posts.binary_search_by_key(&parent, |post| post.id).ok());
            }
            let mut depth = next.map_or(0, |at| posts[at].depth);
            for at in path.into_iter().rev() {
                depth = depth.saturating_add(1);
                posts[at].depth = depth;
            }
        }
        for post in posts.extract_if(.., |post| post.depth == CIRCULAR) {
            self.stage.refuse(
                post.place,
                Fault::new(
                    "src_tid",
                    format!("the sources of post {} go round in a circle", post.id),
                ),
            );
        }
        self.stage.posts = posts;
    }

    async fn find_missing_sources(&mut self) -> anyhow::Result<()> {
        let missing = &mut self.plan.missing_sources;
        for post in self.stage.posts.iter().filter(|post| post.depth == 1) {
            if let Some(parent) = post.parent {
                let first = missing.entry(parent).or_insert(post.created_at);
                *first = post.created_at.min(*first);
            }
        }
        for chunk in missing.keys().copied().collect::<Vec<_>>().chunks(ROWS_PER_READ) {
            for stored in self.store.posts(chunk).await? {
                missing.remove(&stored.id);
            }
        }
        Ok(())
    }
}
