//! Polls, their votes, and their closing.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Actor, Community, TestApp, eventually, from_now, numbers};

const HIDDEN: [Option<i32>; 3] = [None; 3];

async fn found(viewer: &Actor, word: &str) -> Vec<i64> {
    numbers(&viewer.nodes(&format!(r#"searchPosts(query: "{word}")"#), "tid").await, "tid")
}

#[tokio::test]
async fn a_vote_is_final_and_opens_the_tally_to_its_voter_alone() {
    let (app, [ann, bob, cyd, dee]) = TestApp::with_users(["ann", "bob", "cyd", "dee"], &[]).await;
    let key = app.key(TestApp::ALL_SCOPES).await;
    let tid = ann.ask(2, json!({})).await;
    let mut socket = bob.socket().await;
    let since = json!(bob.query("{ syncCursor }").await["syncCursor"]);
    socket.subscribe("poll", &format!("subscription {{ postChanged(ids: [{tid}], since: {since}) {{ poll {{ voterCount options {{ voteCount }} }} }} }}")).await;
    bob.vote(tid, &[0, 2]).await;
    bob.vote(tid, &[2, 0]).await;
    cyd.vote(tid, &[0]).await;
    let live = json!({ "voterCount": 2, "options": [{ "voteCount": 2 }, { "voteCount": 0 }, { "voteCount": 1 }] });
    while socket.data().await["postChanged"]["poll"] != live {}

    bob.try_vote(tid, &bob.options(tid, &[1]).await).await.refused("NOT_ALLOWED");
    dee.try_vote(tid, &dee.options(tid, &[0, 1, 2]).await).await.refused("TOO_LONG");
    dee.try_vote(tid, &json!([])).await.refused("INVALID");
    let other = ann.ask(1, json!({})).await;
    dee.try_vote(tid, &dee.options(other, &[0]).await).await.refused("NOT_FOUND");
    assert_eq!(
        bob.fetch("post", tid, "poll { viewerHasVoted options { share viewerChose } }").await["poll"],
        json!({ "viewerHasVoted": true, "options": [{ "share": 1.0, "viewerChose": true }, { "share": 0.0, "viewerChose": false }, { "share": 0.5, "viewerChose": true }] })
    );
    // Often enough for the post to keep a rendering.
    for _ in 0..6 {
        assert_eq!(ann.counts(tid).await, json!([2, 0, 1]));
        for outsider in [&dee, &app.anonymous(), &key] {
            assert_eq!(outsider.counts(tid).await, json!(HIDDEN));
        }
    }
    let created = json!({ "kind": "POST_CREATED", "post": { "poll": { "options": [{ "share": null }, { "share": null }, { "share": null }] } } });
    assert_eq!(
        key.nodes("events", "kind post { poll { options { share } } }").await,
        json!([created, created])
    );
    assert!(ann.inbox().await.is_empty());
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_bad_poll_is_refused_with_its_cause() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let eleven = Vec::from_iter((0..11).map(|n| n.to_string()));
    for (poll, code, field, item) in [
        (json!({ "options": ["a"] }), "INVALID", "poll.options", None),
        (json!({ "options": eleven }), "TOO_LONG", "poll.options", None),
        (json!({ "options": ["a", " \u{200b}"] }), "BLANK", "poll.options", Some(1)),
        (json!({ "options": ["a", " a "] }), "INVALID", "poll.options", Some(1)),
        (json!({ "options": ["a\nb", "c"] }), "INVALID", "poll.options", Some(0)),
        (json!({ "options": ["a", "长".repeat(81)] }), "TOO_LONG", "poll.options", Some(1)),
        (json!({ "maxChoices": 3 }), "INVALID", "poll.maxChoices", None),
        (json!({ "maxChoices": -1 }), "INVALID", "poll.maxChoices", None),
        (json!({ "endsAt": from_now(240) }), "TOO_SHORT", "poll.endsAt", None),
        (json!({ "endsAt": from_now(31 * 86_400) }), "TOO_LONG", "poll.endsAt", None),
    ] {
        let mut whole = json!({ "options": ["a", "b"], "endsAt": from_now(3600) });
        whole.as_object_mut().unwrap().extend(poll.as_object().unwrap().clone());
        let error = ann.mutate("createPost", json!({ "poll": whole }), "").await.refused(code);
        assert_eq!((&error["field"], &error["itemIndex"]), (&json!(field), &json!(item)), "{poll}");
    }
    assert_eq!(app.db.count("posts").await, 0);
}

#[tokio::test]
async fn the_audience_and_blocks_decide_who_votes() {
    let (_app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    bob.follow(ann.uid()).await;
    let [open, closed] =
        [ann.ask(1, json!({})).await, ann.ask(1, json!({ "audience": "FOLLOWERS" })).await];
    bob.vote(closed, &[0]).await;
    cyd.try_vote(closed, &ann.options(closed, &[0]).await).await.refused("NOT_FOUND");
    ann.on_user("blockUser", cyd.uid()).await;
    cyd.try_vote(open, &ann.options(open, &[0]).await).await.refused("NOT_FOUND");
    ann.delete(closed).await;
    assert_eq!(bob.fetch("post", closed, "poll { id }").await["poll"], Value::Null);
}

#[tokio::test]
async fn options_are_searched_kept_as_evidence_and_edited_only_until_the_first_vote() {
    let app = TestApp::with_admin(&Community::of(&["ann", "bob", "root"]), "root", &[]).await;
    let [ann, bob, root] = app.actors(["ann", "bob", "root"]).await;
    let tid = ann.ask(3, json!({})).await;
    bob.try_report("Post", tid, "rude").await.accepted();
    // So that a search cannot find it at a glance, and must use the index.
    join_all((0..300).map(|_| root.post("filler"))).await;
    eventually("it is indexed", async || app.db.count("search_parts").await > 0).await;
    assert_eq!(found(&bob, "豆浆").await, [tid]);

    let stale = bob.options(tid, &[0]).await;
    ann.try_edit(tid, json!({ "pollOptions": ["water", "juice"] })).await.accepted();
    assert_eq!([found(&bob, "豆浆").await, found(&bob, "juice").await], [vec![], vec![tid]]);
    assert!(
        bob.try_vote(tid, &stale).await.refused("NOT_FOUND")["message"]
            .to_string()
            .contains("edited")
    );
    bob.vote(tid, &[0, 1]).await;
    for change in [
        json!({ "content": "Other" }),
        json!({ "pollOptions": ["a", "b"] }),
        json!({ "attachments": [{ "url": "https://example.com/a.png" }] }),
    ] {
        ann.try_edit(tid, change).await.refused("NOT_ALLOWED");
    }
    ann.try_edit(tid, json!({ "data": 1 })).await.accepted();
    assert_eq!(bob.counts(tid).await, json!([1, 1]));
    ann.try_edit(ann.post("plain").await, json!({ "pollOptions": ["a", "b"] }))
        .await
        .refused("NOT_ALLOWED");
    assert_eq!(
        root.nodes("reports", "evidence { pollOptions }").await,
        json!([{ "evidence": { "pollOptions": ["tea", "coffee", "豆浆"] } }])
    );
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn the_author_and_each_voter_are_told_once_of_the_close() {
    let names = Vec::from_iter((0..600).map(|n| format!("user{n}")));
    let mut app =
        TestApp::with(&Community::of(&Vec::from_iter(names.iter().map(String::as_str))), &[]).await;
    let [ann, bob, late] = app.actors(["user0", "user1", "user599"]).await;
    let tid = ann.ask(1, json!({})).await;
    let votes = String::from_iter((1..600).map(|uid| format!("{uid},{tid},{}\n", 1 + uid % 2)));
    app.db
        .import_files(&[("votes.csv", &format!("uid,tid,choices\n{votes}"))], &[])
        .await
        .succeeds();
    let option = late.options(tid, &[0]).await;

    app.sleep_through_deadlines().await;
    eventually("some are told", async || app.db.count("notifications").await > 0).await;
    app.node.process.kill();
    app.node.revive().await;
    let _other = app.other_node(&[]).await;
    eventually("all are told", async || app.db.count("errands").await == 0).await;
    assert_eq!(
        app.db.ints("SELECT uid FROM notifications ORDER BY uid").await,
        Vec::from_iter(1..600)
    );
    assert_eq!(
        bob.own("notifications { nodes { kind actor { id } post { poll { isClosed } } } }").await["notifications"]
            ["nodes"],
        json!([{ "kind": "POLL_CLOSED", "actor": null, "post": { "poll": { "isClosed": true } } }])
    );
    late.try_vote(tid, &option).await.refused("NOT_ALLOWED");
    assert_eq!(app.anonymous().counts(tid).await, json!([299, 300, 0]));
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_running_node_closes_a_poll_at_its_end() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.ask(1, json!({})).await;
    // An import may give any end. On a busy machine a near one has passed before it is read.
    let (mut seconds, mut tid) = (0, 0);
    eventually("a poll is open", async || {
        seconds += 2;
        let posts = format!("post_external_id,uid,content,created_at,poll_options,poll_ends_at\np{seconds},1,Now?,2024-01-01T00:00:00Z,yes|no,{}\n", from_now(seconds));
        app.db.import_files(&[("posts.csv", &posts)], &[]).await.succeeds();
        tid = app.db.int("SELECT MAX(tid) FROM posts").await;
        app.db.count("errands").await + app.db.count("notifications").await > 1
    })
    .await;
    eventually("it closes", async || {
        ann.fetch("post", tid, "poll { isClosed }").await["poll"]["isClosed"] == true
    })
    .await;
    assert_eq!(app.db.count("notifications").await, 1);
}

#[tokio::test]
async fn an_erased_voter_leaves_the_tally_and_a_deleted_post_takes_its_votes() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let tid = ann.ask(2, json!({})).await;
    bob.vote(tid, &[0, 1]).await;
    bob.react(tid, "😡").await;
    cyd.vote(tid, &[1]).await;
    app.key("users").await.on_user("eraseUser", bob.uid()).await;
    app.db.wait_until_erased(bob.uid()).await;
    assert_eq!(cyd.counts(tid).await, json!([0, 1, 0]));
    assert_eq!(
        cyd.fetch("post", tid, "reactions { count } poll { voterCount }").await,
        json!({ "reactions": [], "poll": { "voterCount": 1 } })
    );
    ann.delete(tid).await;
    assert_eq!([app.db.count("votes").await, app.db.count("errands").await], [0, 0]);
    app.db.assert_consistent().await;
}
