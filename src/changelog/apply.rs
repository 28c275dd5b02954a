//! What each change does to the caches.

use std::sync::Arc;

use crate::cache::Caches;
use crate::model::{Change, ListId, Post, PostId, SortKey, Topic, User};

pub(super) fn apply(caches: &Caches, change: &Change) {
    let size = caches.window_size;
    match *change {
        Change::PostAdded { entry, ref lists } => {
            caches.posts.forget(&PostId(entry.key.id));
            for &list in lists {
                caches.windows(list).update(list, |window| Some(window.with(entry, size)));
            }
        }
        Change::PostRemoved { entry, ref lists } => {
            caches.posts.forget(&PostId(entry.key.id));
            for &list in lists {
                caches.windows(list).update(list, |window| window.without(entry.key, size));
            }
        }
        Change::PostCounted(id, counts) => {
            caches.posts.update(id, |post| Some(Arc::new(Post { counts, ..Post::clone(post) })));
        }
        Change::PostEdited(id) => caches.posts.forget(&id),
        Change::Liked { user, post, present } => {
            caches.likes.update((user, post), |_| Some(present))
        }
        Change::CommentEdited(id) => caches.comments.forget(&id),
        Change::Notified(user, entry) => {
            let list = ListId::Notifications(user);
            caches.windows(list).update(list, |window| Some(window.with(entry, size)));
        }
        Change::Unnotified(user) => {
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
        Change::HistoryChanged => {}
        Change::UserCounted(id, counts) => {
            caches.users.update(id, |user| Some(Arc::new(User { counts, ..User::clone(user) })));
            caches.last_posts.set(id, counts.last_post.unwrap_or(SortKey::MIN));
        }
        Change::TopicCounted(id, counts) => {
            caches
                .topics
                .update(id, |topic| Some(Arc::new(Topic { counts, ..Topic::clone(topic) })));
        }
        Change::Related { relation, user, target, present } => {
            caches.relations.update((relation, user), |set| Some(set.with(target, present)));
        }
        Change::TokenRevoked(hash) => caches.tokens.forget(&hash),
        Change::Reset => caches.clear(),
    }
}
