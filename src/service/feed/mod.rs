//! A feed is a list as one viewer asked for it: where its entries come from, and which they see.

mod collapse;
mod merge;
pub mod paging;
mod recent;
mod reposts;
mod sift;
mod stream;
pub mod timeline;

use crate::text::Muting;
use std::sync::Arc;

use super::Caller;
use crate::model::{
    Audience, Change, CommunityId, Edge, EdgeKind, Entry, GroupId, KindHash, ListId, Mark,
    NotificationKind, NotifyFrom, Post, Relation, Result, Shift, Sieve, Sight, TopicId, UserId,
    UserSet,
};

#[derive(Clone, Copy, Debug)]
pub enum Sources {
    List(ListId),
    /// A user's own posts, and those of the people and the topics that they follow, and of their communities.
    Home(UserId),
    /// The posts of the members of one of the viewer's groups.
    Group(GroupId),
}

#[derive(Clone, Debug)]
pub struct FeedOptions {
    pub include_reposts: bool,
    pub include_own: bool,
    /// Sorted.
    pub kinds: Option<Arc<[KindHash]>>,
    pub has_media: Option<bool>,
    pub collapses: bool,
}

impl Default for FeedOptions {
    fn default() -> Self {
        Self {
            include_reposts: true,
            include_own: true,
            kinds: None,
            has_media: None,
            collapses: false,
        }
    }
}

#[derive(Clone)]
pub struct Feed {
    pub sources: Sources,
    /// The other people whose lists it merges, the topics and the communities.
    pub followed: UserSet,
    pub topics: Vec<TopicId>,
    pub communities: Vec<CommunityId>,
    options: FeedOptions,
    is_public_only: bool,
    excluded_author: Option<UserId>,
    /// Whether a private account's entries are for its followers alone.
    keeps_privacy: bool,
    /// Whether the viewer may not see the list at all.
    is_closed: bool,
    /// The viewer's muted words, if they have any and this is a feed that they apply to.
    muting: Option<Arc<Muting>>,
    /// For the viewer's own mentions, whose they want.
    wanted: NotifyFrom,
    /// Whether the viewer's own posts are left out once they have had their part in collapsing.
    drops_own_last: bool,
    sight: Arc<Sight>,
}

impl Feed {
    /// Every entry of a list of edges, whoever is looking.
    pub(super) fn whole(list: ListId) -> Self {
        Self::seen_with(Arc::default(), list)
    }

    pub(super) fn seen_with(sight: Arc<Sight>, list: ListId) -> Self {
        Self {
            sources: Sources::List(list),
            followed: UserSet::default(),
            topics: Vec::new(),
            communities: Vec::new(),
            options: FeedOptions::default(),
            is_public_only: false,
            excluded_author: None,
            keeps_privacy: list.holds_posts(),
            is_closed: false,
            muting: None,
            wanted: NotifyFrom::Everyone,
            drops_own_last: false,
            sight,
        }
    }

    /// For pages, counts and streams alike. `Caller::sift` then goes by what only the posts can say.
    pub fn admits(&self, entry: &Entry) -> bool {
        self.selects(entry)
            && if self.keeps_privacy {
                self.sight.lists(entry)
            } else {
                self.sight.lists_deed(entry)
            }
    }

    /// Whether the viewer loses an entry that they may have been shown, when it is removed or is
    /// `kept_for` a narrower audience. They may have been shown it before its author was barred.
    pub fn loses(&self, entry: Entry, kept_for: Option<Audience>) -> bool {
        let sight = self.sight.unbarred();
        let shows = |entry: Entry| self.selects(&entry) && sight.lists(&entry);
        shows(entry) && !kept_for.is_some_and(|audience| shows(Entry { audience, ..entry }))
    }

    /// Whether the viewer needs a tie to its author to see it.
    pub fn is_restricted(&self, entry: &Entry) -> bool {
        !entry.audience.is_public() || self.sight.private.contains(entry.author())
    }

    /// Whether an edit or an import may have changed what the feed holds below its top.
    pub fn is_shaken_by(&self, mut entry: Entry, shift: Shift) -> bool {
        // It has had both values, or has since.
        entry.facets.has_media = self.options.has_media.unwrap_or_default();
        let is_gained =
            shift == Shift::Imported || shift == Shift::Joined && !self.merges(entry.author());
        (is_gained || shift == Shift::MediaChanged && self.options.has_media.is_some())
            && self.admits(&entry)
    }

    /// Whether one of its lists has the post now, and the feed admits it.
    pub fn keeps(&self, post: &Post) -> bool {
        let is_held = match self.sources {
            Sources::List(list) => post.lists().contains(&list),
            _ => {
                self.merges(post.entry().author())
                    || post.topics().iter().any(|it| self.topics.contains(it))
                    || post.community.is_some_and(|it| self.communities.contains(&it))
            }
        };
        post.is_live() && is_held && self.admits(&post.entry())
    }

    pub(super) fn merges(&self, author: UserId) -> bool {
        self.followed.contains(author) || self.owner() == Some(author)
    }

    /// With every post that the viewer may see, even where the list is for public ones.
    pub(super) fn of_any_audience(self) -> Self {
        Self { is_public_only: false, ..self }.unsifted()
    }

    /// For a feed that collapses: what it shows, but for the viewer's own.
    pub(super) fn by_others(self) -> Self {
        Self { drops_own_last: true, ..self }
    }

    /// With every entry that it admits, whatever its post says.
    pub(super) fn unsifted(mut self) -> Self {
        (self.muting, self.options.collapses) = (None, false);
        self
    }

    /// The public originals of these authors, in the place of its own sources.
    pub(super) fn originals_of(&self, followed: UserSet) -> Self {
        let options = FeedOptions { include_reposts: false, ..FeedOptions::default() };
        Self {
            followed,
            topics: Vec::new(),
            communities: Vec::new(),
            options,
            is_public_only: true,
            ..self.clone()
        }
    }

    pub(super) fn without(mut self, author: UserId) -> Self {
        self.sight =
            Sight { muted: self.sight.muted.with(author, true), ..Sight::clone(&self.sight) }
                .into();
        self
    }

    /// Whether it goes by posts' words as well as by their entries.
    pub fn is_sifted(&self) -> bool {
        self.muting.is_some() || self.options.collapses
    }

    fn selects(&self, entry: &Entry) -> bool {
        let FeedOptions { include_reposts, ref kinds, has_media, .. } = self.options;
        // An object is in no list, but a search may come upon it.
        let is_stray_object = self.keeps_privacy && entry.author() == UserId::NOBODY;
        (include_reposts || entry.source_author().is_none())
            && !entry.community().is_some_and(|it| self.keeps_out(it, entry.author()))
            && kinds.as_ref().is_none_or(|kinds| kinds.binary_search(&entry.facets.kind).is_ok())
            && has_media.is_none_or(|has| has == entry.facets.has_media)
            && (!self.is_public_only || entry.audience.is_public())
            && Some(entry.author()) != self.excluded_author
            && self.wants(entry.author())
            && !is_stray_object
    }

    fn wants(&self, author: UserId) -> bool {
        match self.wanted {
            NotifyFrom::Everyone => true,
            NotifyFrom::Followed => !self.sight.is_stranger_to(author),
            NotifyFrom::Nobody => self.sight.viewer == Some(author),
        }
    }

    /// A community that is kept out of home stays out, whoever posts there and in whatever topic.
    fn keeps_out(&self, community: CommunityId, author: UserId) -> bool {
        self.owner().is_some_and(|owner| Some(owner) == self.sight.viewer && owner != author)
            && self.sight.memberships.of(community).is_some_and(|it| !it.is_in_home)
    }

    /// What an index can leave out.
    pub(super) fn sieve(&self) -> Sieve {
        let (drops_reposts, drops_restricted) =
            (!self.options.include_reposts, self.is_public_only);
        Sieve { drops_reposts, drops_restricted, ..Sieve::default() }
    }

    /// And what the database must look at each row for. A long run of unwanted entries is otherwise
    /// mostly the `last_author`'s.
    pub(super) fn slow_sieve(&self, last_author: Option<UserId>) -> Sieve {
        Sieve {
            drops_author: last_author.filter(|&it| !self.admits_author(it)),
            kinds: self.options.kinds.as_ref().and_then(|it| Some([*it.first()?, *it.last()?])),
            has_media: self.options.has_media,
            ..self.sieve()
        }
    }

    pub(super) fn is_surely_empty(&self) -> bool {
        self.is_closed || self.options.kinds.as_ref().is_some_and(|kinds| kinds.is_empty())
    }

    /// False if no post of this author's could be admitted, so that their list need not be read.
    pub fn admits_author(&self, author: UserId) -> bool {
        // In their own home the viewer follows them all, and this is asked of each for every page.
        let is_known_open =
            !self.keeps_privacy || self.owner().is_some_and(|it| Some(it) == self.sight.viewer);
        // A private account may have posted for the members of a community.
        Some(author) != self.excluded_author
            && self.sight.lists_user(author)
            && (is_known_open
                || self.sight.opens(author)
                || !self.sight.memberships.all().is_empty())
    }

    /// Whether this change of the viewer's own gives the feed other sources.
    pub fn is_changed_by(&self, change: &Change) -> bool {
        match (change, self.sources) {
            (Change::Edge(edge, _), Sources::Home(_)) if edge.kind == EdgeKind::TopicFollow => true,
            (Change::Filtered(_), _) => true,
            (Change::Seated(_, true), _) => self.depends_on(Relation::Follow),
            (&Change::GroupEdited(_, edited), Sources::Group(group)) => edited == group,
            (&Change::Edge(Edge { kind: EdgeKind::Tie(Relation::Follow), target, .. }, _), _)
                if self.sight.private.contains(UserId(target)) =>
            {
                true
            }
            _ => change.relation().is_some_and(|relation| self.depends_on(relation)),
        }
    }

    /// Whether the viewer's ties of this kind decide what the feed holds.
    pub fn depends_on(&self, relation: Relation) -> bool {
        relation != Relation::Follow || !self.is_public_only
    }

    pub fn lists(&self) -> Vec<ListId> {
        match self.sources {
            // A reset would tell that something had happened in there.
            Sources::List(ListId::Community(_)) if self.is_closed => Vec::new(),
            Sources::List(list) => vec![list],
            _ => self
                .authors()
                .map(ListId::Authored)
                .chain(self.topics.iter().copied().map(ListId::Topic))
                .chain(self.communities.iter().copied().map(ListId::Community))
                .collect(),
        }
    }

    /// Those whose removals and shifts a stream must hear of.
    pub fn watched_lists(&self) -> Vec<ListId> {
        [self.lists(), Vec::from_iter(self.muting.as_ref().map(|_| ListId::QUOTED))].concat()
    }

    /// The users whose lists it merges.
    pub fn authors(&self) -> impl Iterator<Item = UserId> {
        self.followed.as_slice().iter().copied().chain(self.owner())
    }

    fn owner(&self) -> Option<UserId> {
        if let Sources::Home(owner) = self.sources { Some(owner) } else { None }
    }
}

impl Caller {
    pub async fn feed(&self, sources: Sources, mut options: FeedOptions) -> Result<Feed> {
        let (sight, topics) = match sources {
            Sources::Home(user) => tokio::try_join!(self.sight(), self.topics_followed_by(user))?,
            _ => (self.sight().await?, Vec::new()),
        };
        let followed = match sources {
            Sources::Home(user) if sight.viewer == Some(user) => sight.followed.clone(),
            Sources::Home(user) => self.related(Relation::Follow, user).await?,
            Sources::Group(group) => Box::pin(self.member_set(group)).await?,
            Sources::List(_) => UserSet::default(),
        };
        let own = match sources {
            Sources::Home(user)
            | Sources::List(ListId::Authored(user) | ListId::Mentions(user)) => Some(user),
            _ => self.viewer(),
        };
        let excluded_author = own.filter(|_| !options.include_own);
        let (communities, is_closed) = match sources {
            Sources::Home(user) if sight.viewer == Some(user) => {
                (sight.memberships.in_home(), false)
            }
            Sources::Home(owner) => (Vec::new(), !sight.opens(owner)),
            Sources::List(ListId::Community(id)) => {
                (Vec::new(), !Box::pin(self.is_let_into(id)).await?)
            }
            _ => (Vec::new(), false),
        };
        let reader = match sight.viewer {
            Some(viewer) => self.loaders().users.one(viewer).await?,
            None => None,
        };
        // Whoever opens a profile or a post's reposts has asked for what is there.
        let is_mutable = match sources {
            Sources::List(list) => {
                list.holds_posts()
                    && !matches!(list, ListId::Authored(_) | ListId::Reposts(_) | ListId::Relays(_))
            }
            _ => true,
        };
        let muting = if is_mutable { self.muting_of(reader.as_deref()).await? } else { None };
        let own_mentions = reader
            .filter(|it| matches!(sources, Sources::List(ListId::Mentions(user)) if user == it.id));
        // A repost with no text is in no topic, mentions no one, and is in no community.
        options.collapses &= options.include_reposts
            && !matches!(sources, Sources::List(list) if !matches!(list, ListId::Public | ListId::Authored(_)));
        Ok(Feed {
            sources,
            followed,
            topics,
            communities,
            options,
            muting,
            wanted: own_mentions
                .map(|it| it.notify_from.of(NotificationKind::Mention))
                .unwrap_or_default(),
            drops_own_last: false,
            is_public_only: matches!(sources, Sources::List(ListId::Public | ListId::Topic(_))),
            excluded_author,
            keeps_privacy: !matches!(sources, Sources::List(list) if !list.holds_posts()),
            is_closed,
            sight,
        })
    }

    /// A user's follows, followers or likes, if their account is open to the viewer.
    pub(super) async fn edges_of(&self, user: UserId, list: ListId) -> Result<Feed> {
        Ok(Feed { is_closed: !self.sight().await?.opens(user), ..Feed::whole(list) })
    }

    /// The edges of the accounts that are open to the viewer.
    pub(super) async fn open_accounts_in(&self, list: ListId) -> Result<Feed> {
        Ok(Feed { keeps_privacy: true, ..Feed::seen_with(self.sight().await?, list) })
    }

    /// Those whom the viewer may see. A private account's like shows to the post's author too.
    pub(super) async fn likes_of(&self, post: &Post, only: Option<Mark>) -> Result<Feed> {
        let likes = self.open_accounts_in(ListId::EdgesTo(EdgeKind::Like, post.id.0)).await?;
        let options = FeedOptions {
            kinds: only.map(|it| [it.facets().kind].into()),
            ..FeedOptions::default()
        };
        Ok(Feed {
            keeps_privacy: post.author.is_none() || post.author != self.viewer(),
            options,
            ..likes
        })
    }
}
