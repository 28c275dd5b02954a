//! The one list of tables, which export, restore, erasure and `tidings check` all walk.

use entity::*;
use sea_orm::sea_query::ColumnType;
use sea_orm::{ColumnTrait, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn};

use crate::model::{EdgeKind, Relation};

/// The format of the exports that this version writes.
pub const FORMAT: u32 = 3;

/// Each table or column that format 1 lacks, and the first format to have it. From an earlier
/// export, such a table is restored empty, and such a column as null, zero or empty.
const ADDED: &[(&str, u32)] = &[
    ("bookmarks", 2),
    ("comment_likes", 2),
    ("comments.data", 3),
    ("comments.external_id", 3),
    ("comments.external_key", 3),
    ("comments.is_pruned", 3),
    ("comments.like_count", 2),
    ("comments.reply_count", 2),
    ("comments.thread_id", 3),
    ("communities", 3),
    ("emoji", 3),
    ("erasures", 3),
    ("errands", 3),
    ("events", 2),
    ("events.community_id", 3),
    ("events.external_id", 3),
    ("events.mark", 3),
    ("evidence", 2),
    ("follow_requests", 2),
    ("held_names", 3),
    ("likes.mark", 3),
    ("list_members", 2),
    ("memberships", 3),
    ("mentions.is_repost", 2),
    ("moderation_actions.comment_id", 2),
    ("moderation_actions.community_id", 3),
    ("moderation_actions.ends_at", 2),
    ("moderation_actions.evidence_id", 2),
    ("moderation_actions.key_id", 2),
    ("moderation_actions.kid", 2),
    ("moderation_actions.reason", 2),
    ("moderation_actions.submission_id", 3),
    ("moderation_actions.words", 3),
    ("muted_words", 3),
    ("notifications.action_id", 2),
    ("notifications.community_id", 3),
    ("notifications.is_read", 3),
    ("notifications.withdrawn_at", 2),
    ("picture_uses", 2),
    ("pictures", 2),
    ("pictures.duration_ms", 3),
    ("pictures.failure", 3),
    ("pictures.progress", 3),
    ("pins", 2),
    ("post_topics.is_repost", 2),
    ("posts.audience", 2),
    ("posts.comment_policy", 2),
    ("posts.community_id", 3),
    ("posts.data", 2),
    ("posts.edit_count", 2),
    ("posts.edited_at", 2),
    ("posts.external_id", 3),
    ("posts.external_key", 3),
    ("posts.facets", 2),
    ("posts.kind", 2),
    ("posts.poll", 3),
    ("posts.tallies", 3),
    ("purges", 2),
    ("removals.audience", 2),
    ("removals.kept_for", 2),
    ("removals.shift", 2),
    ("removals.facets", 2),
    ("reports.comment_id", 2),
    ("reports.community_id", 3),
    ("revisions", 2),
    ("service_keys", 2),
    ("set_aside_events", 3),
    ("submissions", 2),
    ("submissions.publish_at", 3),
    ("topic_follows", 2),
    ("topics.hidden_at", 2),
    ("touches", 3),
    ("user_lists", 2),
    ("users.approves_followers", 2),
    ("users.data", 2),
    ("users.external_id", 2),
    ("users.has_memberships", 3),
    ("users.is_private", 3),
    ("users.likeness", 2),
    ("users.notify_from", 3),
    ("users.privacy_position", 3),
    ("users.restricted_tid", 2),
    ("users.restricted_timeline", 2),
    ("users.suspended_until", 2),
    ("users.suspension_reason", 3),
    ("votes", 3),
    ("webhooks", 2),
    ("webhooks.held_since", 3),
    ("webhooks.old_secret", 3),
    ("webhooks.old_secret_until", 3),
    ("webhooks.pause", 3),
    ("words", 2),
];

/// The tables that belong to one database, or are made from the others, and so are never exported.
pub(super) const BOOKKEEPING: [&str; 6] =
    ["head", "changes", "installation", "search_eras", "search_parts", "search_changes"];

/// Everything else that is stored.
///
/// An account is erased in this order. Its communities pass to their heirs at once. Posts come
/// before follows, so that followers' streams hear of their removal.
pub fn tables() -> Vec<StoredTable> {
    use Erasure::{
        Comments, Edges, Groups, Memberships, Mentions, Notifications, Pictures, Posts, Reports,
        Rows, Stays,
    };
    let ties = |relation| Edges(EdgeKind::Tie(relation));
    let by = |name, order| OwnerIndex { name: Some(name), order };
    let by_user = |order| by("by_user", order);
    let (by_id, one_row) = (by_user(&["id"]), OwnerIndex { name: None, order: &[] });
    vec![
        personal::<membership::Entity>(
            OwnerIndex { name: None, order: &["community_id"] },
            Memberships,
        ),
        personal::<post::Entity>(by("by_author", &["state", "timeline", "tid"]), Posts),
        personal::<revision::Entity>(by_user(&["tid", "slot"]), Rows(&["uid"])),
        personal::<mention::Entity>(by_user(&["timeline", "tid"]), Mentions),
        personal::<like::Entity>(by_id, Edges(EdgeKind::Like)),
        personal::<vote::Entity>(by_id, Edges(EdgeKind::Vote)),
        personal::<bookmark::Entity>(by_id, Edges(EdgeKind::Bookmark)),
        personal::<pin::Entity>(by_id, Edges(EdgeKind::Pin)),
        personal::<comment_like::Entity>(by_id, Edges(EdgeKind::CommentLike)),
        personal::<topic_follow::Entity>(by_id, Edges(EdgeKind::TopicFollow)),
        personal::<user_list::Entity>(by_id, Groups),
        personal::<comment::Entity>(by_user(&["state", "id"]), Comments),
        personal::<notification::Entity>(by_user(&["created_at", "id"]), Notifications),
        personal::<follow::Entity>(by_user(&["follow_uid"]), ties(Relation::Follow)),
        personal::<follow_request::Entity>(by_user(&["target_uid"]), ties(Relation::Request)),
        personal::<block::Entity>(by_user(&["target_uid"]), ties(Relation::Block)),
        personal::<mute::Entity>(by_user(&["target_uid"]), ties(Relation::Mute)),
        personal::<report::Entity>(by_id, Reports),
        personal::<submission::Entity>(by_user(&["status", "id"]), Rows(&["uid"])),
        personal::<picture::Entity>(by("by_user_and_key", &["picture_key"]), Pictures),
        personal::<muted_words::Entity>(one_row, Rows(&["uid"])),
        personal::<read_marker::Entity>(one_row, Rows(&["uid"])),
        personal::<user::Entity>(one_row, Stays("emptied, so that its id is never reused")),
        // Its `uid` is the member, who must not learn of it.
        internal::<list_member::Entity>(Edges(EdgeKind::Member)),
        internal::<idempotency_key::Entity>(Rows(&["uid"])),
        internal::<touch::Entity>(Rows(&["uid"])),
        secret::<password::Entity>(Rows(&["uid"])),
        secret::<token::Entity>(Rows(&["uid"])),
        internal::<identity::Entity>(Stays("or an old JWT would start a new account")),
        internal::<entity::erasure::Entity>(Stays(
            "or a restore would bring the account back for good",
        )),
        internal::<held_name::Entity>(Stays("until they expire, and a name is only a hash")),
        internal::<topic::Entity>(Stays("a topic belongs to no one")),
        internal::<community::Entity>(Stays("an heir takes it over")),
        internal::<emoji::Entity>(Stays("an emoji belongs to no one")),
        internal::<errand::Entity>(Stays("until their posts go, and no longer")),
        internal::<post_topic::Entity>(Stays("until their posts go, and no longer")),
        internal::<picture_use::Entity>(Stays("until what holds their pictures goes")),
        internal::<purge::Entity>(Stays("until what was under their posts has gone")),
        internal::<removal::Entity>(Stays("streams resume from them, and they hold only ids")),
        internal::<moderation_action::Entity>(Stays("admins answer for what they did")),
        internal::<evidence::Entity>(Stays("or an abuser could erase the case against them")),
        internal::<word::Entity>(Stays("they are the moderators'")),
        secret::<service_key::Entity>(Stays("they are the app's, and no user's")),
        secret::<webhook::Entity>(Stays("they are the operator's")),
        secret::<set_aside_event::Entity>(Stays("they go with their webhooks")),
        internal::<event::Entity>(Stays("until they expire, and they hold only ids")),
    ]
}

/// How a deleted account's rows leave a table.
#[derive(Clone, Copy)]
pub enum Erasure {
    Posts,
    Mentions,
    Comments,
    Notifications,
    Groups,
    Memberships,
    /// The reports that the user filed. A report with evidence stays until the evidence goes.
    Reports,
    /// The user's pictures are marked for erasure, unless evidence holds them.
    Pictures,
    /// The edges from the user and to the user.
    Edges(EdgeKind),
    /// Rows with the user in any of these columns are deleted, and nothing is counted or logged.
    Rows(&'static [&'static str]),
    Stays(#[expect(dead_code, reason = "it makes each table give its reason")] &'static str),
}

pub struct StoredTable {
    pub name: &'static str,
    /// If the rows with a user's `uid` are theirs to have, the index along which they are read.
    pub(super) personal: Option<OwnerIndex>,
    /// Whether its rows open the service, or lead out of it, so that a staging copy goes without.
    pub is_secret: bool,
    /// The first format to have it.
    pub since: u32,
    pub(in crate::store) columns: Vec<StoredColumn>,
    pub(in crate::store) key: Vec<StoredColumn>,
    pub(super) erasure: Erasure,
}

impl StoredTable {
    pub fn is_personal(&self) -> bool {
        self.personal.is_some()
    }
}

/// An index that begins with `uid`.
#[derive(Clone, Copy)]
pub struct OwnerIndex {
    /// Without the table's name. None for the primary key.
    pub name: Option<&'static str>,
    /// Its columns after `uid`, as far as it takes to tell one user's rows apart.
    pub order: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct StoredColumn {
    pub name: &'static str,
    pub kind: Kind,
    pub since: u32,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Int,
    NullableInt,
    SmallInt,
    Text,
    Bytes,
}

fn personal<E: EntityTrait>(index: OwnerIndex, erasure: Erasure) -> StoredTable {
    StoredTable { personal: Some(index), ..internal::<E>(erasure) }
}

fn secret<E: EntityTrait>(erasure: Erasure) -> StoredTable {
    StoredTable { is_secret: true, ..internal::<E>(erasure) }
}

fn internal<E: EntityTrait>(erasure: Erasure) -> StoredTable {
    let table = E::default().table_name();
    let since = |name: &str| ADDED.iter().find(|added| added.0 == name).map_or(1, |added| added.1);
    let column = |column: E::Column| {
        let kind = match column.def().get_column_type() {
            ColumnType::BigInteger if column.def().is_null() => Kind::NullableInt,
            ColumnType::BigInteger => Kind::Int,
            ColumnType::SmallInteger => Kind::SmallInt,
            ColumnType::String(_) => Kind::Text,
            _ => Kind::Bytes,
        };
        let name = column.as_str();
        StoredColumn { name, kind, since: since(&format!("{table}.{name}")) }
    };
    StoredTable {
        name: table,
        personal: None,
        is_secret: false,
        since: since(table),
        columns: E::Column::iter().map(column).collect(),
        key: E::PrimaryKey::iter().map(|key| column(key.into_column())).collect(),
        erasure,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;

    use super::*;
    use crate::store::sql::edge_table::EdgeTable;

    #[test]
    fn every_entity_is_listed() {
        let mut entities = BTreeSet::new();
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/entity/src")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            let name =
                text.split_once("table_name = \"").and_then(|(_, rest)| rest.split_once('"'));
            entities.extend(name.map(|(name, _)| name.to_owned()));
        }
        let listed = tables().into_iter().map(|table| table.name).chain(BOOKKEEPING);
        assert_eq!(listed.map(str::to_owned).collect::<BTreeSet<_>>(), entities);
    }

    #[test]
    fn every_plain_kind_of_edge_is_erased_from_its_own_table() {
        let erased = tables().into_iter().filter_map(|table| match table.erasure {
            Erasure::Edges(kind) => Some((kind, table.name)),
            _ => None,
        });
        let plain = EdgeKind::PLAIN.iter().map(|&kind| (kind, EdgeTable::of(kind).name));
        assert_eq!(erased.collect::<BTreeSet<_>>(), plain.collect());
    }
}
