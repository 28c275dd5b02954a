//! The one list of tables, which export, restore, erasure and `tidings check` all walk.

use entity::*;
use sea_orm::sea_query::ColumnType;
use sea_orm::{ColumnTrait, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn};

use crate::model::{EdgeKind, Relation};

/// The format of the exports that this version writes.
pub const FORMAT: u32 = 2;

/// Each table or column that format 1 lacks, and the first format to have it. From an earlier
/// export, such a table is restored empty, and such a column as null, zero or empty.
const ADDED: &[(&str, u32)] = &[
    ("bookmarks", 2),
    ("comment_likes", 2),
    ("comments.like_count", 2),
    ("comments.reply_count", 2),
    ("events", 2),
    ("evidence", 2),
    ("follow_requests", 2),
    ("list_members", 2),
    ("mentions.is_repost", 2),
    ("moderation_actions.comment_id", 2),
    ("moderation_actions.ends_at", 2),
    ("moderation_actions.evidence_id", 2),
    ("moderation_actions.key_id", 2),
    ("moderation_actions.kid", 2),
    ("moderation_actions.reason", 2),
    ("notifications.action_id", 2),
    ("notifications.withdrawn_at", 2),
    ("picture_uses", 2),
    ("pictures", 2),
    ("pins", 2),
    ("post_topics.is_repost", 2),
    ("posts.audience", 2),
    ("posts.comment_policy", 2),
    ("posts.data", 2),
    ("posts.edit_count", 2),
    ("posts.edited_at", 2),
    ("posts.facets", 2),
    ("posts.kind", 2),
    ("purges", 2),
    ("removals.audience", 2),
    ("removals.kept_for", 2),
    ("removals.shift", 2),
    ("removals.facets", 2),
    ("reports.comment_id", 2),
    ("revisions", 2),
    ("service_keys", 2),
    ("submissions", 2),
    ("topic_follows", 2),
    ("topics.hidden_at", 2),
    ("user_lists", 2),
    ("users.approves_followers", 2),
    ("users.data", 2),
    ("users.external_id", 2),
    ("users.likeness", 2),
    ("users.restricted_tid", 2),
    ("users.restricted_timeline", 2),
    ("users.suspended_until", 2),
    ("webhooks", 2),
    ("words", 2),
];

/// Everything stored, but for the head, the log, and the search index that is made from these.
///
/// An account is erased in this order. Posts come first, so that followers' streams hear of
/// their removal.
pub fn tables() -> Vec<StoredTable> {
    use Erasure::{
        Comments, Edges, Groups, Mentions, Notifications, Pictures, Posts, Reports, Rows, Stays,
    };
    let ties = |relation| Edges(EdgeKind::Tie(relation));
    vec![
        personal::<post::Entity>(Posts),
        personal::<revision::Entity>(Rows(&["uid"])),
        personal::<mention::Entity>(Mentions),
        personal::<like::Entity>(Edges(EdgeKind::Like)),
        personal::<bookmark::Entity>(Edges(EdgeKind::Bookmark)),
        personal::<pin::Entity>(Edges(EdgeKind::Pin)),
        personal::<comment_like::Entity>(Edges(EdgeKind::CommentLike)),
        personal::<topic_follow::Entity>(Edges(EdgeKind::TopicFollow)),
        personal::<user_list::Entity>(Groups),
        personal::<comment::Entity>(Comments),
        personal::<notification::Entity>(Notifications),
        personal::<follow::Entity>(ties(Relation::Follow)),
        personal::<follow_request::Entity>(ties(Relation::Request)),
        personal::<block::Entity>(ties(Relation::Block)),
        personal::<mute::Entity>(ties(Relation::Mute)),
        personal::<report::Entity>(Reports),
        personal::<submission::Entity>(Rows(&["uid"])),
        personal::<picture::Entity>(Pictures),
        personal::<read_marker::Entity>(Rows(&["uid"])),
        personal::<user::Entity>(Stays("emptied, so that its id is never reused")),
        // Its `uid` is the member, who must not learn of it.
        internal::<list_member::Entity>(Edges(EdgeKind::Member)),
        internal::<idempotency_key::Entity>(Rows(&["uid"])),
        internal::<password::Entity>(Rows(&["uid"])),
        internal::<token::Entity>(Rows(&["uid"])),
        internal::<identity::Entity>(Stays("or an old JWT would start a new account")),
        internal::<topic::Entity>(Stays("a topic belongs to no one")),
        internal::<post_topic::Entity>(Stays("until their posts go, and no longer")),
        internal::<picture_use::Entity>(Stays("until what holds their pictures goes")),
        internal::<purge::Entity>(Stays("until what was under their posts has gone")),
        internal::<removal::Entity>(Stays("streams resume from them, and they hold only ids")),
        internal::<moderation_action::Entity>(Stays("admins answer for what they did")),
        internal::<evidence::Entity>(Stays("or an abuser could erase the case against them")),
        internal::<word::Entity>(Stays("they are the moderators'")),
        internal::<service_key::Entity>(Stays("they are the app's, and no user's")),
        internal::<webhook::Entity>(Stays("they are the operator's")),
        internal::<event::Entity>(Stays("until they expire, and they hold only ids")),
    ]
}

/// How a deleted account's rows leave a table.
#[derive(Clone, Copy)]
pub(super) enum Erasure {
    Posts,
    Mentions,
    Comments,
    Notifications,
    Groups,
    /// Those that the user filed, but for any that has evidence, which goes when that does.
    Reports,
    /// They are marked for erasure, but for those that evidence holds.
    Pictures,
    /// Those from the user, and those to the user.
    Edges(EdgeKind),
    /// Those with the user in any of these columns are deleted, and nothing is counted or logged.
    Rows(&'static [&'static str]),
    Stays(#[expect(dead_code, reason = "it makes each table give its reason")] &'static str),
}

pub struct StoredTable {
    pub name: &'static str,
    /// Whether the rows with a user's `uid` are theirs to have.
    pub is_personal: bool,
    /// The first format to have it.
    pub since: u32,
    pub(super) columns: Vec<StoredColumn>,
    pub(super) key: Vec<StoredColumn>,
    pub(super) erasure: Erasure,
}

#[derive(Clone, Copy)]
pub(super) struct StoredColumn {
    pub name: &'static str,
    pub kind: Kind,
    pub since: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Int,
    NullableInt,
    SmallInt,
    Text,
    Bytes,
}

fn personal<E: EntityTrait>(erasure: Erasure) -> StoredTable {
    StoredTable { is_personal: true, ..internal::<E>(erasure) }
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
        is_personal: false,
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
    use crate::store::edge_table::EdgeTable;

    #[test]
    fn every_entity_is_listed() {
        let mut entities = BTreeSet::new();
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/entity/src")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            let name =
                text.split_once("table_name = \"").and_then(|(_, rest)| rest.split_once('"'));
            entities.extend(name.map(|(name, _)| name.to_owned()));
        }
        let listed =
            tables().into_iter().map(|table| table.name).chain(["head", "changes", "search_eras"]);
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
