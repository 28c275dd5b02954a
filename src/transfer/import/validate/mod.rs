//! Checks the stage against itself and the database. It takes out what is bad, repeated or
//! already stored, so that what remains is what there is to write.

mod comments;
mod communities;
mod external;
mod numbers;
mod posts;
mod scheduled;
mod ties;
mod users;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::external::is_stand_in;
use super::report::{Fault, Place, Summary, Table, Tally};
use super::stage::{StagedComment, StagedPost};
use super::{Stage, UserRecord};
use crate::config::ImportOptions;
use crate::model::{CommentId, Emoji, Head, Poll, PostId, Timestamp, TopicId, UserId, quote};
use crate::store::Store;

const ROWS_PER_READ: usize = 4096;

/// What there is to write, besides the new rows that are left on the stage.
#[derive(Default)]
pub(super) struct Plan {
    pub summary: Summary,
    /// Sources that are nowhere to be found, each with the time of its first repost.
    pub missing_sources: BTreeMap<PostId, (Timestamp, Option<String>)>,
    /// Those that an earlier import missed, and this one has.
    pub found_sources: Vec<StagedPost>,
    /// Topics that are followed, and do not exist yet.
    pub topics: Vec<(TopicId, String)>,
    /// Stored users, each with the external id that they are to get.
    pub links: Vec<(UserId, String)>,
    /// Every emoji that there will be, in the order of their marks, if a row has a new one.
    pub emoji: Emoji,
    pub changed_users: Vec<UserRecord>,
    pub changed_posts: Vec<StagedPost>,
    pub changed_comments: Vec<StagedComment>,
}

pub(super) async fn validate(
    stage: &mut Stage,
    store: &Store,
    options: &ImportOptions,
) -> anyhow::Result<Plan> {
    let (plan, new_users, stored_users, gone_users, stored_posts, stored_comments, polls) =
        Default::default();
    let (head, updates) = (store.head().await?, options.update);
    let mut check = Validation {
        stage,
        store,
        head,
        updates,
        plan,
        new_users,
        stored_users,
        gone_users,
        stored_posts,
        stored_comments,
        polls,
    };
    check.plan.summary.renamed.keeps_all = true;
    check.number_users().await?;
    check.users().await?;
    check.referred_users(options.create_missing_users).await?;
    check.communities().await?;
    check.number_posts().await?;
    check.number_comments().await?;
    check.number_topics().await?;
    check.number_emoji().await?;
    check.scheduled().await?;
    check.posts().await?;
    check.order_reposts();
    check.find_missing_sources().await?;
    check.comments().await?;
    check.ties().await?;
    check.tally(Table::Users).added = check.stage.users.len();
    check.tally(Table::Posts).added = check.stage.posts.len() + check.plan.found_sources.len();
    check.plan.summary.missing_sources = check.plan.missing_sources.len();
    Ok(check.plan)
}

struct Validation<'a> {
    stage: &'a mut Stage,
    store: &'a Store,
    head: Head,
    updates: bool,
    plan: Plan,
    /// Each with its index on the stage.
    new_users: HashMap<UserId, usize>,
    stored_users: HashSet<UserId>,
    /// Those of either whose accounts are deleted, or will be.
    gone_users: HashSet<UserId>,
    /// Those that rows name, each with whether it is to be live.
    stored_posts: HashMap<PostId, bool>,
    /// Likewise, with their posts.
    stored_comments: HashMap<CommentId, (PostId, bool)>,
    /// Those of the posts that have been looked at, as they will be.
    polls: HashMap<PostId, Box<Poll>>,
}

impl Validation<'_> {
    fn tally(&mut self, table: Table) -> &mut Tally {
        self.plan.summary.tallies.entry(table).or_default()
    }

    fn exists(&self, user: UserId) -> bool {
        self.new_users.contains_key(&user) || self.stored_users.contains(&user)
    }

    fn unknown(&self, column: &str, user: UserId) -> Option<Fault> {
        (!self.exists(user)).then(|| {
            let (column, user) = self.stage.as_written(column, user);
            Fault::new(
                &column,
                format!("there is no user {user}; add them, or use --create-missing-users"),
            )
        })
    }

    /// Whether a post that a row names is to be live. It must have been looked up.
    fn is_live(&self, post: PostId) -> Result<bool, Fault> {
        let staged = self
            .stage
            .posts
            .binary_search_by_key(&post, |it| it.id)
            .ok()
            .map(|at| &self.stage.posts[at]);
        let is_live =
            staged.map(|it| self.is_to_live(it)).or(self.stored_posts.get(&post).copied());
        is_live.ok_or_else(|| match self.stage.post_ids.text(post) {
            Some(id) => Fault::new("post_external_id", format!("there is no post {}", quote(id))),
            None => Fault::new("tid", format!("there is no post {post}")),
        })
    }

    fn is_to_live<I>(&self, row: &super::stage::Staged<I>) -> bool {
        row.state == crate::model::PostState::Live && !self.gone_users.contains(&row.author)
    }

    async fn look_up_posts(&mut self, named: impl Iterator<Item = PostId>) -> anyhow::Result<()> {
        let unknown =
            HashSet::from_iter(named.filter(|&it| !is_stand_in(it) && self.is_live(it).is_err()));
        for post in self.store.posts(&Vec::from_iter(unknown)).await? {
            let is_gone = post.author.is_some_and(|it| self.gone_users.contains(&it));
            self.stored_posts.insert(post.id, post.is_live() && !is_gone);
            self.polls.extend(post.poll.map(|it| (post.id, it)));
        }
        Ok(())
    }

    fn note_outdated(&mut self, table: Table, place: Place, column: &str) {
        self.tally(table).outdated += 1;
        let remark = "it was changed, restricted or deleted here, and is kept so";
        self.stage.note(place, Fault::new(column, remark));
    }
}
