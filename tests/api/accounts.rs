//! Registering, logging in and out, tokens and profiles.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Actor, Community, Payload, TestApp, eventually};

const WHO_AM_I: &str = "{ viewer { name } }";

async fn submit(actor: &Actor, mutation: &str, name: &str, password: &str) -> Payload {
    let input = json!({ "name": name, "password": password });
    actor.mutate(mutation, input, "token user { name }").await
}

async fn log_in(app: &TestApp, name: &str) -> Actor {
    let payload = submit(&app.anonymous(), "login", name, TestApp::PASSWORD).await.accepted();
    Actor::bearing(&app.node, payload["token"].as_str().unwrap())
}

async fn name_of(actor: &Actor) -> Value {
    actor.query(WHO_AM_I).await["viewer"]["name"].take()
}

#[tokio::test]
async fn registering_and_logging_in_give_separate_tokens() {
    let app = TestApp::empty(&[]).await;
    let registered = app.register("Ann").await;
    let logged_in = log_in(&app, "ａｎｎ").await;

    assert_eq!(name_of(&registered).await, "Ann");
    assert_eq!(name_of(&logged_in).await, "Ann");
    assert_ne!(registered.token, logged_in.token);
    assert_eq!(app.anonymous().query(WHO_AM_I).await, json!({ "viewer": null }));
}

#[tokio::test]
async fn secrets_are_stored_hashed() {
    let app = TestApp::empty(&[]).await;
    let token = app.register("ann").await.token.unwrap();

    let stored = app.db.dump().await.join("\n");
    assert!(stored.contains("$argon2id$") && stored.contains("tokens: "), "{stored}");
    assert!(!stored.contains(TestApp::PASSWORD) && !stored.contains(&token), "{stored}");
}

#[tokio::test]
async fn passwords_have_8_to_256_characters() {
    let app = TestApp::empty(&[]).await;
    let visitor = app.anonymous();

    for (length, code) in [(7, "TOO_SHORT"), (257, "TOO_LONG")] {
        let error = submit(&visitor, "register", "ann", &"密".repeat(length)).await.refused(code);
        assert_eq!(error["field"], "password");
    }
    for (name, length) in [("ann", 8), ("bob", 256)] {
        let password = "密".repeat(length);
        submit(&visitor, "register", name, &password).await.accepted();
        submit(&visitor, "login", name, &password).await.accepted();
    }
    let differs_at_the_end = "密".repeat(255) + "码";
    submit(&visitor, "login", "bob", &differs_at_the_end).await.refused("WRONG_CREDENTIALS");
}

#[tokio::test]
async fn names_follow_the_rules() {
    let app = TestApp::empty(&[]).await;
    let visitor = app.anonymous();

    let too_long = "名".repeat(31);
    for (name, code) in [
        ("", "BLANK"),
        ("a", "TOO_SHORT"),
        (&too_long, "TOO_LONG"),
        ("a b", "INVALID"),
        ("a@b", "INVALID"),
        ("_-_", "INVALID"),
        ("a\0b", "INVALID"),
    ] {
        let error = submit(&visitor, "register", name, TestApp::PASSWORD).await.refused(code);
        assert_eq!(error["field"], "name");
    }
    assert_eq!(app.db.count("users").await, 0);

    for name in ["张三", "卡尔·马克思", "a_b-1", &"名".repeat(30)] {
        assert_eq!(name_of(&app.register(name).await).await, name);
    }
}

#[tokio::test]
async fn a_name_is_taken_in_any_case_or_width_but_not_without_its_accents() {
    let app = TestApp::empty(&[]).await;
    app.register("Zähler").await;
    let before = app.db.dump().await;

    for name in ["Zähler", "ZÄHLER", "Ｚäｈler", "Za\u{308}hler"] {
        submit(&app.anonymous(), "register", name, TestApp::PASSWORD).await.refused("TAKEN");
    }
    assert_eq!(app.db.dump().await, before);
    app.register("Zahler").await;
}

#[tokio::test]
async fn one_of_several_simultaneous_registrations_wins_the_name() {
    let app = TestApp::empty(&[]).await;
    let visitor = app.anonymous();

    let attempts =
        join_all((0..6).map(|_| submit(&visitor, "register", "ann", TestApp::PASSWORD))).await;

    let (won, lost): (Vec<_>, Vec<_>) =
        attempts.into_iter().partition(|payload| payload.0["token"].is_string());
    assert_eq!(won.len(), 1);
    for payload in lost {
        payload.refused("TAKEN");
    }
    assert_eq!((app.db.count("users").await, app.db.count("passwords").await), (1, 1));
}

#[tokio::test]
async fn a_name_that_was_looked_up_in_vain_is_found_once_registered() {
    let app = TestApp::empty(&[]).await;
    let look_up = r#"{ byName: user(name: "ANN") { name } byId: user(id: "1") { name } }"#;
    assert_eq!(app.anonymous().query(look_up).await, json!({ "byName": null, "byId": null }));

    app.register("ann").await;

    let ann = json!({ "name": "ann" });
    assert_eq!(app.anonymous().query(look_up).await, json!({ "byName": ann, "byId": ann }));
}

#[tokio::test]
async fn a_wrong_name_and_a_wrong_password_look_the_same() {
    let app = TestApp::with(&Community::of(&["imported"]), &[]).await;
    app.register("ann").await;
    let visitor = app.anonymous();

    let expected =
        submit(&visitor, "login", "ann", "not the password").await.refused("WRONG_CREDENTIALS");
    for (name, password) in [
        ("nobody", TestApp::PASSWORD),
        ("imported", TestApp::PASSWORD),
        ("imported", ""),
        ("a\0", "x"),
    ] {
        assert_eq!(
            submit(&visitor, "login", name, password).await.refused("WRONG_CREDENTIALS"),
            expected
        );
    }
}

#[tokio::test]
async fn an_imported_user_cannot_be_claimed_by_registering() {
    let app = TestApp::with(&Community::of(&["ann"]), &[]).await;

    submit(&app.anonymous(), "register", "ann", TestApp::PASSWORD).await.refused("TAKEN");

    assert_eq!(app.db.count("passwords").await, 0);
}

#[tokio::test]
async fn logging_out_ends_that_token_alone() {
    let mut app = TestApp::empty(&[]).await;
    let phone = app.register("ann").await;
    let laptop = log_in(&app, "ann").await;
    assert_eq!(name_of(&phone).await, "ann");

    let data = phone.query("mutation { logout { userErrors { code } } }").await;

    assert_eq!(data["logout"]["userErrors"], json!([]));
    phone.send(WHO_AM_I).await.fails_with("UNAUTHENTICATED");
    app.node.restart().await;
    phone.send(WHO_AM_I).await.fails_with("UNAUTHENTICATED");
    assert_eq!(name_of(&laptop).await, "ann");
}

#[tokio::test]
async fn a_token_expires_even_while_it_is_in_use() {
    let app = TestApp::with(&Community::of(&["ann"]), &[]).await;
    let token = app.db.run(&["token", "issue", "ann", "--token-lifetime", "1s"]).await.succeeds();
    let ann = Actor::bearing(&app.node, token.trim());

    eventually("the token expires", async || ann.send(WHO_AM_I).await.0["errors"].is_array()).await;

    ann.send(WHO_AM_I).await.fails_with("UNAUTHENTICATED");
}

#[tokio::test]
async fn the_server_gives_tokens_the_lifetime_that_it_is_told() {
    let app = TestApp::empty(&["--token-lifetime", "2h"]).await;
    app.register("ann").await;
    log_in(&app, "ann").await;

    assert_eq!(app.db.ints("SELECT expires_at - created_at FROM tokens").await, [7_200_000; 2]);
}

#[tokio::test]
async fn a_bad_token_is_never_anonymous_except_to_login_and_register() {
    let app = TestApp::empty(&[]).await;
    let mut altered = app.register("ann").await.token.unwrap();
    let middle = altered.len() / 2;
    let other = if &altered[middle..=middle] == "a" { "b" } else { "a" };
    altered.replace_range(middle..=middle, other);

    for (token, new_name) in [("nonsense", "bob"), (&altered, "cyd")] {
        let stranger = Actor::bearing(&app.node, token);
        stranger.send(WHO_AM_I).await.fails_with("UNAUTHENTICATED");
        stranger.send("{ publicTimeline { nodes { tid } } }").await.fails_with("UNAUTHENTICATED");
        submit(&stranger, "login", "ann", TestApp::PASSWORD).await.accepted();
        submit(&stranger, "register", new_name, TestApp::PASSWORD).await.accepted();
    }
}

#[tokio::test]
async fn writing_needs_a_token() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("hello").await;
    let before = app.db.dump().await;

    for call in [
        "logout",
        r#"updateProfile(input: { bio: "x" })"#,
        r#"createPost(input: { content: "x" })"#,
        r#"repost(input: { postId: "1" })"#,
        r#"deletePost(input: { postId: "1" })"#,
        r#"followUser(input: { userId: "1" })"#,
        r#"unfollowUser(input: { userId: "1" })"#,
    ] {
        let mutation = format!("mutation {{ {call} {{ userErrors {{ code }} }} }}");
        app.anonymous().send(&mutation).await.fails_with("UNAUTHENTICATED");
    }
    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn a_profile_update_changes_only_the_fields_given() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let fields = "name displayName bio";
    let update =
        async |input| ann.mutate("updateProfile", input, &format!("user {{ {fields} }}")).await;
    assert_eq!(
        bob.fetch("user", ann.uid(), fields).await,
        json!({ "name": "ann", "displayName": "ann", "bio": "" })
    );

    update(json!({ "displayName": "Ann 安" })).await.accepted();
    let payload = update(json!({ "bio": "Walks a lot 🥾" })).await.accepted();
    let error = update(json!({ "displayName": "Other", "bio": "x".repeat(100_000) }))
        .await
        .refused("TOO_LONG");

    let expected = json!({ "name": "ann", "displayName": "Ann 安", "bio": "Walks a lot 🥾" });
    assert_eq!(payload["user"], expected);
    assert_eq!(error["field"], "bio");
    assert_eq!(bob.fetch("user", ann.uid(), fields).await, expected);
}
