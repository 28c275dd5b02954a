//! Dataloaders: each asks its cache first, and batches its misses into one query.

mod batching;
mod cached;
mod charge;
mod combiner;
mod last_posts;
mod memcached;
mod memcached_client;
mod shared;
mod uncached;
mod words;

use crate::text::Muting;
use std::hash::Hash;
use std::sync::Arc;

pub use batching::Batches;
pub use cached::{Backing, Loader};
pub use charge::LoadBudget;
pub use memcached::Memcached;
pub use shared::SharedTier;

use crate::cache::{Caches, Fetched, KnownReposts, LastPosts, PerListKind, Window, Windows};
use crate::model::{
    Circle, Comment, CommentId, Community, CommunityId, Emoji, Exposure, ExternalKey, Group,
    ListId, Mark, Markers, Memberships, NameKey, Notification, NotificationId, Pair, PictureKey,
    Post, PostId, Scan, ServiceKey, Shared, Subject, Token, TokenHash, Topic, TopicId, User,
    UserId, UserSet, Withheld,
};

pub struct Loaders {
    windows: PerListKind<Loader<ListId, Window>>,
    last_posts: Arc<LastPosts>,
    pub recent_size: Option<usize>,
    pub posts: Loader<PostId, Shared<Post>>,
    pub users: Loader<UserId, Shared<User>>,
    pub topics: Loader<TopicId, Shared<Topic>>,
    pub relations: Loader<(Circle, UserId), UserSet>,
    pub communities: Loader<CommunityId, Shared<Community>>,
    pub memberships: Loader<UserId, Memberships>,
    pub sources: Loader<ListId, UserSet>,
    pub groups: Loader<UserId, Arc<[Group]>>,
    pub tokens: Loader<TokenHash, Token>,
    pub keys: Loader<(), Arc<[ServiceKey]>>,
    pub pairs: Loader<Pair, Option<Mark>>,
    pub emoji: Loader<(), Emoji>,
    pub comments: Loader<CommentId, Shared<Comment>>,
    pub notifications: Loader<NotificationId, Notification>,
    pub markers: Loader<UserId, Markers>,
    pub mutings: Loader<UserId, Arc<Muting>>,
    pub pictures: Loader<PictureKey, Arc<Exposure>>,
    pub withheld: Loader<(), Withheld>,
    pub identities: Loader<Subject, UserId>,
    pub externals: Loader<ExternalKey, i64>,
    pub names: Loader<NameKey, UserId>,
    pub titles: Loader<NameKey, TopicId>,
    pub words: Arc<words::Words>,
    pub uncached: uncached::Uncached,
    pub known_reposts: Arc<KnownReposts>,
}

impl Loaders {
    pub fn new(backing: &Backing, caches: &Caches) -> Self {
        let sizes = caches.window_sizes;
        let windows = |layer: &Arc<Windows>| {
            Loader::new(layer, backing, move |database, lists| async move {
                let (mut windows, mut lists) = (Vec::new(), lists);
                lists.sort_by_key(|&list| sizes.of(list));
                for lists in lists.chunk_by(|&a, &b| sizes.of(a) == sizes.of(b)) {
                    let size = sizes.of(lists[0]);
                    let newest = database.reads.scan_each(lists, Scan::newest(size + 1)).await?;
                    let filled = newest.into_iter().map(|newest| Window::new(newest, size));
                    windows.extend(lists.iter().copied().zip(filled));
                }
                Ok(only(windows))
            })
        };
        Self {
            windows: caches.all_windows().map(windows),
            last_posts: caches.last_posts.clone(),
            recent_size: sizes.recent,
            known_reposts: caches.known_reposts.clone(),
            uncached: uncached::Uncached::new(backing.database.clone()),
            words: words::Words::new(backing.database.clone(), caches.word_changes.clone()),
            posts: Loader::new(&caches.posts, backing, |database, ids| async move {
                Ok(rows(database.reads.posts(&ids).await?, ids, |post| post.id))
            })
            .with_first_step(128),
            users: Loader::new(&caches.users, backing, |database, ids| async move {
                Ok(rows(database.reads.users(&ids).await?, ids, |user| user.id))
            })
            .with_first_step(1024),
            topics: Loader::new(&caches.topics, backing, |database, ids| async move {
                Ok(rows(database.reads.topics(&ids).await?, ids, |topic| topic.id))
            }),
            relations: Loader::new(&caches.relations, backing, |database, keys| async move {
                Ok(only(database.reads.related(&keys).await?))
            }),
            communities: Loader::new(&caches.communities, backing, |database, ids| async move {
                Ok(rows(database.reads.communities(&ids).await?, ids, |community| community.id))
            })
            .with_first_step(512),
            memberships: Loader::new(&caches.memberships, backing, |database, users| async move {
                let mut all = database.reads.memberships_of(&users).await?;
                all.sort_unstable_by_key(|it| it.user);
                let each = all
                    .chunk_by(|a, b| a.user == b.user)
                    .map(|it| (it[0].user, it.iter().copied().collect()));
                Ok(only(users.into_iter().map(|user| (user, Memberships::default())).chain(each)))
            })
            .with_first_step(256),
            sources: Loader::new(&caches.sources, backing, |database, lists| async move {
                let found = database.reads.far_ends(&lists).await?;
                Ok(only(lists.into_iter().zip(found)))
            }),
            groups: Loader::new(&caches.groups, backing, |database, owners| async move {
                let groups = database.reads.groups_of(&owners).await?;
                let of = |owner| groups.iter().filter(|it| it.owner == owner).cloned().collect();
                Ok(only(owners.into_iter().map(|owner| (owner, of(owner)))))
            }),
            tokens: Loader::new(&caches.tokens, backing, |database, hashes| async move {
                Ok(keyed(database.reads.tokens(&hashes).await?, |token| token.hash))
            }),
            keys: Loader::new(&caches.keys, backing, |database, _| async move {
                Ok(only([((), database.reads.keys().await?.into())]))
            }),
            pairs: Loader::new(&caches.pairs, backing, |database, pairs| async move {
                let found = database.reads.find_edges(&pairs).await?;
                let absent = pairs.into_iter().map(|pair| (pair, None));
                Ok(only(absent.chain(found.iter().map(|edge| (edge.pair(), Some(edge.mark))))))
            }),
            comments: Loader::new(&caches.comments, backing, |database, ids| async move {
                Ok(rows(database.reads.comments(&ids).await?, ids, |comment| comment.id))
            })
            .with_first_step(256),
            // They never change, and are reached only through their lists.
            notifications: Loader::new(&caches.notifications, backing, |db, ids| async move {
                Ok(keyed(db.reads.notifications(&ids).await?, |notification| notification.id))
            }),
            markers: Loader::new(&caches.markers, backing, |database, users| async move {
                Ok(only(database.reads.markers(&users).await?))
            }),
            mutings: Loader::new(&caches.mutings, backing, |database, users| async move {
                let found = only(
                    database
                        .reads
                        .muted_words(&users)
                        .await?
                        .into_iter()
                        .map(|it| (it.0, Arc::new(it.into()))),
                );
                Ok(users.into_iter().map(|user| (user, None)).chain(found).collect())
            }),
            pictures: Loader::new(&caches.pictures, backing, |database, keys| async move {
                Ok(keyed(database.reads.exposures(&keys).await?, |picture| picture.key))
            }),
            withheld: Loader::new(&caches.withheld, backing, |database, _| async move {
                Ok(only([((), database.reads.withheld().await?)]))
            }),
            emoji: Loader::new(&caches.emoji, backing, |database, _| async move {
                Ok(only([((), database.reads.emoji().await?)]))
            }),
            identities: Loader::new(&caches.identities, backing, |database, subjects| async move {
                let found = only(database.reads.identities(&subjects).await?);
                Ok(subjects.into_iter().map(|subject| (subject, None)).chain(found).collect())
            }),
            externals: Loader::new(&caches.externals, backing, |database, keys| async move {
                Ok(only(database.reads.externals(&keys).await?))
            }),
            names: Loader::new(&caches.names, backing, |database, keys| async move {
                let users = database.reads.users_named(&keys).await?;
                Ok(only(users.into_iter().map(|(key, user)| (key, user.id))))
            }),
            titles: Loader::new(&caches.titles, backing, |database, keys| async move {
                let topics = database.reads.topics_titled(&keys).await?;
                Ok(only(topics.into_iter().map(|(key, topic)| (key, topic.id))))
            }),
        }
    }

    /// The loader for lists of this one's kind.
    pub fn windows(&self, list: ListId) -> &Loader<ListId, Window> {
        self.windows.of(list)
    }
}

/// Caches that a row is absent too, since the log says when one appears.
fn rows<K: Eq + Hash, V>(found: Vec<V>, asked: Vec<K>, id: fn(&V) -> K) -> Fetched<K, Shared<V>> {
    let absent = asked.into_iter().map(|id| (id, None));
    absent.chain(found.into_iter().map(|row| (id(&row), Some(row.into())))).collect()
}

/// Caches only what was found.
fn only<K: Eq + Hash, V>(found: impl IntoIterator<Item = (K, V)>) -> Fetched<K, V> {
    found.into_iter().map(|(key, value)| (key, Some(value))).collect()
}

/// Likewise, for rows that hold their keys.
fn keyed<K: Eq + Hash, R, V: From<R>>(found: Vec<R>, key: fn(&R) -> K) -> Fetched<K, V> {
    only(found.into_iter().map(|row| (key(&row), row.into())))
}
