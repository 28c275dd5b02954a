//! What each change does to the caches.

use std::sync::Arc;

use crate::cache::Caches;
use crate::model::{
    Change, Comment, CommentId, Edge, EdgeKind, ListId, Post, PostId, Topic, User, UserId,
};

pub(super) fn apply(caches: &Caches, change: &Change) {
    let size = |list| caches.window_sizes.of(list);
    match *change {
        Change::PostAdded { entry, ref lists } => {
            caches.posts.forget(&PostId(entry.key.id));
            for &list in lists {
                caches.windows(list).update(list, |window| Some(window.with(entry, size(list))));
            }
        }
        Change::PostRemoved { entry, ref lists } => {
            caches.posts.forget(&PostId(entry.key.id));
            for &list in lists {
                caches.windows(list).update(list, |window| window.without(entry.key, size(list)));
            }
        }
        Change::PostNarrowed { entry, ref lists, audience } => {
            caches.posts.forget(&PostId(entry.key.id));
            for &list in lists {
                caches.windows(list).update(list, |window| match list {
                    ListId::Topic(_) => window.without(entry.key, size(list)),
                    _ => Some(window.narrowed(entry.key, audience)),
                });
            }
        }
        Change::PostShifted { entry, ref lists, .. } => {
            caches.posts.forget(&PostId(entry.key.id));
            lists.iter().for_each(|list| caches.windows(*list).forget(list));
        }
        Change::PostCounted(id, counts) => {
            caches.posts.update(id, |post| Some(Arc::new(Post { counts, ..Post::clone(post) })));
        }
        Change::PostEdited(id) => caches.posts.forget(&id),
        Change::CommentCounted(id, post, counts) => {
            caches
                .comments
                .update(id, |it| Some(Arc::new(Comment { counts, ..Comment::clone(it) })));
            caches.other_lists.forget(&ListId::BestThreads(post));
        }
        Change::GroupEdited(owner, _) => caches.groups.forget(&owner),
        Change::Edge(edge, present) => apply_edge(caches, edge, present),
        Change::Mutual(a, b, present) => {
            caches.mutuals.update(a, |set| Some(set.with(b, present)));
            caches.mutuals.update(b, |set| Some(set.with(a, present)));
        }
        Change::Notified(user, entry) => {
            caches.nudges.add(entry.author, user, entry.key);
            let list = ListId::Notifications(user);
            caches.windows(list).update(list, |window| Some(window.with(entry, size(list))));
        }
        Change::Unnotified(user, _) => {
            let list = ListId::Notifications(user);
            caches.windows(list).forget(&list);
        }
        Change::Marked(user, markers) => caches.markers.update(user, |_| Some(markers)),
        Change::UserEdited(id) => {
            caches.users.forget(&id);
            caches.last_posts.forget(id);
        }
        Change::Barred(user, barred) => {
            caches.barred.update((), |set| Some(set.with(user, barred)))
        }
        Change::NameFreed(ref key) => caches.names.forget(key),
        Change::SubjectMoved(subject) => caches.identities.forget(&subject),
        Change::KeysChanged => caches.keys.forget(&()),
        Change::WordsChanged => caches.doubt_words(),
        Change::Picture(key, _) => caches.pictures.forget(&key),
        Change::TopicEdited(id) => caches.topics.forget(&id),
        Change::SuspensionTimed
        | Change::HistoryChanged
        | Change::WebhooksChanged
        | Change::Event => {}
        Change::UserCounted(id, counts) => {
            caches.users.update(id, |user| Some(Arc::new(User { counts, ..User::clone(user) })));
            caches.last_posts.set(id, counts.last_posts.newest());
        }
        Change::TopicCounted(id, counts) => {
            caches
                .topics
                .update(id, |topic| Some(Arc::new(Topic { counts, ..Topic::clone(topic) })));
        }
        Change::TokenRevoked(hash) => caches.tokens.forget(&hash),
        Change::Reset => caches.clear(),
    }
}

fn apply_edge(caches: &Caches, edge: Edge, present: bool) {
    let Edge { kind, id, owner, target } = edge;
    // Before the lists, so that none names a comment that is cached as absent.
    match kind {
        EdgeKind::Tie(relation) => caches
            .relations
            .update((relation, owner), |set| Some(set.with(UserId(target), present))),
        EdgeKind::Comment => caches.comments.forget(&CommentId(id)),
        EdgeKind::Thread => caches.other_lists.forget(&ListId::BestThreads(PostId(target))),
        EdgeKind::Reply | EdgeKind::TopicFollow | EdgeKind::Member => {}
        _ => caches.pairs.update(edge.pair(), |_| Some(present)),
    }
    let size = |list| caches.window_sizes.of(list);
    for (list, entry) in edge.entries() {
        if list.names_sources() {
            caches.sources.update(list, |set| Some(set.with(entry.author, present)));
        }
        caches.windows(list).update(list, |window| match present {
            true => Some(window.with_newest(entry, size(list))),
            false => window.without(entry.key, size(list)),
        });
    }
}
