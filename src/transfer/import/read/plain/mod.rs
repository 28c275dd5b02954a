//! The plain layout: a table for each kind of row, told apart by their headers and their files' names.

mod cells;
mod communities;
mod responses;

use super::id;
use super::row::{Row, Trouble};
use super::table::Layout;
use crate::model::{
    Audience, CommentPolicy, EdgeKind, Pair, PostId, PostState, Relation, Timestamp, UserId,
};
use crate::text;
use crate::transfer::import::external::is_stand_in;
use crate::transfer::import::record::{CommentBody, CommentRecord, Suspension, Tie};
use crate::transfer::import::report::Fault;
use crate::transfer::import::{Fidelity, Naming, PostBody, PostRecord, Stage, UserRecord};

const USER: [&str; 2] = ["uid", "external_id"];
const POST: [&str; 2] = ["tid", "post_external_id"];
const COMMENT: [&str; 2] = ["comment_id", "comment_external_id"];
const AUDIENCES: [(&str, Audience); 5] = [
    ("PUBLIC", Audience::Public),
    ("FOLLOWERS", Audience::Followers),
    ("MUTUALS", Audience::Mutuals),
    ("ONLY_ME", Audience::OnlyMe),
    ("MEMBERS", Audience::Members),
];
const POLICIES: [(&str, CommentPolicy); 3] = [
    ("EVERYONE", CommentPolicy::Everyone),
    ("FOLLOWED", CommentPolicy::Followed),
    ("NOBODY", CommentPolicy::Nobody),
];

macro_rules! layout {
    ($name:literal, $sign:literal, $required:expr, $optional:expr, $stage:expr) => {
        Layout { optional: Some(&$optional), ..Layout::new($name, $sign, &$required, $stage) }
    };
}

const USERS: Layout = layout!(
    "users",
    "uid|external_id",
    ["uid|external_id", "name|display_name"],
    [
        "bio",
        "avatar_url",
        "data",
        "is_private",
        "approves_followers",
        "is_suspended",
        "suspended_until",
        "suspension_reason"
    ],
    user
);
const POSTS: Layout = layout!(
    "posts",
    "tid|post_external_id",
    ["tid|post_external_id", "uid|external_id", "content", "timeline|created_at"],
    [
        "src_tid",
        "src_post_external_id",
        "community_id",
        "community_external_id",
        "audience",
        "comment_policy",
        "edited_at",
        "kind",
        "data",
        "attachments",
        "is_draft",
        "is_removed",
        "is_object",
        "poll_options",
        "poll_max_choices",
        "poll_ends_at",
        "publish_at"
    ],
    post
);
const COMMENTS: Layout = layout!(
    "comments",
    "comment_id|comment_external_id|reply_to_id|reply_to_external_id",
    [
        "comment_id|comment_external_id",
        "tid|post_external_id",
        "uid|external_id",
        "content",
        "created_at|timeline"
    ],
    ["reply_to_id", "reply_to_external_id", "data", "is_removed"],
    comment
);
const COMMUNITIES: Layout = layout!(
    "communities",
    "community_id|community_external_id",
    ["community_id|community_external_id", "name", "is_private"],
    ["description", "picture_url", "join_policy"],
    communities::community
);
const MEMBERS: Layout = layout!(
    "members of communities",
    "community_id|community_external_id",
    ["community_id|community_external_id", "uid|external_id"],
    ["role", "state", "is_in_home"],
    communities::member
);
const BETWEEN_USERS: [Layout; 3] = [
    layout!(
        "follows",
        "follow_uid|follow_external_id",
        ["uid|external_id", "follow_uid|follow_external_id"],
        ["state"],
        |row, stage| follow(row, Relation::Follow, stage)
    ),
    layout!(
        "blocks",
        "block_uid|block_external_id",
        ["uid|external_id", "block_uid|block_external_id"],
        [],
        |row, stage| tie_to_user(row, Relation::Block, ["block_uid", "block_external_id"], stage)
    ),
    layout!(
        "mutes",
        "mute_uid|mute_external_id",
        ["uid|external_id", "mute_uid|mute_external_id"],
        [],
        |row, stage| tie_to_user(row, Relation::Mute, ["mute_uid", "mute_external_id"], stage)
    ),
];
const COMMENT_LIKES: Layout = layout!(
    "likes of comments",
    "comment_id|comment_external_id",
    ["uid|external_id", "comment_id|comment_external_id"],
    [],
    |row, stage| tie(
        row,
        EdgeKind::CommentLike,
        row.reference(COMMENT, &mut stage.comment_ids)?,
        stage
    )
);
const LIKES: Layout = layout!(
    "likes",
    "uid|external_id",
    ["uid|external_id", "tid|post_external_id"],
    ["emoji|reaction"],
    responses::like
);
const VOTES: Layout = layout!(
    "votes",
    "uid|external_id",
    ["uid|external_id", "tid|post_external_id", "choices"],
    [],
    responses::vote
);
const TOPIC_FOLLOWS: Layout = layout!(
    "followed topics",
    "follow_topic",
    ["uid|external_id", "follow_topic"],
    [],
    topic_follow
);

macro_rules! to_posts {
    ($name:literal, $kind:ident) => {
        layout!(
            $name,
            "uid|external_id",
            ["uid|external_id", "tid|post_external_id"],
            [],
            |row, stage| tie(
                row,
                EdgeKind::$kind,
                row.reference(POST, &mut stage.post_ids)?,
                stage
            )
        )
    };
}

/// The tables that a file of this name must be one of, if it says. Likes, bookmarks and pins have the
/// same columns, and a table of comments or of blocks can pass for one of posts or of follows.
pub(super) fn named(stem: &str) -> Option<Vec<Layout>> {
    let words = Vec::from_iter(stem.split(|c: char| !c.is_alphabetic()));
    let says =
        |names: &[&str]| words.iter().any(|word| names.contains(&word.trim_end_matches('s')));
    let is_of_likes = says(&["like", "liked", "reaction", "点赞"]);
    let is_of_comments = says(&["comment", "replie", "评论"]);
    Some(match () {
        () if says(&["member", "membership", "成员"])
            && says(&["community", "communitie", "membership", "社区"]) =>
        {
            vec![MEMBERS]
        }
        () if is_of_likes && is_of_comments => vec![COMMENT_LIKES],
        () if is_of_likes => vec![LIKES],
        () if says(&["vote", "投票"]) => vec![VOTES],
        () if says(&["bookmark", "bookmarked", "收藏"]) => {
            vec![to_posts!("bookmarks", Bookmark)]
        }
        () if says(&["pin", "pinned"]) => vec![to_posts!("pins", Pin)],
        () if is_of_comments => vec![Layout { sign: "uid|external_id|content", ..COMMENTS }],
        () if says(&["block", "blocked"]) => {
            vec![Layout { sign: "uid|external_id", ..BETWEEN_USERS[1] }]
        }
        () if says(&["mute", "muted"]) => {
            vec![Layout { sign: "uid|external_id", ..BETWEEN_USERS[2] }]
        }
        () if says(&["request", "pending"]) => {
            let stage = |row: &Row, stage: &mut Stage| follow(row, Relation::Request, stage);
            vec![Layout { stage, ..BETWEEN_USERS[0] }]
        }
        () => return None,
    })
}

/// For any other file. Where two fit as well, the first is taken.
pub(super) fn layouts() -> Vec<Layout> {
    [&[COMMENTS, POSTS][..], &BETWEEN_USERS, &[TOPIC_FOLLOWS, COMMUNITIES, MEMBERS, USERS]].concat()
}

fn user(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let id: UserId = row.reference(USER, &mut stage.user_ids)?;
    // Someone with a number may be called NULL; for others, a display name will do.
    let name = match row.free_text("name")? {
        Some(name) if is_stand_in(id) || !name.is_empty() => name,
        _ => row.text("name")?,
    };
    let (display_name, deleted_at) = (row.free_text("display_name")?, row.moment("deleted_at")?);
    // Or a line of totals would pass for a user.
    if is_stand_in(id)
        && deleted_at.is_none()
        && name.trim().is_empty()
        && display_name.as_deref().is_none_or(text::is_blank)
    {
        return Err(Fault::new("name", "the name and the display name are both blank").into());
    }
    let avatar = row.optional_text("avatar_url")?;
    let avatar_file = avatar
        .as_deref()
        .filter(|it| !cells::is_address(it))
        .and_then(|it| row.picture_file(it).ok());
    let user = UserRecord {
        naming: if is_stand_in(id) { Naming::Wished } else { Naming::Given },
        external_id: row.optional("external_id", id::external)?,
        display_name,
        bio: row.free_text("bio")?,
        avatar_url: (row.has("avatar_url") && avatar_file.is_none())
            .then(|| avatar.unwrap_or_default()),
        avatar_file,
        data: row.json("data")?,
        is_private: row.flag("is_private")?,
        approves_followers: row.flag("approves_followers")?,
        suspension: suspension(row)?,
        created_at: row.optional_time("created_at")?,
        updated_at: row.optional_time("updated_at")?,
        deleted_at,
        ..UserRecord::new(id, name)
    };
    stage.add_user(row.place, user);
    Ok(())
}

fn suspension(row: &Row) -> Result<Option<Option<Suspension>>, Fault> {
    let (is_suspended, until) = (row.flag("is_suspended")?, row.deadline("suspended_until")?);
    let holds =
        is_suspended.unwrap_or(until.is_some()) && until.is_none_or(|it| it > Timestamp::now());
    let reason = text::strip_controls(&row.free_text("suspension_reason")?.unwrap_or_default()).0;
    Ok((is_suspended.is_some() || row.has("suspended_until"))
        .then(|| holds.then_some(Suspension { until, reason })))
}

fn written_at(row: &Row) -> Result<Timestamp, Fault> {
    row.get(if row.has("timeline") { "timeline" } else { "created_at" }, |text| {
        row.time(text, None)
    })
}

fn state(row: &Row) -> Result<PostState, Fault> {
    Ok(match (row.moment("is_removed")?, row.moment("deleted_at")?) {
        (Some(_), _) => PostState::Removed,
        (None, Some(_)) => PostState::Deleted,
        (None, None) => PostState::Live,
    })
}

fn post(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let (publish_at, is_object) =
        (row.deadline("publish_at")?, row.flag("is_object")? == Some(true));
    let scheduled_for = responses::time_to_come(row, publish_at)?;
    let id =
        if scheduled_for.is_some() { PostId(0) } else { row.reference(POST, &mut stage.post_ids)? };
    let author = if is_object { UserId::NOBODY } else { row.reference(USER, &mut stage.user_ids)? };
    let parent =
        row.optional_reference(["src_tid", "src_post_external_id"], &mut stage.post_ids)?;
    let kind = row.free_text("kind")?;
    if kind.as_deref().is_some_and(|it| it.chars().count() > 64 || it.contains(char::is_control)) {
        return Err(Fault::new("kind", "a kind is one line of at most 64 characters").into());
    }
    let state = state(row)?;
    let body = PostBody {
        content: row.free_text("content")?.unwrap_or_default(),
        external_id: row.optional("post_external_id", id::external)?,
        community: row.optional_reference(communities::COMMUNITY, &mut stage.community_ids)?,
        attachments: if state == PostState::Live { row.attachments("attachments")? } else { None },
        audience: match row.flag("is_draft")? {
            Some(true) => Some(Audience::OnlyMe),
            is_draft => row.choice("audience", &AUDIENCES)?.or(is_draft.map(|_| Audience::Public)),
        },
        comment_policy: row.choice("comment_policy", &POLICIES)?,
        kind,
        data: row.json("data")?,
        edited_at: row.optional_time("edited_at")?,
        poll: responses::poll(row)?.filter(|_| state == PostState::Live),
        updated_at: row.optional_time("updated_at")?,
    };
    if body.community.is_some() && (is_object || parent.is_some()) {
        return Err(Fault::new(
            "community_id",
            "neither a repost nor an object can be in a community",
        )
        .into());
    }
    if body.community.is_none() && body.audience == Some(Audience::Members) {
        return Err(
            Fault::new("audience", "only a post in a community can be for its MEMBERS").into()
        );
    }
    let has_files = body.attachments.iter().flatten().any(|it| !cells::is_address(&it.url));
    if is_object
        && (parent.is_some() || has_files || body.audience.is_some_and(|it| !it.is_public()))
    {
        return Err(
            Fault::new("is_object", "an object is public, is no repost, and has no files").into()
        );
    }
    if (is_object || parent.is_some()) && (body.poll.is_some() || scheduled_for.is_some()) {
        let column = if body.poll.is_some() { "poll_options" } else { "publish_at" };
        return Err(Fault::new(
            column,
            "neither a repost nor an object can have a poll, or be scheduled",
        )
        .into());
    }
    let at = scheduled_for
        .map_or_else(|| written_at(row), Ok)?
        .max(publish_at.unwrap_or(Timestamp(i64::MIN)));
    if body.poll.as_ref().is_some_and(|it| it.ends_at < at) {
        return Err(
            Fault::new("poll_ends_at", "the poll would end before its post is published").into()
        );
    }
    let post = PostRecord { state, ..PostRecord::new(id, author, parent, at, body) };
    if scheduled_for.is_some() {
        stage.add_scheduled(row.place, post);
        return Ok(());
    }
    Ok(stage.add_post(row.place, post, Fidelity::Exact)?)
}

fn comment(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let comment = CommentRecord {
        id: row.reference(COMMENT, &mut stage.comment_ids)?,
        post: row.reference(POST, &mut stage.post_ids)?,
        author: row.reference(USER, &mut stage.user_ids)?,
        parent: row
            .optional_reference(["reply_to_id", "reply_to_external_id"], &mut stage.comment_ids)?,
        created_at: written_at(row)?,
        state: state(row)?,
        body: CommentBody {
            content: row.free_text("content")?.unwrap_or_default(),
            external_id: row.optional("comment_external_id", id::external)?,
            data: row.json("data")?,
        },
    };
    Ok(stage.add_comment(row.place, comment)?)
}

fn follow(row: &Row, usual: Relation, stage: &mut Stage) -> Result<(), Trouble> {
    let state =
        row.choice("state", &[("accepted", Relation::Follow), ("pending", Relation::Request)])?;
    tie_to_user(row, state.unwrap_or(usual), ["follow_uid", "follow_external_id"], stage)
}

fn tie_to_user(
    row: &Row,
    relation: Relation,
    target: [&str; 2],
    stage: &mut Stage,
) -> Result<(), Trouble> {
    tie(row, EdgeKind::Tie(relation), row.reference(target, &mut stage.user_ids)?, stage)
}

fn topic_follow(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let title = row.free_text("follow_topic")?.unwrap_or_default();
    let title = text::title(title.trim());
    if text::is_blank(title) || title.chars().count() > 100 || title.contains(char::is_control) {
        return Err(Fault::new("follow_topic", "a title is one line of 1 to 100 characters").into());
    }
    tie(row, EdgeKind::TopicFollow, stage.titles.stand_in(title), stage)
}

fn tie(row: &Row, kind: EdgeKind, target: i64, stage: &mut Stage) -> Result<(), Trouble> {
    let tie = read_tie(row, kind, target, stage)?;
    stage.add_tie(row.place, tie);
    Ok(())
}

fn read_tie(row: &Row, kind: EdgeKind, target: i64, stage: &mut Stage) -> Result<Tie, Fault> {
    let pair = Pair { kind, owner: row.reference(USER, &mut stage.user_ids)?, target };
    let (ended_at, made_at) = (
        row.moment("deleted_at")?,
        row.optional_time("updated_at")?.or(row.optional_time("created_at")?),
    );
    Ok(Tie {
        at: ended_at.or(made_at).unwrap_or(Timestamp(0)),
        is_ended: ended_at.is_some(),
        ..pair.into()
    })
}
