//! Adds and removes edges of any kind, with their counters, log entries and notifications.

use crate::model::{
    About, Cause, Change, CommentId, Edge, EdgeKind, Effect, EventKind, GroupId, Id, ListId, Mark,
    NotificationKind, Occasion, Pair, Post, PostId, Relation, Result, Target, Touched, User,
    UserId,
};
use crate::writer::Batch;

impl Batch {
    pub(in crate::writer) async fn has_tie(
        &mut self,
        relation: Relation,
        user: UserId,
        target: UserId,
    ) -> Result<bool> {
        Ok(self.find_edge(Pair::tie(relation, user, target)).await?.is_some())
    }

    pub async fn find_edge(&mut self, pair: Pair) -> Result<Option<Edge>> {
        self.load_possible_edges(&[pair]).await?;
        Ok(self.rows.edges.get(&pair).map(|&(id, mark)| pair.edge(id, mark)))
    }

    /// Without looking for the blocks and mutes of those who have never had any.
    pub(in crate::writer) async fn load_possible_edges(&mut self, pairs: &[Pair]) -> Result<()> {
        let hides =
            |pair: &Pair| matches!(pair.kind, EdgeKind::Tie(Relation::Block | Relation::Mute));
        self.load(
            |it| &mut it.users,
            &Vec::from_iter(pairs.iter().filter(|it| hides(it)).map(|it| it.owner)),
        )
        .await?;

        let mut pairs = pairs.to_vec();
        pairs.retain(|it| !hides(it) || self.rows.users.get(&it.owner).is_some_and(User::may_hide));
        self.load(|it| &mut it.edges, &pairs).await
    }

    /// Reads at once all that adding or removing these will need.
    pub async fn prepare_edges(&mut self, pairs: &[Pair]) -> Result<()> {
        self.load(|it| &mut it.posts, &targets(pairs, Target::Post)).await?;
        self.load(|it| &mut it.comments, &targets(pairs, Target::Comment)).await?;
        self.load(|it| &mut it.groups, &targets(pairs, Target::Group)).await?;
        let users = pairs.iter().flat_map(|&pair| [Some(pair.owner), self.other_party(pair)]);
        self.load(|it| &mut it.users, &users.flatten().collect::<Vec<_>>()).await?;
        let returned = pairs.iter().filter_map(|&pair| follow_back(pair));
        // With no shortcut, or a stray row could never be removed.
        self.load(|it| &mut it.edges, &Vec::from_iter(pairs.iter().copied().chain(returned)))
            .await?;
        let occasions: Vec<_> = pairs.iter().flat_map(|&pair| self.occasions(pair)).collect();
        self.load(|it| &mut it.occasions, &occasions).await
    }

    /// The length of a list of edges that no row counts.
    pub(in crate::writer) async fn edge_count(&mut self, list: ListId) -> Result<i64> {
        Ok(*self.get(|it| &mut it.edge_counts, &list).await?.unwrap_or(&0))
    }

    /// The pair must have no edge yet.
    pub async fn add_edge(&mut self, pair: Pair) -> Result<()> {
        self.add_marked_edge(pair, Mark::PLAIN).await
    }

    pub async fn add_marked_edge(&mut self, pair: Pair, mark: Mark) -> Result<()> {
        self.add_edge_telling(pair, mark, pair.kind.rules().notifications.first().copied()).await
    }

    /// The edge keeps its place, and no one is notified again.
    pub async fn remark_edge(&mut self, before: Edge, mark: Mark) -> Result<()> {
        let (pair, after) = (before.pair(), Edge { mark, ..before });
        self.rows.edges.set(pair, (after.id, mark));
        self.log(Change::Remarked(after));
        self.tally(before, -1).await?;
        self.tally(after, 1).await?;
        self.emit_edge(after, EventKind::ReactionChanged);
        Touched::edge(pair).into_iter().for_each(|it| self.touch(it));
        Ok(())
    }

    /// `news` is one of the notifications of the pair's kind.
    pub(in crate::writer) async fn add_edge_telling(
        &mut self,
        pair: Pair,
        mark: Mark,
        news: Option<NotificationKind>,
    ) -> Result<()> {
        self.prepare_edges(&[pair]).await?;
        let edge = self.import_edge(pair, mark).await?;
        pair.kind.rules().events.inspect(|&[made, _]| self.emit_edge(edge, made));
        self.record_mutual(pair, true).await?;
        // Likes of posts and follows are too many, and their notifications say when they were made.
        if pair.kind.rules().events.is_none() || pair.kind.rules().notifications.is_empty() {
            Touched::edge(pair).into_iter().for_each(|it| self.touch(it));
        }
        let is_news = |it: &Occasion| Some(it.kind) == news && !self.is_quiet;
        let Some(occasion @ Occasion { actor, recipient, post, comment, .. }) =
            self.occasions(pair).into_iter().find(is_news)
        else {
            return Ok(());
        };
        // A comment's author may have lost the post that it is under.
        if let Some(post) = post.filter(|_| comment.is_some())
            && let Some(post) = self.post(post).await?.cloned()
            && self.those_who_know(&post, vec![recipient]).await?.is_empty()
        {
            return Ok(());
        }
        self.announce(occasion, Cause { comment, ..Cause::by(actor, post) }).await
    }

    /// Reads no edge and tells no one, so the caller must rewrite history.
    pub async fn import_edge(&mut self, pair: Pair, mark: Mark) -> Result<Edge> {
        let edge = pair.edge(self.next_row_id(), mark);
        self.rows.edges.set(pair, (edge.id, mark));
        self.record_edge(edge, true).await.map(|()| edge)
    }

    /// The same, for edges to posts that have counted their likes already, and in any number.
    pub async fn load_edges(&mut self, pairs: impl Iterator<Item = (Pair, Mark)>) -> Result<()> {
        let edges = Vec::from_iter(pairs.map(|(pair, mark)| pair.edge(self.next_row_id(), mark)));
        let marked = || edges.iter().filter(|it| it.mark != Mark::PLAIN);
        self.load(|it| &mut it.posts, &Vec::from_iter(marked().map(|it| PostId(it.target))))
            .await?;
        for &edge in marked() {
            self.tally(edge, 1).await?;
        }
        self.insert_edges_at_once(&edges).await
    }

    /// Passes over the pairs that have no edge.
    pub async fn remove_edges(&mut self, pairs: &[Pair]) -> Result<()> {
        self.prepare_edges(pairs).await?;
        for &pair in pairs {
            let Some(edge) = self.find_edge(pair).await? else { continue };
            self.rows.edges.set(pair, None);
            self.record_edge(edge, false).await?;
            pair.kind.rules().events.inspect(|&[_, ended]| self.emit_edge(edge, ended));
            Touched::edge(pair).into_iter().for_each(|it| self.touch(it));
            self.record_mutual(pair, false).await?;
            for occasion in self.occasions(pair) {
                self.withdraw(occasion).await?;
            }
        }
        Ok(())
    }

    async fn record_edge(&mut self, edge: Edge, present: bool) -> Result<()> {
        let Edge { kind, owner, target, .. } = edge;
        let position = self.log(Change::Edge(edge, present));
        let step = if present { 1 } else { -1 };
        for (list, _) in edge.entries() {
            self.rows.edge_counts.edit(&list).into_iter().for_each(|count| *count += step);
        }
        for effect in kind.rules().effects {
            match effect {
                Effect::Following => self.edit_user(owner).await?.counts.following += step,
                Effect::Followers => self.edit_user(UserId(target)).await?.counts.followers += step,
                Effect::Likes => {
                    if let Some(counts) = self.live_counts(PostId(target)).await? {
                        counts.likes += step;
                    }
                }
                Effect::Tallies => self.tally(edge, step).await?,
                Effect::CommentLikes => {
                    self.count_comment(CommentId(target), |counts| counts.likes += step)
                }
                Effect::MembersChanged => self.touch_group(GroupId(target)),
                Effect::FollowsChanged => {
                    let followed = edge.pair().leads_to(Target::User).unwrap_or(UserId::NOBODY);
                    // Its public posts come and go in lists that follows do not otherwise touch.
                    let is_private = self.rows.users.get(&followed).is_some_and(|it| it.is_private);
                    let counts = &mut self.edit_user(owner).await?.counts;
                    counts.follows_changed = position;
                    counts.hiding_changed =
                        if is_private { position } else { counts.hiding_changed };
                }
                Effect::TargetsHidingChanged => {
                    self.edit_user(UserId(target)).await?.counts.hiding_changed = position
                }
                Effect::HidingChanged => {
                    self.edit_user(owner).await?.counts.hiding_changed = position
                }
            }
        }
        Ok(())
    }

    /// A tombstone counts nothing.
    async fn tally(&mut self, Edge { kind, target, mark, .. }: Edge, step: i64) -> Result<()> {
        if self.post(PostId(target)).await?.is_some_and(Post::is_live) {
            self.edit_post(PostId(target)).await?.tallies.count(kind, mark, step);
        }
        Ok(())
    }

    /// Its actor is the edge's owner, whoever made or ended it.
    fn emit_edge(&mut self, edge: Edge, kind: EventKind) {
        let (user, post) = (self.other_party(edge.pair()), edge.pair().post());
        self.emit_as(
            Some(edge.owner),
            kind,
            About { user, post, mark: edge.mark, ..About::default() },
        );
    }

    async fn record_mutual(&mut self, pair: Pair, present: bool) -> Result<()> {
        if let Some(back) = follow_back(pair)
            && self.find_edge(back).await?.is_some()
        {
            let position = self.log(Change::Mutual(pair.owner, back.owner, present));
            for user in [pair.owner, back.owner] {
                self.edit_user(user).await?.counts.follows_changed = position;
            }
        }
        Ok(())
    }

    /// The user who is the target, or the author of a post or a comment that is and has been loaded.
    pub(in crate::writer) fn other_party(&self, pair: Pair) -> Option<UserId> {
        match pair.kind.rules().target {
            Target::User => Some(UserId(pair.target)),
            Target::Post => self.rows.posts.get(&pair.post()?)?.author,
            Target::Comment => Some(self.rows.comments.get(&pair.target.into())?.author),
            Target::Topic | Target::Group | Target::Community => None,
        }
    }

    /// The notifications that stand or fall with this pair's edge.
    fn occasions(&self, pair: Pair) -> Vec<Occasion> {
        let Some(other) = self.other_party(pair) else { return Vec::new() };
        let comment = pair.leads_to(Target::Comment).and_then(|id| self.rows.comments.get(&id));
        let occasion = |&kind| {
            let plain = Occasion::of_edge(kind, pair, other);
            comment.map_or(plain, |it| Occasion {
                post: Some(it.post),
                comment: Some(it.id),
                ..plain
            })
        };
        pair.kind.rules().notifications.iter().map(occasion).collect()
    }
}

fn targets<I: Id>(pairs: &[Pair], target: Target) -> Vec<I> {
    pairs.iter().filter_map(|pair| pair.leads_to(target)).collect()
}

/// None unless the pair is a follow.
fn follow_back(pair: Pair) -> Option<Pair> {
    (pair.kind == EdgeKind::Tie(Relation::Follow))
        .then(|| Pair::tie(Relation::Follow, UserId(pair.target), pair.owner))
}
