//! What moderators keep when its author takes it away.

use serde_json::{Value, json};

use crate::support::{Actor, Community, TestApp, eventually};

const SHOWN: &str = "evidence { authorName content attachments { url } }";
const PICTURE: &str = "https://example.com/a.png";

/// Post 1 is Ann's.
async fn scene(flags: &[&str]) -> (TestApp, [Actor; 3]) {
    let app = TestApp::with_admin(&Community::of(&["ann", "bob", "root"]), "root", flags).await;
    let actors = app.actors(["ann", "bob", "root"]).await;
    let input = json!({ "content": "abuse", "attachments": [{ "url": PICTURE }] });
    actors[0].mutate("createPost", input, "").await.accepted();
    (app, actors)
}

fn abuse() -> Value {
    json!({ "evidence": { "authorName": "ann", "content": "abuse", "attachments": [{ "url": PICTURE }] } })
}

#[tokio::test]
async fn a_post_that_its_author_deleted_is_still_read_and_judged() {
    let (app, [ann, bob, root]) = scene(&[]).await;
    bob.try_report("Post", 1, "rude").await.accepted();
    ann.delete(1).await;
    assert_eq!(root.nodes("reports", SHOWN).await, json!([abuse()]));
    assert_eq!(root.fetch("post", 1, SHOWN).await, abuse());
    for other in [&ann, &bob] {
        other.send("{ post(id: 1) { evidence { content } } }").await.fails_with("FORBIDDEN");
    }

    for _ in 0..2 {
        root.remove_post(1).await;
    }
    assert_eq!(root.nodes("reports", "id").await, json!([]));
    assert_eq!(root.nodes("moderationLog(kinds: REMOVE_POST)", SHOWN).await, json!([abuse()]));
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_comment_s_report_outlives_the_comment_and_its_post() {
    let (app, [ann, bob, root]) = scene(&[]).await;
    let tid = bob.post("hello").await;
    let comment = ann.comment(tid, None, "insult").await;
    ann.try_report("Comment", &comment, "mine").await.refused("NOT_ALLOWED");
    bob.try_report("Comment", &comment, "rude").await.accepted();
    assert_eq!(
        root.nodes("reports", "comment { content }").await[0]["comment"]["content"],
        "insult"
    );
    bob.delete(tid).await;
    bob.try_report("Comment", &comment, "again").await.refused("NOT_FOUND");

    let report = root.nodes("reports", "commentId evidence { content }").await;
    assert_eq!(report, json!([{ "commentId": comment, "evidence": { "content": "insult" } }]));
    assert_eq!(root.fetch("post", tid, SHOWN).await["evidence"], Value::Null);
    root.mutate("removeComment", json!({ "commentId": comment }), "").await.accepted();
    assert_eq!(root.nodes("reports", "id").await, json!([]));
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn other_words_make_another_report_up_to_a_limit() {
    let (_app, [_, bob, root]) = scene(&[]).await;
    for n in [0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9] {
        bob.try_report("Post", 1, &format!("reason {n}")).await.accepted();
    }
    bob.try_report("Post", 1, "one more").await.refused("NOT_ALLOWED");
    assert_eq!(
        root.nodes("reports", "reason").await,
        Value::from_iter((0..10).rev().map(|n| json!({ "reason": format!("reason {n}") })))
    );
}

#[tokio::test]
async fn evidence_outlives_both_accounts_until_it_has_been_settled_for_long_enough() {
    let (app, [ann, bob, root]) = scene(&["--evidence-retention", "200ms"]).await;
    bob.try_report("Post", 1, "rude").await.accepted();
    root.try_report("User", 1, "rude").await.accepted();
    for user in [&ann, &bob] {
        user.mutate("deleteAccount", json!({}), "").await.accepted();
        app.db.wait_until_erased(user.uid()).await;
    }
    let [of_user, of_post] =
        [0, 1].map(async |at| root.nodes("reports", "id").await[at]["id"].take());
    let (of_user, of_post) = (of_user.await, of_post.await);

    // The sweep that takes one leaves the other, which is open.
    root.mutate("resolveReport", json!({ "reportId": of_user }), "").await.accepted();
    eventually("one expires", async || app.db.count("evidence").await == 1).await;
    assert_eq!(root.nodes("reports", SHOWN).await, json!([abuse()]));
    app.db.assert_consistent().await;

    root.mutate("resolveReport", json!({ "reportId": of_post }), "").await.accepted();
    eventually("the other expires", async || app.db.count("evidence").await == 0).await;
    assert_eq!(
        root.nodes("reports(status: RESOLVED)", "id evidence { content }").await,
        json!([{ "id": of_user, "evidence": null }])
    );
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn an_author_is_told_the_reason_and_not_the_note_or_the_admin() {
    let (app, [ann, _, root]) = scene(&[]).await;
    root.mutate(
        "removePost",
        json!({ "postId": 1, "note": "bob told us", "reason": "No insults." }),
        "",
    )
    .await
    .accepted();

    let told = ann.own("notifications { nodes { kind actor { id } post { tid content } moderation { kind reason } } }").await;
    let notice = json!({ "kind": "REMOVE_POST", "reason": "No insults." });
    assert_eq!(
        told["notifications"]["nodes"],
        json!([{ "kind": "MODERATED", "actor": null, "post": { "tid": "1", "content": "" }, "moderation": notice }])
    );
    assert_eq!(ann.badges().await[2], 1);
    assert_eq!(root.nodes("moderationLog(first: 1)", SHOWN).await, json!([abuse()]));
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn check_finds_what_does_not_fit_its_status() {
    let (app, [ann, bob, _]) = scene(&[]).await;
    bob.try_report("Post", 1, "rude").await.accepted();
    app.db.execute("UPDATE evidence SET settled_at = 9000000000000").await;
    app.db.execute("UPDATE users SET suspended_until = 9000000000000 WHERE uid = 2").await;
    app.db
        .execute(&format!(
            "INSERT INTO submissions VALUES (9, {}, 1, 'null', NULL, NULL, '', 0, 9000000000000, NULL)",
            ann.uid()
        ))
        .await;

    let found = app.db.run(&["check"]).await.stdout;
    for problem in ["its evidence is settled", "user 2: it has suspended_until", "submission 9:"] {
        assert!(found.contains(problem), "{found}");
    }
}

#[tokio::test]
async fn the_same_reason_again_makes_a_report_only_if_the_text_has_changed() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let tid = ann.post("mild").await;
    for (content, reports) in [("mild", 1), ("mild", 1), ("a threat", 2)] {
        ann.edit(tid, content).await;
        bob.try_report("Post", tid, "abuse").await.accepted();
        assert_eq!(app.db.count("evidence").await, reports);
    }
}

#[tokio::test]
async fn evidence_keeps_earlier_versions_and_what_a_repost_quoted() {
    let (app, [ann, bob, root]) = scene(&[]).await;
    let picture = ann.upload_any().await;
    let changes = json!({ "content": "worse", "attachments": [{ "url": picture.url }] });
    ann.try_edit(1, changes).await.accepted();
    ann.try_edit(1, json!({ "content": "harmless", "attachments": [] })).await.accepted();
    let via = bob.repost(1, "look").await;
    let repost = ann.repost(via, "indeed").await;
    for tid in [1, repost] {
        bob.try_report("Post", tid, "rude").await.accepted();
    }
    root.remove_post(via).await;
    ann.mutate("deleteAccount", json!({}), "").await.accepted();
    app.db.wait_until_erased(1).await;

    let fields = "evidence { content revisions { content } quoted { authorName content } }";
    let quoted = |name, content| json!({ "authorName": name, "content": content });
    assert_eq!(
        root.nodes("reports", fields).await,
        json!([
            { "evidence": { "content": "indeed", "revisions": [], "quoted": [quoted("bob", "look"), quoted("ann", "harmless")] } },
            { "evidence": { "content": "harmless", "revisions": [{ "content": "worse" }, { "content": "abuse" }], "quoted": [] } },
        ])
    );
    let removal = root.nodes("moderationLog(kinds: REMOVE_POST)", fields).await;
    assert_eq!(removal[0]["evidence"]["quoted"], json!([quoted("ann", "harmless")]));
    let earlier = root.nodes("reports", "evidence { revisions { attachments { url } } }").await;
    let address = earlier[1]["evidence"]["revisions"][0]["attachments"][0]["url"].as_str().unwrap();
    assert_eq!(app.node.fetch(address).await.status(), 200);
    assert!(!app.node.serves(&picture).await);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn evidence_does_not_quote_what_the_reporter_could_not_see() {
    let (_app, [ann, bob, root]) = scene(&[]).await;
    let repost = bob.repost(1, "look").await;
    ann.restrict(1, "ONLY_ME").await;
    root.try_report("Post", repost, "rude").await.accepted();
    let reports = root.nodes("reports", "evidence { quoted { content } }").await;
    assert_eq!(reports, json!([{ "evidence": { "quoted": [] } }]));
}

#[tokio::test]
async fn a_notice_names_what_it_is_about_and_has_its_author_s_words() {
    let (_app, [ann, bob, root]) = scene(&[]).await;
    root.add_words("HOLD", &["held"]).await;
    let tid = bob.post("hello").await;
    let comment = ann.comment(tid, None, "insult").await;
    root.try_on_comment("removeComment", &comment).await.accepted();
    bob.delete(tid).await;
    root.remove_post(1).await;
    let mut submissions = Vec::new();
    for verb in ["reject", "approve"] {
        let id = ann.submit("createPost", json!({ "content": format!("held {verb}") })).await;
        root.try_review(verb, &id).await.accepted();
        submissions.push(json!({ "id": id }));
    }

    let fields = "moderation { content commentId submission { id } }";
    let own = ann.own(&format!("notifications {{ nodes {{ {fields} }} }}")).await;
    let notice = |content: &str, comment: Option<&str>, submission: Option<&Value>| json!({ "moderation": { "content": content, "commentId": comment, "submission": submission } });
    assert_eq!(
        own["notifications"]["nodes"],
        json!([
            notice("held approve", None, submissions.last()),
            notice("held reject", None, submissions.first()),
            notice("abuse", None, None),
            notice("insult", Some(&comment), None),
        ])
    );
    let groups = ann.own("notificationGroups { nodes { post { tid } } }").await;
    assert_eq!(groups["notificationGroups"]["nodes"][2]["post"]["tid"], "1");
}

#[tokio::test]
async fn a_removal_is_of_what_was_reported_and_shows_nothing_private_that_came_later() {
    for (audience, latest) in [("PUBLIC", "later"), ("ONLY_ME", "abuse")] {
        let (_app, [ann, bob, root]) = scene(&[]).await;
        bob.try_report("Post", 1, "rude").await.accepted();
        ann.restrict(1, audience).await;
        ann.edit(1, "later").await;
        root.remove_post(1).await;

        assert_eq!(root.nodes("moderationLog(kinds: REMOVE_POST)", SHOWN).await, json!([abuse()]));
        let kept = root
            .query("{ reports(status: RESOLVED) { nodes { post { evidence { content } } } } }")
            .await;
        assert_eq!(kept["reports"]["nodes"][0]["post"]["evidence"]["content"], latest);
        let told = ann.own("notifications { nodes { moderation { content } } }").await;
        assert_eq!(told["notifications"]["nodes"][0]["moderation"]["content"], "abuse");
    }
}
