//! What a reader chooses, and what is chosen for them.

use async_graphql::{Enum, Object, SimpleObject};
use strum::VariantArray;

use super::connection::PageInfo;
use super::{CursorText, DateTime, NotificationKind, Post};
use crate::model::{self, Cursor, Page};
use crate::service::Recommendation;

/// A word or a phrase that hides the posts which show it.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct MutedWord {
    /// As it was typed.
    text: String,
    /// When it stops hiding. Null if it is for good.
    until: Option<DateTime>,
}

impl From<model::MutedWord> for MutedWord {
    fn from(model::MutedWord { text, until }: model::MutedWord) -> Self {
        Self { text, until: until.map(DateTime) }
    }
}

/// Whom a user hears from. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::NotifyFrom")]
pub enum NotifyFrom {
    /// The default.
    Everyone,
    /// Those whom the user follows. A notification that has no actor comes too.
    Followed,
    /// No one.
    Nobody,
}

/// Whom a user hears from, for one kind of notification.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct NotificationPreference {
    /// The kind.
    kind: NotificationKind,
    /// From whom.
    from: NotifyFrom,
}

impl NotificationPreference {
    pub fn list(all: model::NotifyPreferences) -> Vec<Self> {
        model::NotificationKind::VARIANTS
            .iter()
            .map(|&kind| Self { kind: kind.into(), from: all.of(kind).into() })
            .collect()
    }
}

/// What gave a post most of its score in `forYou`. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::config::Reason")]
enum RecommendationReason {
    /// The viewer follows its author.
    FollowedAuthor,
    /// People whom the viewer follows reposted it: see `followedReposters`.
    RepostedByFollowed,
    /// People whom the viewer follows liked it.
    LikedByFollowed,
    /// It is in a topic that the viewer follows.
    FollowedTopic,
    /// It is in one of the viewer's communities.
    Community,
    /// It is among `hotPosts`.
    Hot,
    /// Its author is among the most followed, and there was little else.
    PopularAuthor,
}

struct RecommendationEdge<'a>(&'a Page<Recommendation>, usize);

/// A post, and why it is recommended.
#[Object(crate = "crate::engine::bridge")]
impl RecommendationEdge<'_> {
    /// For `after`. It keeps to the ranking of the first page.
    fn cursor(&self) -> CursorText<'_> {
        CursorText(Cursor::Item(self.0.items[self.1].0), self.0.notes.get(self.1).map(|it| &**it))
    }

    /// The post.
    fn node(&self) -> Post {
        self.0.items[self.1].1.0.clone().into()
    }

    /// Why it is here.
    fn reason(&self) -> RecommendationReason {
        self.0.items[self.1].1.1.into()
    }
}

#[derive(derive_more::From)]
pub struct RecommendationConnection(Page<Recommendation>);

/// A page of `forYou`.
#[Object(crate = "crate::engine::bridge")]
impl RecommendationConnection {
    /// The posts with their cursors and reasons, the best first.
    fn edges(&self) -> Vec<RecommendationEdge<'_>> {
        (0..self.0.items.len()).map(|at| RecommendationEdge(&self.0, at)).collect()
    }

    /// The posts alone.
    fn nodes(&self) -> Vec<Post> {
        self.0.items.iter().map(|(_, (post, _))| post.clone().into()).collect()
    }

    /// Where this page lies in its list.
    fn page_info(&self) -> PageInfo {
        (&self.0).into()
    }
}
