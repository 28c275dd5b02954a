//! What each change does to the caches.

use foldhash::HashMap;
use strum::VariantArray;

use crate::cache::Caches;
use crate::model::{
    Change, Circle, CommentId, Edge, EdgeKind, Entry, ListId, Post, PostId, Relation, Roster,
    Shift, UserId, Withheld,
};

/// New posts, by list. A window is copied when it changes, so it takes a batch's all at once.
type Additions = HashMap<ListId, Vec<Entry>>;

pub(super) fn apply(caches: &Caches, changes: &[Change]) {
    let mut added = Additions::default();
    for change in changes {
        use Change::{PostNarrowed, PostRemoved, PostShifted};
        if matches!(change, PostRemoved { .. } | PostNarrowed { .. } | PostShifted { .. }) {
            add_posts(caches, &mut added);
        }
        apply_one(caches, change, &mut added);
    }
    add_posts(caches, &mut added);
}

fn add_posts(caches: &Caches, added: &mut Additions) {
    for (list, entries) in added.drain() {
        let size = caches.window_sizes.of(list);
        caches.windows(list).update(list, |window| Some(window.with(&entries, size)));
    }
}

fn apply_one(caches: &Caches, change: &Change, added: &mut Additions) {
    let size = |list| caches.window_sizes.of(list);
    match *change {
        Change::PostAdded { entry, ref lists } => {
            caches.posts.forget(&PostId(entry.key.id));
            lists.iter().for_each(|&list| added.entry(list).or_default().push(entry));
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
        // No entry changes, and another change says what became of the post.
        Change::PostShifted { shift: Shift::Reworded, .. } => {}
        Change::PostShifted { entry, ref lists, shift } => {
            if shift == Shift::Imported {
                caches.known_reposts.forget_all();
            }
            caches.posts.forget(&PostId(entry.key.id));
            lists.iter().for_each(|list| caches.windows(*list).forget(list));
        }
        Change::PostCounted(id, counts, ref tallies) => {
            let recount = |it: &mut Post| (it.counts, it.tallies) = (counts, tallies.clone());
            caches.posts.update(id, |post| Some(post.changed(recount)));
        }
        Change::PostEdited(id) => caches.posts.forget(&id),
        Change::CommentCounted(id, post, counts) => {
            caches.comments.update(id, |comment| Some(comment.changed(|it| it.counts = counts)));
            caches.other_lists.forget(&ListId::BestThreads(post));
        }
        Change::GroupEdited(owner, _) => caches.groups.forget(&owner),
        Change::CommunityEdited(id) => caches.communities.forget(&id),
        Change::CommunityCounted(id, counts) => {
            caches
                .communities
                .update(id, |community| Some(community.changed(|it| it.counts = counts)));
        }
        Change::Seated((user, community), _) => {
            caches.memberships.forget(&user);
            for list in Roster::VARIANTS.iter().map(|&it| community.roster(it)) {
                caches.windows(list).forget(&list);
            }
        }
        Change::Edge(edge, present) => apply_edge(caches, edge, present),
        Change::Remarked(edge) => {
            caches.pairs.update(edge.pair(), |_| Some(Some(edge.mark)));
            edge.entries().iter().for_each(|(list, _)| caches.windows(*list).forget(list));
        }
        Change::EmojiAdded => caches.emoji.forget(&()),
        Change::Backfilled(list) => caches.windows(list).forget(&list),
        Change::Mutual(a, b, present) => {
            caches.relations.update((Circle::Mutuals, a), |set| Some(set.with(b, present)));
            caches.relations.update((Circle::Mutuals, b), |set| Some(set.with(a, present)));
        }
        Change::Notified(user, entry) => {
            caches.notification_quota.add(entry.author(), user, entry.key);
            let list = ListId::Notifications(user);
            caches.windows(list).update(list, |window| Some(window.with(&[entry], size(list))));
        }
        Change::Unnotified(user, _) => {
            let list = ListId::Notifications(user);
            caches.windows(list).forget(&list);
        }
        Change::Marked(user, markers) => caches.markers.update(user, |_| Some(markers)),
        Change::Read(_, ref ids) => ids.iter().for_each(|id| caches.notifications.forget(id)),
        Change::Filtered(user) => caches.mutings.forget(&user),
        Change::UserEdited(id) => {
            caches.users.forget(&id);
            caches.last_posts.forget(id);
        }
        Change::Barred(user, is_so) => caches
            .withheld
            .update((), |it| Some(Withheld { barred: it.barred.with(user, is_so), ..it.clone() })),
        Change::Privacy(user, is_so) => caches.withheld.update((), |it| {
            Some(Withheld { private: it.private.with(user, is_so), ..it.clone() })
        }),
        Change::NameFreed(ref key) => caches.names.forget(key),
        Change::SubjectMoved(subject) => caches.identities.forget(&subject),
        Change::KeysChanged => caches.keys.forget(&()),
        Change::WordsChanged => caches.doubt_words(),
        Change::Picture(key, _) => caches.pictures.forget(&key),
        Change::TopicEdited(id) => caches.topics.forget(&id),
        Change::Timed(_) | Change::HistoryChanged | Change::WebhooksChanged | Change::Event => {}
        Change::UserCounted(id, counts) => {
            caches.users.update(id, |user| Some(user.changed(|it| it.counts = counts)));
            caches.last_posts.set(id, counts.last_posts.newest());
        }
        Change::TopicCounted(id, counts) => {
            caches.topics.update(id, |topic| Some(topic.changed(|it| it.counts = counts)));
        }
        Change::TokenRevoked(hash) => caches.tokens.forget(&hash),
        Change::Reset => caches.clear(),
    }
}

fn apply_edge(caches: &Caches, edge: Edge, present: bool) {
    let Edge { kind, id, owner, target, mark } = edge;
    if kind == EdgeKind::Tie(Relation::Block) {
        let key = (Circle::Blockers, UserId(target));
        caches.relations.update(key, |set| Some(set.with(owner, present)));
    }
    // Before the lists, so that none names a comment that is cached as absent.
    match kind {
        EdgeKind::Tie(relation) => caches
            .relations
            .update((relation.into(), owner), |set| Some(set.with(UserId(target), present))),
        EdgeKind::Comment => caches.comments.forget(&CommentId(id)),
        EdgeKind::Thread => caches.other_lists.forget(&ListId::BestThreads(PostId(target))),
        EdgeKind::Reply | EdgeKind::InThread | EdgeKind::TopicFollow | EdgeKind::Member => {}
        _ => caches.pairs.update(edge.pair(), |_| Some(present.then_some(mark))),
    }
    let size = |list| caches.window_sizes.of(list);
    for (list, entry) in edge.entries() {
        if list.names_sources() {
            caches.sources.update(list, |set| Some(set.with(entry.far_end(), present)));
        }
        caches.windows(list).update(list, |window| match present {
            true => Some(window.with_newest(entry, size(list))),
            false => window.without(entry.key, size(list)),
        });
    }
}
