//! Who may run each mutation and read each restricted field.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{
    Actor, Community, Response, TestApp, TestDatabase, eventually, global_id, second,
};

/// The table's columns. The owner has blocked `blocked`, and only the owner has a password.
const ROLES: [&str; 6] = ["anonymous", "owner", "stranger", "blocked", "suspended", "admin"];
const PASSWORD: &str = TestApp::PASSWORD;

/// An outcome for each of `ROLES`.
type Outcomes = [&'static str; 6];

const OK: &str = "ok";
const NO_TOKEN: &str = "error UNAUTHENTICATED";
const FORBIDDEN: &str = "error FORBIDDEN";
const REFUSED: &str = "userError NOT_ALLOWED";
const UNKNOWN: &str = "userError NOT_FOUND";
const WRONG: &str = "userError WRONG_CREDENTIALS";

/// Signing in ignores the token that it is sent with, even a suspended user's.
const ANYONE: Outcomes = [OK; 6];
const USERS: Outcomes = [NO_TOKEN, OK, OK, OK, FORBIDDEN, OK];
const UNBLOCKED: Outcomes = [NO_TOKEN, OK, OK, UNKNOWN, FORBIDDEN, OK];
/// Across a block there is no such post.
const AUTHOR: Outcomes = [NO_TOKEN, OK, REFUSED, UNKNOWN, FORBIDDEN, REFUSED];
const OTHERS: Outcomes = [NO_TOKEN, REFUSED, OK, OK, FORBIDDEN, OK];
const ADMINS: Outcomes = [NO_TOKEN, FORBIDDEN, FORBIDDEN, FORBIDDEN, FORBIDDEN, OK];
const OWNER_AND_ADMINS: Outcomes = [NO_TOKEN, OK, FORBIDDEN, FORBIDDEN, FORBIDDEN, OK];
const KEYS: Outcomes = [NO_TOKEN, FORBIDDEN, FORBIDDEN, FORBIDDEN, FORBIDDEN, FORBIDDEN];

const fn owner_or(refusal: &'static str) -> Outcomes {
    [NO_TOKEN, OK, refusal, refusal, FORBIDDEN, refusal]
}

/// The further columns: a key with each scope alone, and a key with all but that one.
const SCOPES: [&str; 4] = ["users", "act", "events", "moderate"];

/// What a key without `Tidings-User` may do, and the scope that it takes. All else is forbidden.
/// With `Tidings-User`, a key with `act` is that user, and any other is refused.
fn scope_for(name: &str, outcomes: Outcomes) -> Option<&'static str> {
    match name {
        "upsertUser" | "issueToken" | "eraseUser" => Some("users"),
        "upsertCommunity" | "updateCommunity" | "deleteCommunity" | "setMember"
        | "removeMember" | "unbanMember" => Some("users"),
        "Community.reports" => Some("moderate"),
        _ if name.starts_with("Community.") => Some("users"),
        "upsertPost" => Some("act"),
        "Query.events" | "Query.event" => Some("events"),
        _ => (outcomes == ADMINS).then_some("moderate"),
    }
}

/// A mutation and its input, or `Type.field` and a query for it.
///
/// Each role has a server of its own and runs the rows in order, so destructive rows come last.
/// User 1, posts 1 to 3, `$COMMENT` and `$TOKEN` are the owner's; `$REPORT` is about the owner.
#[rustfmt::skip]
const TABLE: &[(&str, &str, Outcomes)] = &[
    ("User.blockedUsers", r#"user(id: "1") { blockedUsers { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.mutedUsers", r#"user(id: "1") { mutedUsers { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.followRequests", r#"user(id: "1") { followRequests { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.followRequestCount", r#"user(id: "1") { followRequestCount }"#, owner_or(FORBIDDEN)),
    ("User.tokens", r#"user(id: "1") { tokens { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.notifications", r#"user(id: "1") { notifications { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.unread", r#"user(id: "1") { unread { home { count } } }"#, owner_or(FORBIDDEN)),
    ("User.notificationGroups", r#"user(id: "1") { notificationGroups { nodes { count } } }"#, owner_or(FORBIDDEN)),
    ("User.mutedWords", r#"user(id: "1") { mutedWords { text } }"#, owner_or(FORBIDDEN)),
    ("User.notificationPreferences", r#"user(id: "1") { notificationPreferences { from } }"#, owner_or(FORBIDDEN)),
    ("User.forYou", r#"user(id: "1") { forYou { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.bookmarks", r#"user(id: "1") { bookmarks { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.lists", r#"user(id: "1") { lists { name } }"#, owner_or(FORBIDDEN)),
    ("User.communityInvitations", r#"user(id: "1") { communityInvitations { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("Community.joinRequests", "community(id: $CLUB) { joinRequests { nodes { id } } }", owner_or(FORBIDDEN)),
    ("Community.invitedUsers", "community(id: $CLUB) { invitedUsers { nodes { id } } }", owner_or(FORBIDDEN)),
    ("Community.bannedUsers", "community(id: $CLUB) { bannedUsers { nodes { id } } }", owner_or(FORBIDDEN)),
    ("Community.moderationLog", "community(id: $CLUB) { moderationLog { nodes { kind } } }", owner_or(FORBIDDEN)),
    ("Community.reports", "community(id: $CLUB) { reports { nodes { id } } }", OWNER_AND_ADMINS),
    ("Query.reports", "reports { nodes { id } }", ADMINS),
    ("Query.moderationLog", "moderationLog { nodes { kind } }", ADMINS),
    ("User.submissions", r#"user(id: "1") { submissions { nodes { id } } }"#, owner_or(FORBIDDEN)),
    ("User.suspendedUntil", r#"user(id: "4") { suspendedUntil }"#, ADMINS),
    ("User.evidence", r#"user(id: "4") { evidence { content } }"#, ADMINS),
    ("User.hiddenPosts", r#"user(id: "4") { hiddenPosts { nodes { id } } }"#, ADMINS),
    ("Post.evidence", r#"post(id: "4") { evidence { content } }"#, ADMINS),
    ("Query.submissions", "submissions { nodes { id } }", ADMINS),
    ("Query.submission", "submission(id: $HELD) { id }", ADMINS),
    ("Query.words", "words { nodes { text } }", ADMINS),
    ("Query.suspendedUsers", "suspendedUsers { nodes { id } }", ADMINS),
    ("Query.hiddenTopics", "hiddenTopics { nodes { id } }", ADMINS),
    ("Query.events", "events { nodes { id } }", KEYS),
    ("Query.event", "event(id: $EVENT) { id }", KEYS),

    ("register", r#"name: "newcomer", password: $PASSWORD"#, ANYONE),
    ("login", r#"name: "owner", password: $PASSWORD"#, ANYONE),
    ("updateProfile", r#"bio: "hello""#, USERS),
    ("upsertUser", r#"externalId: "new""#, KEYS),
    ("upsertPost", r#"externalId: "object""#, KEYS),
    ("issueToken", r#"userId: "1""#, KEYS),
    ("createPost", r#"content: "hello""#, USERS),
    ("cancelSend", r#"idempotencyKey: "unsent""#, USERS),
    ("repost", r#"postId: "1""#, UNBLOCKED),
    ("likePost", r#"postId: "1""#, UNBLOCKED),
    ("unlikePost", r#"postId: "1""#, USERS),
    ("vote", "postId: $POLL, optionIds: $OPTIONS", UNBLOCKED),
    ("withdrawSubmission", "submissionId: $SCHEDULED", owner_or(UNKNOWN)),
    ("createComment", r#"postId: "1", content: "hello""#, UNBLOCKED),
    ("bookmarkPost", r#"postId: "1""#, UNBLOCKED),
    ("unbookmarkPost", r#"postId: "1""#, USERS),
    ("pinPost", r#"postId: "1""#, AUTHOR),
    ("unpinPost", r#"postId: "1""#, USERS),
    ("likeComment", "commentId: $COMMENT", UNBLOCKED),
    ("unlikeComment", "commentId: $COMMENT", USERS),
    ("followTopic", r#"topicId: "1""#, USERS),
    ("unfollowTopic", r#"topicId: "1""#, USERS),
    ("createUserList", r#"name: "another""#, USERS),
    ("updateUserList", r#"listId: $LIST, add: "2""#, owner_or(UNKNOWN)),
    ("deleteUserList", "listId: $LIST", owner_or(UNKNOWN)),
    ("createCommunity", r#"name: "another""#, USERS),
    ("upsertCommunity", r#"externalId: "class", name: "Class""#, KEYS),
    ("updateCommunity", r#"communityId: $CLUB, description: "ours""#, owner_or(FORBIDDEN)),
    ("joinCommunity", "communityId: $CLUB", USERS),
    ("setCommunityInHome", "communityId: $CLUB, isInHome: false", USERS),
    ("pinInCommunity", "postId: $POSTED", owner_or(FORBIDDEN)),
    ("unpinInCommunity", "postId: $POSTED", owner_or(FORBIDDEN)),
    ("setMember", r#"communityId: $CLUB, userId: "2", role: MEMBER"#, owner_or(FORBIDDEN)),
    ("removeMember", r#"communityId: $CLUB, userId: "2", ban: true"#, owner_or(FORBIDDEN)),
    ("unbanMember", r#"communityId: $CLUB, userId: "2""#, owner_or(FORBIDDEN)),
    ("deleteCommunity", "communityId: $DOOMED", OWNER_AND_ADMINS),
    ("leaveCommunity", "communityId: $CLUB", USERS),
    ("markRead", "list: HOME", USERS),
    ("markGroupRead", r#"groupId: "Tm90aWZpY2F0aW9uOjE""#, USERS),
    ("muteWord", r#"text: "spoiler""#, USERS),
    ("unmuteWord", r#"text: "spoiler""#, USERS),
    ("setNotificationPreference", "kind: LIKE, from: NOBODY", USERS),
    ("followUser", r#"userId: "1""#, [NO_TOKEN, REFUSED, OK, REFUSED, FORBIDDEN, OK]),
    ("unfollowUser", r#"userId: "1""#, USERS),
    ("acceptFollowRequest", r#"userId: "1""#, [NO_TOKEN, UNKNOWN, UNKNOWN, UNKNOWN, FORBIDDEN, UNKNOWN]),
    ("removeFollower", r#"userId: "1""#, USERS),
    ("blockUser", r#"userId: "1""#, OTHERS),
    ("unblockUser", r#"userId: "1""#, USERS),
    ("muteUser", r#"userId: "1""#, OTHERS),
    ("unmuteUser", r#"userId: "1""#, USERS),
    ("reportPost", r#"postId: "1", reason: "spam""#, OTHERS),
    ("reportUser", r#"userId: "1", reason: "spam""#, OTHERS),
    ("reportComment", r#"commentId: $COMMENT, reason: "spam""#, OTHERS),
    ("editPost", r#"postId: "1", content: "edited""#, AUTHOR),
    ("deleteRevision", r#"postId: "1", number: 0"#, AUTHOR),
    ("deleteUpload", r#"url: "http://localhost/media/00000000000000000000000000000000_full.png""#, USERS),
    ("setCommentPolicy", r#"postId: "1", commentPolicy: NOBODY"#, AUTHOR),
    ("addWords", r#"words: "spam", action: HOLD"#, ADMINS),
    ("removeWords", r#"words: "spam""#, ADMINS),
    ("approveSubmission", "submissionId: $HELD", ADMINS),
    ("rejectSubmission", "submissionId: $UNWANTED", ADMINS),
    ("hideTopic", r#"topicId: "1""#, ADMINS),
    ("restoreTopic", r#"topicId: "1""#, ADMINS),

    ("deleteComment", "commentId: $COMMENT", [NO_TOKEN, OK, REFUSED, OK, FORBIDDEN, REFUSED]),
    ("removeComment", "commentId: $COMMENT", ADMINS),
    ("restrictPost", r#"postId: "2", audience: ONLY_ME"#, AUTHOR),
    ("deletePost", r#"postId: "2""#, AUTHOR),
    ("resolveReport", "reportId: $REPORT", ADMINS),
    ("removePost", r#"postId: "3""#, ADMINS),
    ("suspendUser", r#"userId: "1""#, ADMINS),
    ("removeUserContent", r#"userId: "1""#, ADMINS),
    ("restoreUser", r#"userId: "1""#, ADMINS),
    ("eraseUser", r#"userId: "4""#, ADMINS),
    ("revokeToken", "tokenId: $TOKEN", owner_or(UNKNOWN)),
    ("changePassword", "currentPassword: $PASSWORD, newPassword: $PASSWORD", owner_or(WRONG)),
    ("logout", "", USERS),
    ("deleteAccount", "password: $PASSWORD", USERS),
];

#[tokio::test]
async fn every_role_gets_the_outcome_in_the_table() {
    let columns = (0..ROLES.len())
        .map(|at| try_column(Who::Role(ROLES[at]), move |_, outcomes| outcomes[at]));
    let surprises = join_all(columns).await.concat();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[tokio::test]
async fn a_key_does_just_what_its_scopes_allow() {
    let mut surprises = Vec::new();
    for scope in SCOPES {
        let others = Vec::from_iter(SCOPES.into_iter().filter(|&it| it != scope)).join(",");
        for scopes in [scope, &others] {
            let acts_as_owner = scope == "act";
            let expected = |name: &str, outcomes: Outcomes| match acts_as_owner {
                // It has no token to revoke.
                true if scopes == scope && name == "logout" => REFUSED,
                true if scopes == scope => outcomes[1],
                _ if outcomes == ANYONE => OK,
                false if name == "deleteCommunity" && scopes.contains("moderate") => OK,
                false if scope_for(name, outcomes).is_some_and(|it| scopes.contains(it)) => OK,
                _ => FORBIDDEN,
            };
            surprises.extend(try_column(Who::Key { scopes, acts_as_owner }, expected).await);
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[tokio::test]
async fn the_table_has_every_mutation_and_restricted_field() {
    let app = TestApp::empty(&[]).await;
    let query =
        "{ __schema { types { name fields(includeDeprecated: true) { name description } } } }";
    let schema = app.anonymous().query(query).await;

    let mut guarded = BTreeSet::new();
    for parent in schema["__schema"]["types"].as_array().unwrap() {
        for field in parent["fields"].as_array().into_iter().flatten() {
            let (name, description) = (text(&field["name"]), text(&field["description"]));
            if parent["name"] == "Mutation" {
                guarded.insert(name.to_owned());
            } else if ["Private:", "For admins", "For moderators", "For its", "For a key"]
                .iter()
                .any(|it| description.starts_with(it))
            {
                guarded.insert(format!("{}.{name}", text(&parent["name"])));
            }
        }
    }
    let listed: BTreeSet<_> = TABLE.iter().map(|row| row.0.to_owned()).collect();
    let odd: Vec<_> = guarded.symmetric_difference(&listed).collect();
    assert!(odd.is_empty(), "in only one of the schema and the table: {odd:?}");
}

#[derive(Clone, Copy, Debug)]
enum Who<'a> {
    Role(&'a str),
    Key { scopes: &'a str, acts_as_owner: bool },
}

/// Returns a line for each outcome that differs from the table's.
async fn try_column(
    who: Who<'_>,
    expected: impl Fn(&str, Outcomes) -> &'static str,
) -> Vec<String> {
    let (app, placeholders) = scene().await;
    let mut actor = sign_in(&app, who).await;
    let mut surprises = Vec::new();
    for &(name, body, outcomes) in TABLE {
        let mut operation = match body {
            _ if name.contains('.') => format!("{{ {body} }}"),
            "" => format!("mutation {{ {name} {{ userErrors {{ code }} }} }}"),
            _ => format!("mutation {{ {name}(input: {{ {body} }}) {{ userErrors {{ code }} }} }}"),
        };
        for (placeholder, value) in &placeholders {
            operation = operation.replace(placeholder, &value.to_string());
        }
        let expected = expected(name, outcomes);
        let before = if expected == OK { None } else { Some(app.db.dump().await) };
        let response = actor.send(&operation).await;
        if outcome(name, &response) != expected {
            surprises.push(format!("{name} as {who:?}: expected {expected}, got {}", response.0));
        }
        if let Some(before) = before
            && app.db.dump().await != before
        {
            surprises.push(format!("{name} as {who:?} changed the database"));
        }
        if name == "logout" && matches!(who, Who::Role(_)) {
            actor = sign_in(&app, who).await;
        }
        eventually("an edit's reposters are told", async || {
            app.db.count("errands WHERE kind = 1").await == 0
        })
        .await;
        eventually("nothing is being erased", async || {
            app.db.count("users WHERE status = 2").await
                + app.db.count("communities WHERE state = 1").await
                == 0
        })
        .await;
    }
    surprises
}

async fn scene() -> (TestApp, Vec<(&'static str, Value)>) {
    let mut community = Community::of(&ROLES[1..]);
    for n in 1..=3 {
        community.post(1, "#the owner's#", second(n));
    }
    community.post(2, "one that everyone sees", second(4));
    let db = TestDatabase::with(&community).await;
    db.run(&["admin", "grant", "admin"]).await.succeeds();
    db.set_password("owner", PASSWORD).await.succeeds();
    let app = TestApp::on(db, &[]).await;

    let [owner, blocked, suspended, admin] =
        app.actors(["owner", "blocked", "suspended", "admin"]).await;
    owner.on_user("blockUser", blocked.uid()).await;
    admin
        .mutate(
            "suspendUser",
            json!({ "userId": suspended.uid(), "until": "2999-01-01T00:00:00Z" }),
            "",
        )
        .await
        .accepted();
    admin.try_report("Post", 4, "rude").await.accepted();
    admin.add_words("HOLD", &["held"]).await;
    let held = async || owner.submit("createPost", json!({ "content": "held" })).await;
    admin.mutate("reportUser", json!({ "userId": "1", "reason": "rude" }), "").await.accepted();
    let reports = admin.query("{ reports { nodes { id } } }").await;
    let tokens = owner.fetch("user", 1, "tokens { nodes { id } }").await;
    let comment = owner.comment(1, None, "the owner's").await;
    let key = app.key(TestApp::ALL_SCOPES).await;
    key.mutate("upsertUser", json!({ "externalId": "owner", "userId": "1" }), "").await.accepted();
    let events = key.query("{ events { nodes { id } } }").await;
    let club = async || owner.community(json!({ "name": "Club" })).await;
    let (club, doomed) = (club().await, club().await);
    let poll = owner.ask(1, json!({})).await;
    let placeholders = vec![
        ("$POLL", json!(poll)),
        ("$OPTIONS", owner.options(poll, &[0]).await),
        ("$SCHEDULED", owner.schedule(json!({ "content": "later" })).await),
        ("$POSTED", json!(owner.post_in(club, "in the club").await)),
        ("$CLUB", json!(global_id("Community", club))),
        ("$DOOMED", json!(global_id("Community", doomed))),
        ("$LIST", json!(owner.group("friends", &[]).await)),
        ("$HELD", held().await),
        ("$UNWANTED", held().await),
        ("$EVENT", events["events"]["nodes"][0]["id"].clone()),
        ("$COMMENT", json!(comment)),
        ("$PASSWORD", json!(PASSWORD)),
        ("$REPORT", reports["reports"]["nodes"][0]["id"].clone()),
        ("$TOKEN", tokens["tokens"]["nodes"][0]["id"].clone()),
    ];
    (app, placeholders)
}

async fn sign_in(app: &TestApp, who: Who<'_>) -> Actor {
    match who {
        Who::Role("anonymous") => app.anonymous(),
        Who::Role(role) => app.crowd(&[role]).await.remove(0),
        Who::Key { scopes, acts_as_owner: true } => app.key(scopes).await.acting("owner"),
        Who::Key { scopes, .. } => app.key(scopes).await,
    }
}

fn outcome(name: &str, Response(body): &Response) -> String {
    let field = name.rsplit('.').next().unwrap();
    let value = find(&body["data"], field).unwrap_or(&Value::Null);
    match (
        body["errors"][0]["extensions"]["code"].as_str(),
        value["userErrors"][0]["code"].as_str(),
    ) {
        (Some(code), _) if value.is_null() => format!("error {code}"),
        (Some(_), _) => "an error beside a value".into(),
        (None, Some(code)) => format!("userError {code}"),
        (None, None) if value.is_null() => "null".into(),
        (None, None) => OK.into(),
    }
}

/// The value of the first field with this name, at any depth.
fn find<'a>(data: &'a Value, field: &str) -> Option<&'a Value> {
    match data {
        Value::Object(fields) => {
            fields.get(field).or_else(|| fields.values().find_map(|inner| find(inner, field)))
        }
        Value::Array(items) => items.iter().find_map(|item| find(item, field)),
        _ => None,
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
