//! A feed is a list as one viewer asked for it: where its entries come from, and which they see.

use super::Caller;
use crate::model::{Entry, ListId, Relation, Result, UserId, UserSet};

#[derive(Clone, Copy, Debug)]
pub enum Sources {
    List(ListId),
    /// A user's own posts and those of everyone they follow.
    Home(UserId),
}

#[derive(Clone, Copy, Debug)]
pub struct FeedOptions {
    pub include_reposts: bool,
    pub include_own: bool,
}

impl Default for FeedOptions {
    fn default() -> Self {
        Self { include_reposts: true, include_own: true }
    }
}

pub struct Feed {
    pub sources: Sources,
    /// Empty unless this is a home timeline.
    pub followed: UserSet,
    include_reposts: bool,
    excluded_author: Option<UserId>,
}

impl Feed {
    /// The one rule for pages, counts and streams alike.
    pub fn admits(&self, entry: &Entry) -> bool {
        (self.include_reposts || entry.source_author.is_none()) && self.admits_author(entry.author)
    }

    pub fn admits_author(&self, author: UserId) -> bool {
        Some(author) != self.excluded_author
    }

    /// Whether the viewer's ties of this kind decide what the feed holds.
    pub fn depends_on(&self, relation: Relation) -> bool {
        relation == Relation::Follow && matches!(self.sources, Sources::Home(_))
    }

    /// All of one kind.
    pub fn lists(&self) -> Vec<ListId> {
        match self.sources {
            Sources::List(list) => vec![list],
            Sources::Home(_) => self.authors().map(ListId::Authored).collect(),
        }
    }

    /// The users whose lists a home timeline merges.
    pub fn authors(&self) -> impl Iterator<Item = UserId> {
        let owner = match self.sources {
            Sources::Home(owner) => Some(owner),
            Sources::List(_) => None,
        };
        self.followed
            .as_slice()
            .iter()
            .copied()
            .chain(owner)
            .filter(|&author| self.admits_author(author))
    }
}

impl Caller {
    pub async fn feed(&self, sources: Sources, options: FeedOptions) -> Result<Feed> {
        let followed = match sources {
            Sources::Home(user) => self.related(Relation::Follow, user).await?,
            Sources::List(_) => UserSet::default(),
        };
        let own = match sources {
            Sources::Home(user)
            | Sources::List(ListId::Authored(user) | ListId::Mentions(user)) => Some(user),
            Sources::List(_) => self.viewer(),
        };
        let excluded_author = own.filter(|_| !options.include_own);
        Ok(Feed { sources, followed, include_reposts: options.include_reposts, excluded_author })
    }
}
