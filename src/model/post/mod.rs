//! Posts, and their parts and drafts.

pub mod attachment;
pub mod audience;
pub mod data;
pub mod draft;
pub mod emoji;
pub mod errand;
pub mod mark;
pub mod poll;
pub mod revision;
pub mod tallies;

use crate::model::{Counted, Poll, Tallies};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Attachment, Audience, CommunityId, Data, Edits, Entry, Facets, KindHash, ListId, Origin,
    PostId, SortKey, Timestamp, TopicId, UserId,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    pub id: PostId,
    /// A tombstone keeps it, so that it is never given to another.
    pub external_id: Option<Arc<str>>,
    /// None for an object, and for a source that an import referred to but never met.
    pub author: Option<UserId>,
    /// The original at the root of a repost chain.
    pub source: Option<PostId>,
    pub source_author: Option<UserId>,
    /// The repost that this one was made from.
    pub via: Option<PostId>,
    /// Never set on a repost.
    pub community: Option<CommunityId>,
    pub content: Arc<str>,
    pub links: Vec<Link>,
    pub attachments: Vec<Attachment>,
    pub kind: Option<Arc<str>>,
    pub data: Option<Data>,
    pub poll: Option<Box<Poll>>,
    /// A tombstone keeps them, so that a filtered stream which resumes knows whether it had the post.
    pub facets: Facets,
    pub created_at: Timestamp,
    pub state: PostState,
    pub audience: Audience,
    pub comment_policy: CommentPolicy,
    pub edits: Option<Edits>,
    pub counts: PostCounts,
    /// The API must keep those of a poll from whoever may not have them yet.
    pub tallies: Tallies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[repr(i16)]
pub enum PostState {
    Live = 0,
    Deleted = 1,
    /// Removed by a moderator.
    Removed = 2,
}

/// Who may comment, besides the post's author.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[repr(i16)]
pub enum CommentPolicy {
    #[default]
    Everyone = 0,
    /// The users whom the author follows.
    Followed = 1,
    Nobody = 2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PostCounts {
    pub reposts: i64,
    pub likes: i64,
    pub comments: i64,
}

/// Bytes `start..end` of a post's text, and what they named when the post was stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub start: usize,
    pub end: usize,
    #[serde(flatten)]
    pub target: LinkTarget,
    /// A mention of someone whom the author blocked, which never reaches them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_quiet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkTarget {
    Topic(TopicId),
    User(UserId),
}

impl Link {
    /// Whom this tells of its text.
    pub fn addressee(&self) -> Option<UserId> {
        self.target.user().filter(|_| !self.is_quiet)
    }
}

impl LinkTarget {
    pub fn user(self) -> Option<UserId> {
        if let Self::User(user) = self { Some(user) } else { None }
    }
}

impl Post {
    pub fn original(
        id: PostId,
        author: Option<UserId>,
        created_at: Timestamp,
        content: &str,
    ) -> Self {
        Self {
            id,
            external_id: None,
            author,
            source: None,
            source_author: None,
            via: None,
            community: None,
            content: content.into(),
            links: Vec::new(),
            attachments: Vec::new(),
            kind: None,
            data: None,
            poll: None,
            facets: Facets::default(),
            created_at,
            state: PostState::Live,
            audience: Audience::Public,
            comment_policy: CommentPolicy::Everyone,
            edits: None,
            counts: PostCounts::default(),
            tallies: Tallies::default(),
        }
    }

    /// Makes this a repost of `parent`, which may itself be one.
    pub fn reposting(self, parent: &Post) -> Self {
        match parent.source {
            None => Self { source: Some(parent.id), source_author: parent.author, ..self },
            source => {
                Self { source, source_author: parent.source_author, via: Some(parent.id), ..self }
            }
        }
    }

    pub fn erase(&mut self, state: PostState) {
        (self.state, self.content, self.links) = (state, "".into(), Vec::new());
        (self.attachments, self.kind, self.data) = (Vec::new(), None, None);
        (self.comment_policy, self.edits) = (CommentPolicy::Everyone, None);
        (self.poll, self.tallies) = Default::default();
    }

    /// What `facets` should be while it is live.
    pub fn true_facets(&self) -> Facets {
        let kind = KindHash::of(self.kind.as_deref().unwrap_or_default());
        Facets { kind, has_media: !self.attachments.is_empty() }
    }

    /// Leaves only what whoever saw it once knows already.
    pub(super) fn conceal(&mut self) {
        self.erase(PostState::Removed);
        (self.audience, self.counts.likes, self.counts.comments) = (Audience::OnlyMe, 0, 0);
        (self.external_id, self.community) = (None, None);
    }

    /// Whether one of its topics has no closing mark.
    pub fn has_hashtag(&self) -> bool {
        let topics = self.links.iter().filter(|link| matches!(link.target, LinkTarget::Topic(_)));
        let mut texts = topics.filter_map(|link| self.content.get(link.start..link.end));
        texts.any(|text| !text.ends_with(['#', '＃']))
    }

    /// After a vote, the question and the options stay as they are.
    pub fn has_votes(&self) -> bool {
        self.tallies.of(Counted::Voters) > 0
    }

    /// Whether a voter would have seen the same in both.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other]
            .map(|it| (&it.content, &it.attachments, Poll::options_of(it.poll.as_deref())));
        ours == theirs
    }

    /// With its poll's options.
    pub fn whole_text(&self) -> Arc<str> {
        match self.poll.as_deref() {
            None => self.content.clone(),
            poll => Poll::with_text(poll, &self.content).into(),
        }
    }

    /// The original that it passes on, if neither its author nor anyone that it quotes has added a word.
    pub fn bare_source(&self) -> Option<PostId> {
        let is_silent =
            |quoted: &str| quoted.split_once([':', '：']).is_some_and(|it| says_nothing(it.1));
        self.source
            .filter(|_| !self.has_own_words() && self.content.split(QUOTE).skip(1).all(is_silent))
    }

    pub fn has_own_words(&self) -> bool {
        !self.content.split(QUOTE).next().is_none_or(says_nothing)
    }

    /// What a card shows of it in words.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let others = Poll::options_of(self.poll.as_deref())
            .iter()
            .chain(self.attachments.iter().map(|it| &it.alt));
        [&*self.content].into_iter().chain(others.map(String::as_str)).filter(|it| !it.is_empty())
    }

    pub fn is_live(&self) -> bool {
        self.state == PostState::Live
    }

    /// Whether it stands for something of the app's, such as a product.
    pub fn is_object(&self) -> bool {
        self.is_live() && self.author.is_none()
    }

    pub fn key(&self) -> SortKey {
        SortKey { time: self.created_at, id: self.id.0 }
    }

    pub fn entry(&self) -> Entry {
        Entry {
            key: self.key(),
            related_id: self.author.unwrap_or(UserId::NOBODY).0,
            origin: match self.source {
                Some(_) => Origin::Repost(self.source_author.unwrap_or(UserId::NOBODY)),
                None => self.community.map_or(Origin::Own, Origin::In),
            },
            audience: self.audience,
            facets: self.facets,
        }
    }

    /// The topics that it is in, each once, in the order of the text.
    pub fn topics(&self) -> Vec<TopicId> {
        self.distinct_links(|link| match link.target {
            LinkTarget::Topic(topic) if self.audience.is_public() => Some(topic),
            _ => None,
        })
    }

    /// Each user once, in the order of the text.
    pub fn named(&self) -> Vec<UserId> {
        self.distinct_links(|link| link.target.user())
    }

    /// The users whose lists of mentions hold this post.
    pub fn mentioned(&self) -> Vec<UserId> {
        self.distinct_links(Link::addressee)
    }

    /// What its rows in `post_topics` and `mentions` lead to.
    pub fn link_targets(&self) -> impl Iterator<Item = LinkTarget> + use<> {
        let topics = self.topics().into_iter().map(LinkTarget::Topic);
        topics.chain(self.mentioned().into_iter().map(LinkTarget::User))
    }

    /// The posts whose repost counts include this one, while it is public.
    pub fn parents(&self) -> impl Iterator<Item = PostId> + use<> {
        self.source.into_iter().chain(self.via)
    }

    /// Every list that holds this post while it is live.
    pub fn lists(&self) -> Vec<ListId> {
        let Some(author) = self.author else { return Vec::new() };
        let mut lists = vec![ListId::Public, ListId::Authored(author)];
        lists.extend(self.topics().into_iter().map(ListId::Topic));
        lists.extend(self.mentioned().into_iter().map(ListId::Mentions));
        lists.extend(self.community.map(ListId::Community));
        lists.extend(self.source.map(ListId::Reposts));
        lists.extend(self.via.map(ListId::Relays));
        lists
    }

    pub fn repost_list(&self) -> ListId {
        if self.source.is_some() { ListId::Relays(self.id) } else { ListId::Reposts(self.id) }
    }

    fn distinct_links<T: PartialEq>(&self, pick: impl Fn(&Link) -> Option<T>) -> Vec<T> {
        let mut distinct = Vec::new();
        for id in self.links.iter().filter_map(pick) {
            if !distinct.contains(&id) {
                distinct.push(id);
            }
        }
        distinct
    }
}

/// In a repost, it comes before a name, a colon and that person's words.
const QUOTE: &str = "//@";

/// The others are what Weibo writes for a reposter who writes nothing.
fn says_nothing(text: &str) -> bool {
    ["", "转发微博", "轉發微博", "Repost"].contains(&text.trim())
}
