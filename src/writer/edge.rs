//! Adds and removes edges of any kind, with their counters, log entries and notifications.

use super::Batch;
use crate::model::{
    About, Cause, Change, CommentId, Edge, EdgeKind, Effect, GroupId, Id, ListId, NotificationKind,
    Occasion, Pair, Position, PostId, Relation, Result, Target, User, UserId,
};

impl Batch {
    pub(super) async fn has_tie(
        &mut self,
        relation: Relation,
        user: UserId,
        target: UserId,
    ) -> Result<bool> {
        Ok(self.find_edge(Pair::tie(relation, user, target)).await?.is_some())
    }

    pub(super) async fn find_edge(&mut self, pair: Pair) -> Result<Option<Edge>> {
        self.load_edges(&[pair]).await?;
        Ok(self.edges[&pair].map(|id| pair.edge(id)))
    }

    pub(super) async fn load_edges(&mut self, pairs: &[Pair]) -> Result<()> {
        self.load_edges_if(pairs, Self::may_exist).await
    }

    async fn load_edges_if(
        &mut self,
        pairs: &[Pair],
        may_exist: fn(&Self, Pair) -> bool,
    ) -> Result<()> {
        let mut unread = pairs.to_vec();
        unread.retain(|pair| !self.edges.contains_key(pair));
        unread.sort_unstable();
        unread.dedup();
        let possible: Vec<_> = unread.iter().copied().filter(|&it| may_exist(self, it)).collect();
        let saved = self.saved().find_edges(&possible).await?;
        for pair in unread {
            let edge = saved.iter().chain(&self.unsaved.edges).find(|edge| edge.pair() == pair);
            self.edges.insert(pair, edge.map(|edge| edge.id));
        }
        Ok(())
    }

    /// Most people have never blocked or muted anyone, which their row shows.
    fn may_exist(&self, pair: Pair) -> bool {
        let has_hidden = |user: &User| user.counts.hiding_changed != Position::default();
        !matches!(pair.kind, EdgeKind::Tie(Relation::Block | Relation::Mute))
            || self.users.get(pair.owner).is_none_or(has_hidden)
    }

    /// Reads at once all that adding or removing these will need.
    pub(super) async fn prepare_edges(&mut self, pairs: &[Pair]) -> Result<()> {
        self.load_posts(&targets(pairs, Target::Post)).await?;
        self.load_comments(&targets(pairs, Target::Comment)).await?;
        self.load_groups(&targets(pairs, Target::Group)).await?;
        let users = pairs.iter().flat_map(|&pair| [Some(pair.owner), self.other_party(pair)]);
        self.load_users(&users.flatten().collect::<Vec<_>>()).await?;
        let returned = pairs.iter().filter_map(|&pair| follow_back(pair));
        // With no shortcut, or a stray row could never be removed.
        self.load_edges_if(&Vec::from_iter(pairs.iter().copied().chain(returned)), |_, _| true)
            .await?;
        let occasions: Vec<_> = pairs.iter().flat_map(|&pair| self.occasions(pair)).collect();
        self.load_occasions(&occasions).await
    }

    /// The length of a list of edges that no row counts.
    pub(super) async fn edge_count(&mut self, list: ListId) -> Result<i64> {
        self.load_edge_counts(&[list]).await?;
        Ok(self.edge_counts[&list])
    }

    pub(super) async fn load_edge_counts(&mut self, lists: &[ListId]) -> Result<()> {
        let mut unread = lists.to_vec();
        unread.retain(|list| !self.edge_counts.contains_key(list));
        let saved = self.saved().edge_counts(&unread).await?;
        for list in unread {
            let among = |edges: &[Edge]| {
                edges.iter().flat_map(|it| it.entries()).filter(|it| it.0 == list).count() as i64
            };
            let unsaved = among(&self.unsaved.edges) - among(&self.unsaved.removed_edges);
            self.edge_counts.insert(list, saved.get(&list).unwrap_or(&0) + unsaved);
        }
        Ok(())
    }

    /// The pair must have no edge yet.
    pub(super) async fn add_edge(&mut self, pair: Pair) -> Result<()> {
        self.add_edge_telling(pair, pair.kind.rules().notifications.first().copied()).await
    }

    /// `news` is one of the notifications of the pair's kind.
    pub(super) async fn add_edge_telling(
        &mut self,
        pair: Pair,
        news: Option<NotificationKind>,
    ) -> Result<()> {
        self.prepare_edges(&[pair]).await?;
        self.import_edge(pair).await?;
        self.emit_edge(pair, true);
        self.record_mutual(pair, true).await?;
        match self.occasions(pair).into_iter().find(|occasion| Some(occasion.kind) == news) {
            Some(occasion) => {
                self.announce(occasion, Cause::by(occasion.actor, occasion.post)).await
            }
            None => Ok(()),
        }
    }

    /// Reads no edge and tells no one, so the caller must rewrite history.
    pub async fn import_edge(&mut self, pair: Pair) -> Result<()> {
        let edge = pair.edge(self.next_row_id());
        self.unsaved.edges.push(edge);
        // Only if it is known, or an import would keep every one in memory.
        self.edges.entry(pair).and_modify(|known| *known = Some(edge.id));
        self.record_edge(edge, true).await
    }

    /// Passes over the pairs that have no edge.
    pub async fn remove_edges(&mut self, pairs: &[Pair]) -> Result<()> {
        self.prepare_edges(pairs).await?;
        for &pair in pairs {
            let Some(edge) = self.find_edge(pair).await? else { continue };
            self.edges.insert(pair, None);
            match self.unsaved.edges.iter().position(|&unsaved| unsaved == edge) {
                Some(at) => drop(self.unsaved.edges.remove(at)),
                None => self.unsaved.removed_edges.push(edge),
            }
            self.record_edge(edge, false).await?;
            self.emit_edge(pair, false);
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
            self.edge_counts.entry(list).and_modify(|count| *count += step);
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
                Effect::CommentLikes => {
                    self.count_comment(CommentId(target), |counts| counts.likes += step)
                }
                Effect::MembersChanged => self.touch_group(GroupId(target)),
                Effect::FollowsChanged => {
                    self.edit_user(owner).await?.counts.follows_changed = position
                }
                Effect::HidingChanged => {
                    self.edit_user(owner).await?.counts.hiding_changed = position
                }
            }
        }
        Ok(())
    }

    /// Its actor is the edge's owner, whoever made or ended it.
    fn emit_edge(&mut self, pair: Pair, present: bool) {
        if let Some([made, ended]) = pair.kind.rules().events {
            let about =
                About { user: self.other_party(pair), post: pair.post(), ..About::default() };
            self.emit_as(Some(pair.owner), if present { made } else { ended }, about);
        }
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

    /// The user who is the target, or the author of a post that is and has been loaded.
    pub(super) fn other_party(&self, pair: Pair) -> Option<UserId> {
        match pair.kind.rules().target {
            Target::User => Some(UserId(pair.target)),
            Target::Post => self.posts.get(pair.post()?)?.author,
            Target::Comment | Target::Topic | Target::Group => None,
        }
    }

    /// The notifications that stand or fall with this pair's edge.
    fn occasions(&self, pair: Pair) -> Vec<Occasion> {
        let Some(other) = self.other_party(pair) else { return Vec::new() };
        let occasion = |&kind: &NotificationKind| {
            let (actor, recipient) =
                if kind.is_answer() { (other, pair.owner) } else { (pair.owner, other) };
            Occasion { kind, actor, recipient, post: pair.post() }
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
