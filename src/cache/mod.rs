//! The in-memory caches. They know no SQL: loaders fill them, and only the log changes them.

mod budget;
mod history;
mod last_posts;
mod layer;
mod memo;
mod notification_quota;
mod reposts;
mod shards;
#[cfg(test)]
mod tests;
mod weight;
mod window;

use crate::text::Muting;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use history::{History, Stamp};
pub use last_posts::LastPosts;
pub use layer::{AnyLayer, Fetched, Key, Layer, Value};
pub use memo::Memo;
pub use notification_quota::NotificationQuota;
pub use reposts::KnownReposts;
pub use weight::Weigh;
pub use window::{Window, WindowSizes};

use crate::model::{
    Circle, Comment, CommentId, Community, CommunityId, Emoji, Exposure, ExternalKey, Group,
    ListId, Mark, Markers, Memberships, NameKey, Notification, NotificationId, Pair, PictureKey,
    Post, PostId, ServiceKey, Shared, Subject, Token, TokenHash, Topic, TopicId, User, UserId,
    UserSet, Withheld,
};

pub type Windows = Layer<ListId, Window>;

const KNOWN_REPOSTS_SHARE: u64 = 1;
const LAST_POSTS_SHARE: u64 = 4;

/// Declares each cache with its own percentage of the memory budget.
macro_rules! caches {
    ($($(#[$doc:meta])* $name:ident: $layer:ty = $share:literal,)*) => {
        pub struct Caches {
            $($(#[$doc])* pub $name: Arc<$layer>,)*
            pub last_posts: Arc<LastPosts>,
            pub notification_quota: Arc<NotificationQuota>,
            pub known_reposts: Arc<KnownReposts>,
            /// Rises whenever the word list may have changed. That is too large for a layer.
            pub word_changes: Arc<AtomicU64>,
            pub window_sizes: WindowSizes,
            /// Kept only when there is a shared tier to judge.
            pub history: Option<Arc<History>>,
        }

        const _: () = assert!(LAST_POSTS_SHARE + KNOWN_REPOSTS_SHARE $(+ $share)* == 100);

        impl Caches {
            pub fn new(memory: u64, window_size: usize, history: Option<Arc<History>>) -> Self {
                Self {
                    $($name: Arc::new(Layer::new(stringify!($name), memory / 100 * $share, history.clone())),)*
                    last_posts: Arc::new(LastPosts::new("last_posts", memory / 100 * LAST_POSTS_SHARE)),
                    notification_quota: Arc::default(),
                    known_reposts: Arc::new(KnownReposts::new(memory / 100 * KNOWN_REPOSTS_SHARE)),
                    word_changes: Arc::default(),
                    window_sizes: WindowSizes::new(window_size, memory),
                    history,
                }
            }

            /// Call it often: what was lent is given back only here.
            pub fn rebalance(&self) {
                budget::rebalance(&[$(&*self.$name,)*]);
            }

            pub fn layers(&self) -> impl Iterator<Item = &dyn AnyLayer> {
                // The copy comes last, so that it is not refilled from what is about to be dropped.
                [$(&*self.$name as &dyn AnyLayer,)* &*self.last_posts].into_iter()
            }
        }
    };
}

caches! {
    /// Cache 1.
    authored: Windows = 20,
    /// Cache 2, which holds the posts of communities too.
    topic_posts: Windows = 3,
    /// Cache 3.
    mentions: Windows = 4,
    /// Cache 4.
    posts: Layer<PostId, Shared<Post>> = 19,
    /// Likers, comments, followers and the like.
    edges: Windows = 4,
    other_lists: Windows = 3,
    users: Layer<UserId, Shared<User>> = 8,
    topics: Layer<TopicId, Shared<Topic>> = 1,
    relations: Layer<(Circle, UserId), UserSet> = 10,
    communities: Layer<CommunityId, Shared<Community>> = 1,
    memberships: Layer<UserId, Memberships> = 1,
    /// The far ends of a list that `names_sources`.
    sources: Layer<ListId, UserSet> = 2,
    /// By their owner, oldest first.
    groups: Layer<UserId, Arc<[Group]>> = 1,
    /// The mark of a pair's edge, if it has one, for the kinds that are not ties.
    pairs: Layer<Pair, Option<Mark>> = 3,
    comments: Layer<CommentId, Shared<Comment>> = 2,
    notifications: Layer<NotificationId, Notification> = 1,
    markers: Layer<UserId, Markers> = 1,
    mutings: Layer<UserId, Arc<Muting>> = 1,
    pictures: Layer<PictureKey, Arc<Exposure>> = 1,
    tokens: Layer<TokenHash, Token> = 2,
    /// All of them, so that a made-up key costs no read.
    keys: Layer<(), Arc<[ServiceKey]>> = 1,
    withheld: Layer<(), Withheld> = 1,
    emoji: Layer<(), Emoji> = 1,
    identities: Layer<Subject, UserId> = 1,
    /// The numbers of posts, comments and communities.
    externals: Layer<ExternalKey, i64> = 1,
    names: Layer<NameKey, UserId> = 1,
    titles: Layer<NameKey, TopicId> = 1,
}

impl Caches {
    pub fn clear(&self) {
        // First, so that no fill from the shared tier slips in behind a layer's clearing.
        self.history.iter().for_each(|history| history.clear());
        self.layers().for_each(AnyLayer::clear);
        self.known_reposts.forget_all();
        self.doubt_words();
    }

    pub fn doubt_words(&self) {
        self.word_changes.fetch_add(1, Ordering::SeqCst);
    }

    pub fn windows(&self, list: ListId) -> &Windows {
        let &layer = self.all_windows().of(list);
        layer.as_ref()
    }

    pub fn all_windows(&self) -> PerListKind<&Arc<Windows>> {
        PerListKind([
            &self.authored,
            &self.topic_posts,
            &self.mentions,
            &self.edges,
            &self.other_lists,
        ])
    }
}

/// One `T` for each cache of windows.
pub struct PerListKind<T>([T; 5]);

impl<T> PerListKind<T> {
    pub fn of(&self, list: ListId) -> &T {
        let [authored, topic_posts, mentions, edges, other_lists] = &self.0;
        match list {
            ListId::Authored(_) => authored,
            ListId::Topic(_) | ListId::Community(_) => topic_posts,
            ListId::Mentions(_) => mentions,
            ListId::EdgesFrom(..) | ListId::EdgesTo(..) => edges,
            _ => other_lists,
        }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> PerListKind<U> {
        PerListKind(self.0.map(convert))
    }
}
