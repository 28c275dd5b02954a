//! A batch's statements do not grow with its size, whatever it holds.

use std::collections::BTreeSet;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{
    Actor, Community, TestApp, csv_folder, eventually, from_now, global_id, second,
};

const FEW: Range<usize> = 0..4;
const MANY: Range<usize> = 4..54;
const STATEMENTS: &str = r#"tidings_write_statements_total{batch="requests"}"#;

#[derive(Clone, Copy)]
enum Who {
    Anyone,
    User,
    Partner,
    Admin,
    Key,
}
use Who::{Admin, Anyone, Key, Partner, User};

/// A placeholder for later rows, and the field of the payload that it stands for.
type Kept = (&'static str, &'static str);

/// Who runs it, the mutation, and its input.
///
/// Each user has a partner and a stranger. `$THEIRS` is the partner's repost of the stranger.
#[rustfmt::skip]
const TABLE: &[(Who, &str, &str, Option<Kept>)] = &[
    (Anyone, "register", r#"name: "user$N", password: "$PASSWORD""#, Some(("$USER", "user { uid }"))),
    (Anyone, "login", r#"name: "user$N", password: "$PASSWORD""#, Some(("$TOKEN", "token"))),
    (User, "updateProfile", r#"name: "renamed$N", displayName: "User $N", approvesFollowers: true"#, None),
    (Key, "upsertUser", r#"externalId: "new$N", displayName: "Same Name""#, Some(("$EXTERNAL", "user { uid }"))),
    (Key, "upsertUser", r#"externalId: "new$N", name: "other$N""#, None),
    (Key, "upsertUser", r#"externalId: "old$N", userId: $PARTNER"#, None),
    (Key, "upsertPost", r#"externalId: "object$N", kind: "product""#, None),
    (Key, "upsertPost", r#"externalId: "object$N", data: $N"#, None),
    (Key, "issueToken", "userId: $EXTERNAL", None),
    (Admin, "suspendUser", "userId: $EXTERNAL", None),
    (Admin, "removeUserContent", "userId: $EXTERNAL", None),
    (Key, "eraseUser", "userId: $EXTERNAL", None),
    (User, "followUser", "userId: $PARTNER", None),
    (Partner, "followUser", "userId: $USER", None),
    (User, "acceptFollowRequest", "userId: $PARTNER", None),
    (User, "createPost", r##"content: "#t$N# @partner$N", idempotencyKey: "k""##, Some(("$POST", "post { tid }"))),
    (User, "createPost", r#"content: "@partner$N", audience: MUTUALS"#, Some(("$SECRET", "post { tid }"))),
    (User, "repost", r##"postId: $THEIRS, content: "#t$N# @stranger$N""##, Some(("$REPOST", "post { tid }"))),
    (User, "cancelSend", r#"idempotencyKey: "unsent""#, None),
    (Partner, "likePost", "postId: $POST", None),
    
    (Partner, "likePost", r#"postId: $POST, emoji: "😂""#, None),
    (Partner, "likePost", "postId: $SECRET", None),
    (User, "createPost", r#"poll: { options: ["a", "b"], endsAt: "$TOMORROW" }, audience: MUTUALS"#, Some(("$POLL", "post { tid }"))),
    (Partner, "vote", r#"postId: $POLL, optionIds: "$OPTION""#, None),
    (User, "createPost", r#"attachments: { url: "$PICTURE" }, publishAt: "$TOMORROW""#, None),
    (User, "withdrawSubmission", "submissionId: $HELD", None),
    (Partner, "unlikePost", "postId: $SECRET", None),
    (Partner, "createComment", r#"postId: $SECRET, content: "@stranger$N""#, Some(("$COMMENT", "comment { id }"))),
    (User, "createComment", r#"postId: $SECRET, replyToId: "$COMMENT", content: "yes""#, Some(("$REPLY", "comment { id }"))),
    (Partner, "likeComment", r#"commentId: "$REPLY""#, None),
    (Partner, "unlikeComment", r#"commentId: "$REPLY""#, None),
    (Partner, "bookmarkPost", "postId: $SECRET", None),
    (Partner, "unbookmarkPost", "postId: $SECRET", None),
    (User, "pinPost", "postId: $POST", None),
    (User, "unpinPost", "postId: $POST", None),
    (User, "followTopic", "topicId: $TOPIC", None),
    (User, "unfollowTopic", "topicId: $TOPIC", None),
    (User, "createUserList", r#"name: "friends""#, Some(("$LIST", "list { id }"))),
    (User, "updateUserList", r#"listId: "$LIST", name: "others", add: [$PARTNER, $STRANGER]"#, None),
    (User, "updateUserList", r#"listId: "$LIST", remove: $PARTNER"#, None),
    (User, "deleteUserList", r#"listId: "$LIST""#, None),
    (User, "createCommunity", r#"name: "Club", isPrivate: true"#, Some(("$CLUB", "community { id }"))),
    (Key, "upsertCommunity", r#"externalId: "class$N", name: "Class""#, Some(("$CLASS", "community { id }"))),
    (Key, "setMember", r#"communityId: "$CLASS", userId: $PARTNER, role: MODERATOR"#, None),
    (User, "updateCommunity", r#"communityId: "$CLUB", pictureUrl: "$PICTURE""#, None),
    (Partner, "joinCommunity", r#"communityId: "$CLUB""#, None),
    (User, "setMember", r#"communityId: "$CLUB", userId: $PARTNER, role: MEMBER"#, None),
    (User, "setMember", r#"communityId: "$CLUB", userId: $STRANGER, role: MEMBER"#, None),
    (Partner, "createPost", r#"communityId: "$CLUB", content: "@user$N""#, Some(("$INSIDE", "post { tid }"))),
    (User, "pinInCommunity", "postId: $INSIDE", None),
    (User, "unpinInCommunity", "postId: $INSIDE", None),
    (User, "removePost", "postId: $INSIDE", None),
    (Partner, "setCommunityInHome", r#"communityId: "$CLUB", isInHome: false"#, None),
    (Partner, "leaveCommunity", r#"communityId: "$CLUB""#, None),
    (User, "removeMember", r#"communityId: "$CLUB", userId: $STRANGER, ban: true"#, None),
    (User, "unbanMember", r#"communityId: "$CLUB", userId: $STRANGER"#, None),
    (User, "deleteCommunity", r#"communityId: "$CLUB""#, None),
    (User, "editPost", r##"postId: $POST, content: "#u$N# @stranger$N", attachments: { url: "$PICTURE" }"##, None),
    (User, "editPost", r#"postId: $SECRET, content: "@stranger$N""#, None),
    (User, "deleteRevision", "postId: $SECRET, number: 0", None),
    (User, "deleteUpload", r#"url: "$PICTURE""#, None),
    (User, "createPost", r#"attachments: { url: "$PICTURE" }"#, None),
    (User, "updateProfile", r#"avatarUrl: "$PICTURE""#, None),
    (User, "setCommentPolicy", "postId: $POST, commentPolicy: FOLLOWED", None),
    (Admin, "addWords", r#"words: ["held", "word$N"], action: HOLD"#, None),
    (User, "createPost", r##"content: "held #t$N# @partner$N""##, None),
    (Admin, "approveSubmission", "submissionId: $HELD", None),
    (User, "createComment", r#"postId: $POST, content: "held @partner$N""#, None),
    (Admin, "rejectSubmission", "submissionId: $HELD", None),
    (Admin, "removeWords", r#"words: "word$N""#, None),
    (Admin, "hideTopic", "topicId: $TOPIC", None),
    (Admin, "restoreTopic", "topicId: $TOPIC", None),
    (User, "reportComment", r#"commentId: "$COMMENT", reason: "spam""#, None),
    (User, "markGroupRead", r#"groupId: "$NOTICE""#, None),
    (User, "muteWord", r#"text: "spoiler""#, None),
    (User, "unmuteWord", r#"text: "spoiler""#, None),
    (User, "setNotificationPreference", "kind: EDIT, from: NOBODY", None),
    (User, "markRead", "list: NOTIFICATIONS", None),
    (User, "deleteComment", r#"commentId: "$REPLY""#, None),
    (Partner, "reportPost", r#"postId: $SECRET, reason: "spam""#, None),
    (User, "reportUser", r#"userId: $STRANGER, reason: "spam""#, None),
    (Partner, "reportUser", r#"userId: $USER, reason: "spam""#, None),
    (Admin, "resolveReport", "reportId: $REPORT", None),
    (Admin, "removeComment", r#"commentId: "$COMMENT""#, None),
    (Admin, "removePost", "postId: $SECRET", None),
    (User, "restrictPost", "postId: $REPOST, audience: FOLLOWERS", None),
    (User, "deletePost", "postId: $POST", None),
    (Admin, "suspendUser", "userId: $STRANGER", None),
    (Admin, "restoreUser", "userId: $STRANGER", None),
    (User, "updateProfile", "isPrivate: true", None),
    (User, "muteUser", "userId: $STRANGER", None),
    (User, "unmuteUser", "userId: $STRANGER", None),
    (User, "removeFollower", "userId: $PARTNER", None),
    (User, "followUser", "userId: $STRANGER", None),
    (User, "unfollowUser", "userId: $STRANGER", None),
    (User, "blockUser", "userId: $PARTNER", None),
    (User, "unblockUser", "userId: $PARTNER", None),
    (User, "revokeToken", "tokenId: $FIRST_TOKEN", None),
    (User, "changePassword", r#"currentPassword: "$PASSWORD", newPassword: "$PASSWORD""#, None),
    (Partner, "logout", "", None),
    (User, "deleteAccount", r#"password: "$PASSWORD""#, None),
];

/// One user's placeholders, and what they stand for.
type Names = Vec<(&'static str, String)>;

fn named<'a>(names: &'a Names, name: &str) -> Option<&'a str> {
    names.iter().find(|it| it.0 == name).map(|it| &*it.1)
}

#[tokio::test]
async fn the_table_has_every_mutation() {
    let app = TestApp::empty(&[]).await;
    let schema = app.anonymous().query(r#"{ __type(name: "Mutation") { fields { name } } }"#).await;
    let fields = schema["__type"]["fields"].as_array().unwrap();

    let mutations: BTreeSet<_> = fields.iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(mutations, TABLE.iter().map(|row| row.1).collect());
}

#[tokio::test]
async fn fifty_of_any_mutation_take_no_more_statements_than_four() {
    let (mut community, mut everyone) = (Community::of(&["root"]), Vec::new());
    for n in 0..MANY.end {
        let [partner, stranger] =
            ["partner", "stranger"].map(|it| community.user(&format!("{it}{n}")));
        let original = community.post(stranger, "original", second(0));
        let theirs = community.repost(partner, original, "again", second(1));
        let ids =
            [("$N", n as i64), ("$PARTNER", partner), ("$STRANGER", stranger), ("$THEIRS", theirs)];
        let mut names = Vec::from(ids.map(|(name, id)| (name, id.to_string())));
        names.push(("$PASSWORD", TestApp::PASSWORD.into()));
        names.push(("$TOMORROW", from_now(86_400)));
        everyone.push(names);
    }
    let app = TestApp::with_admin(&community, "root", &[]).await;
    let [admin] = app.actors(["root"]).await;
    let key = app.key(TestApp::ALL_SCOPES).await;
    let partners = app.crowd(&Vec::from_iter((0..MANY.end).map(|n| format!("partner{n}")))).await;

    let mut growing = Vec::new();
    for &(who, mutation, input, kept) in TABLE {
        let mut statements = Vec::new();
        for group in [FEW, MANY] {
            let mut requests = Vec::new();
            for n in group.clone() {
                let token = match who {
                    Anyone => None,
                    User => named(&everyone[n], "$TOKEN"),
                    Partner => partners[n].token.as_deref(),
                    Admin => admin.token.as_deref(),
                    Key => key.token.as_deref(),
                };
                let actor = token.map_or(app.anonymous(), |token| Actor::bearing(&app.node, token));
                let input = filled_in(&app, input, &everyone[n]).await;
                let input = match input.contains("$PICTURE") {
                    true => input.replace("$PICTURE", &actor.upload_any().await.url),
                    false => input,
                };
                let field = kept.map_or("", |(_, field)| field);
                let query = format!(
                    "mutation {{ it: {mutation}{input} {{ userErrors {{ code }} {field} }} }}"
                );
                requests.push(async move { actor.query(&query).await["it"].take() });
            }
            let before = app.node.metric(STATEMENTS).await;
            let payloads = in_one_batch(&app, requests).await;
            statements.push(app.node.metric(STATEMENTS).await - before);
            for (names, mut payload) in everyone[group].iter_mut().zip(payloads) {
                let errors = payload.as_object_mut().unwrap().remove("userErrors");
                let held = input
                    .contains(r#"content: "held"#)
                    .then(|| json!({ "code": "HELD_FOR_REVIEW" }));
                assert_eq!(errors, Some(json!(held.as_slice())), "{mutation}");
                names.extend(kept.map(|(name, _)| (name, only_value(&payload))));
            }
            eventually("accounts are erased", async || {
                app.db.count("users WHERE status = 2").await
                    + app.db.count("communities WHERE state = 1").await
                    + app.db.count("errands WHERE kind = 1").await
                    == 0
            })
            .await;
        }
        println!("{mutation}: {statements:?}");
        if statements[0] == 0 || statements[1] > statements[0] {
            growing.push((mutation, input, statements));
        }
    }
    assert!(growing.is_empty(), "{growing:#?}");
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_batch_keeps_the_last_ones_rows_unless_someone_has_written_since() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("#news#").await;
    let post = async || {
        let before = app.node.metric(STATEMENTS).await;
        ann.post("#news#").await;
        app.node.metric(STATEMENTS).await - before
    };
    let with_its_rows = post().await;

    let csv = "tid,uid,content,timeline\n99,1,#news#,2020-01-01T00:00:00Z\n";
    let folder = csv_folder(&[("posts.csv", csv)]);
    app.db.run(&["import", folder.path().to_str().unwrap()]).await.succeeds();

    assert_eq!(post().await, with_its_rows + 2, "the author and the topic");
    assert_eq!(app.db.int("SELECT total FROM topics").await, 4);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn an_edit_reads_the_topics_that_it_leaves_together() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let mut statements = Vec::new();
    for topics in [2, 16] {
        let post = ann.post(&String::from_iter((0..topics).map(|n| format!("#t{n}# ")))).await;
        let before = app.node.metric(STATEMENTS).await;
        let edit = async {
            ann.mutate("editPost", json!({ "postId": post, "content": "none" }), "")
                .await
                .accepted()
        };
        in_one_batch(&app, vec![edit]).await;
        statements.push(app.node.metric(STATEMENTS).await - before);
    }
    assert_eq!(statements[0], statements[1]);
}

async fn filled_in(app: &TestApp, input: &str, names: &Names) -> String {
    let (mut input, user) = (input.to_owned(), named(names, "$USER").unwrap_or("0"));
    if input.contains("$NOTICE") {
        let id = app
            .db
            .int(&format!(
                "SELECT MAX(id) FROM notifications WHERE uid = {user} AND withdrawn_at IS NULL"
            ))
            .await;
        input = input.replace("$NOTICE", &global_id("Notification", id));
    }
    for (name, select) in [
        ("$REPORT", "MAX(id) FROM reports"),
        ("$FIRST_TOKEN", "MIN(id) FROM tokens"),
        ("$HELD", "MAX(id) FROM submissions"),
        ("$TOPIC", "MAX(kid) FROM post_topics JOIN posts USING (tid)"),
    ] {
        if input.contains(name) {
            let id = app.db.int(&format!("SELECT {select} WHERE uid = {user}")).await;
            input = input.replace(name, &id.to_string());
        }
    }
    if let Some(poll) = named(names, "$POLL") {
        input = input.replace("$OPTION", &BASE64.encode(format!("PollOption:{poll}:0:1")));
    }
    let input = names.iter().fold(input, |input, (name, value)| input.replace(name, value));
    if input.is_empty() { input } else { format!("(input: {{ {input} }})") }
}

async fn in_one_batch(app: &TestApp, requests: Vec<impl Future<Output = Value>>) -> Vec<Value> {
    let queued = async || app.node.metric("tidings_writes_queued_total").await;
    // As if another node had written, so that the batch has no rows from the last.
    app.db.execute("UPDATE head SET nonce = 0").await;
    let lock = app.db.block_writes().await;
    let all = queued().await + requests.len() as u64;
    let release = async {
        eventually("all are queued", async || queued().await >= all).await;
        lock.rollback().await.unwrap();
    };
    tokio::join!(join_all(requests), release).0
}

fn only_value(payload: &Value) -> String {
    match payload {
        Value::Object(fields) => only_value(fields.values().next().unwrap()),
        value => value.as_str().unwrap().to_owned(),
    }
}
