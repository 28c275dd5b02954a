//! Checks the stage against itself and the database. It takes out what is bad, repeated or
//! already stored, so that what remains is what there is to write.

use std::collections::BTreeMap;
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::report::{Fault, Summary};
use super::stage::StagedPost;
use super::{Stage, UserRecord};
use crate::model::{MAX_RELATIONS, NameKey, PostId, Relation, Timestamp, UserId, quote};
use crate::store::Store;
use crate::text;

const ROWS_PER_READ: usize = 4096;

#[derive(Default)]
pub(super) struct Plan {
    pub summary: Summary,
    pub sources: Sources,
}

#[derive(Default)]
pub(super) struct Sources {
    /// Those that are nowhere to be found, each with the time of its first repost.
    pub missing: BTreeMap<PostId, Timestamp>,
    /// Those that an earlier import missed, and this one has.
    pub found: Vec<StagedPost>,
}

pub(super) async fn validate(
    stage: &mut Stage,
    store: &Store,
    create_missing_users: bool,
) -> anyhow::Result<Plan> {
    let mut check = Validation {
        stage,
        store,
        plan: Plan::default(),
        new_users: HashMap::default(),
        stored_users: HashSet::default(),
    };
    check.users().await?;
    check.referred_users(create_missing_users).await?;
    check.follows().await?;
    check.posts().await?;
    check.order_reposts();
    check.find_missing_sources().await?;
    let Validation { stage, mut plan, .. } = check;
    plan.summary.users.added = stage.users.len();
    plan.summary.follows.added = stage.follows.len();
    plan.summary.posts.added = stage.posts.len() + plan.sources.found.len();
    plan.summary.missing_sources = plan.sources.missing.len();
    Ok(plan)
}

struct Validation<'a> {
    stage: &'a mut Stage,
    store: &'a Store,
    plan: Plan,
    /// Each with its index on the stage.
    new_users: HashMap<UserId, usize>,
    stored_users: HashSet<UserId>,
}

impl Validation<'_> {
    async fn users(&mut self) -> anyhow::Result<()> {
        let mut staged = take(&mut self.stage.users);
        staged.sort_by_key(|(_, user)| user.is_nickname);
        let ids: Vec<UserId> = staged.iter().map(|(_, user)| user.id).collect();
        let keys: Vec<NameKey> = staged.iter().map(|(_, user)| text::key(&user.name)).collect();
        let stored: HashMap<_, _> =
            self.store.users(&ids).await?.into_iter().map(|user| (user.id, user)).collect();
        let mut owners: HashMap<_, _> = self
            .store
            .users_named(&keys)
            .await?
            .into_iter()
            .map(|(key, user)| (key, user.id))
            .collect();
        for ((place, user), key) in staged.into_iter().zip(keys) {
            let (id, owner) = (user.id, owners.get(&key).copied());
            let earlier = self.new_users.get(&id).map(|&at| &mut self.stage.users[at].1);
            let named = earlier.as_ref().map(|it| &it.name).or(stored.get(&id).map(|it| &it.name));
            // A deleted account has no name, and stays deleted.
            if let Some(name) =
                named.filter(|name| owner != Some(id) && !user.is_nickname && !name.is_empty())
            {
                let fault =
                    Fault::new("uid", format!("user {id} is already named {}", quote(name)));
                self.stage.refuse(place, fault);
            } else if let Some(earlier) = earlier {
                earlier.avatar_url = earlier.avatar_url.take().or(user.avatar_url);
                if earlier.bio.is_empty() {
                    earlier.bio = user.bio;
                }
            } else if stored.contains_key(&id) {
                self.plan.summary.users.present += usize::from(self.stored_users.insert(id));
            } else if let Some(owner) = owner {
                self.stage.refuse(
                    place,
                    Fault::new(
                        "name",
                        format!("the name {} is taken by user {owner}", quote(&user.name)),
                    ),
                );
            } else {
                if let Err(error) = text::check_name(&user.name) {
                    let remark = format!(
                        "{} was kept, though it could not be registered: it {error}",
                        quote(&user.name)
                    );
                    self.stage.note(place, Fault::new("name", remark));
                }
                owners.insert(key, id);
                self.new_users.insert(id, self.stage.users.len());
                self.stage.users.push((place, user));
            }
        }
        Ok(())
    }

    /// Looks up those whom follows and posts refer to, and perhaps makes up the rest.
    async fn referred_users(&mut self, create_missing: bool) -> anyhow::Result<()> {
        let follows = self
            .stage
            .follows
            .iter()
            .flat_map(|follow| [(follow.user, follow.place), (follow.target, follow.place)]);
        let referred = follows.chain(self.stage.posts.iter().map(|post| (post.author, post.place)));
        let mut others = BTreeMap::new();
        others.extend(referred.filter(|&(user, _)| !self.exists(user)));
        self.stored_users.extend(
            self.store
                .users(&others.keys().copied().collect::<Vec<_>>())
                .await?
                .iter()
                .map(|user| user.id),
        );
        others.retain(|&user, _| create_missing && !self.exists(user));

        let mut taken: HashSet<NameKey> =
            self.stage.users.iter().map(|(_, user)| text::key(&user.name)).collect();
        for attempt in 1.. {
            let name = |id: &UserId| {
                if attempt == 1 { format!("user{id}") } else { format!("user{id}_{attempt}") }
            };
            let keys: Vec<NameKey> = others.keys().map(|id| name(id).into_bytes()).collect();
            taken.extend(self.store.users_named(&keys).await?.into_iter().map(|(key, _)| key));
            for (id, place) in others.extract_if(.., |id, _| !taken.contains(name(id).as_bytes())) {
                self.new_users.insert(id, self.stage.users.len());
                self.stage.users.push((place, UserRecord::new(id, name(&id))));
            }
            if others.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn exists(&self, user: UserId) -> bool {
        self.new_users.contains_key(&user) || self.stored_users.contains(&user)
    }

    fn unknown(&self, column: &str, user: UserId) -> Option<Fault> {
        (!self.exists(user)).then(|| {
            Fault::new(
                column,
                format!("there is no user {user}; add them, or use --create-missing-users"),
            )
        })
    }

    async fn follows(&mut self) -> anyhow::Result<()> {
        let mut follows = take(&mut self.stage.follows);
        follows.sort_unstable_by_key(|follow| (follow.user, follow.target, follow.place));
        follows.dedup_by_key(|follow| (follow.user, follow.target));
        // Written in the files' order for each user, since `following` lists the latest first.
        follows.sort_unstable_by_key(|follow| (follow.user, follow.place, follow.target));
        let (mut kept, mut counts) = (0, HashMap::default());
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
        // Of several copies the first is kept, so the fullest goes first.
        posts.sort_unstable_by_key(|post| {
            (post.id, post.is_quoted, post.attachment_bytes == 0, post.place)
        });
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
                    let content = self.stage.record(&first)?.content;
                    self.compare(&post, Some(first.author), Some(&content))?;
                } else if post.parent.is_none()
                    && stored.get(&post.id).is_some_and(|stored| stored.author.is_none())
                {
                    previous = Some(post);
                    self.plan.sources.found.push(post);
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
            && !post.is_quoted
            && self.stage.record(post)?.content != content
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
        let missing = &mut self.plan.sources.missing;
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
