//! Corners of the GraphQL specification, and what must not leak.

use serde_json::json;

use crate::support::{Actor, Community, Socket, TestApp, second};

#[tokio::test]
async fn a_mutation_repeated_under_one_key_runs_once() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let field = r#"createPost(input: { content: "hi" })"#;
    let query = format!(
        "mutation {{ {field} {{ post {{ tid }} }} ... {{ {field} {{ post {{ content }} }} }} }}"
    );
    let data = ann.query(&query).await;
    assert_eq!(data["createPost"]["post"], json!({ "tid": "1", "content": "hi" }));
    assert_eq!(app.db.count("posts").await, 1);
}

#[tokio::test]
async fn fragments_merge_through_lists() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("hi").await;
    let query = "{ ...A ...B }
        fragment A on Query { publicTimeline { nodes { tid author { uid } } } }
        fragment B on Query { publicTimeline { nodes { author { name } } } }";
    let nodes = json!([{ "tid": "1", "author": { "uid": "1", "name": "ann" } }]);
    assert_eq!(ann.query(query).await["publicTimeline"]["nodes"], nodes);
}

#[tokio::test]
async fn invalid_documents_are_refused_cleanly() {
    let app = TestApp::empty(&[]).await;
    for query in [
        r#"{ user(id: "1") { id } user(id: "2") { id } }"#,
        r#"{ user(id: "1") { a: name } user(id: "1") { a: bio } }"#,
        r#"{ user(id: "1") { id } ...F } fragment F on Query { user(id: "2") { id } }"#,
        "{ ...F } fragment F on Query { ...F }",
        "query($a: [Unknown] = [1]) { __typename }",
    ] {
        let response = app.anonymous().send(query).await;
        assert_eq!(response.0.get("data"), None, "{query}");
        response.fails_with("BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn include_and_skip_use_the_defaults_of_variables() {
    let app = TestApp::empty(&[]).await;
    let query = "query($yes: Boolean = true, $no: Boolean = false) {
        a: __typename @include(if: $yes) b: __typename @include(if: $no)
        c: __typename @skip(if: $yes) ... @skip(if: $no) { d: __typename } }";
    for (variables, data) in [
        (json!({}), json!({ "a": "Query", "d": "Query" })),
        (json!({ "yes": false, "no": true }), json!({ "b": "Query", "c": "Query" })),
    ] {
        assert_eq!(app.anonymous().try_send(query, variables).await.unwrap().data(), data);
    }
}

#[tokio::test]
async fn a_database_error_shows_no_sql() {
    let mut community = Community::of(&["ann"]);
    community.post(1, "hi", second(1));
    let app = TestApp::with(&community, &[]).await;
    app.db.execute("ALTER TABLE posts RENAME TO mislaid").await;

    let (visitor, query) = (app.anonymous(), r#"{ post(id: "1") { content } }"#);
    for response in [visitor.send(query).await, visitor.socket().await.run(query).await] {
        assert!(response.0["errors"][0]["extensions"]["code"].is_string(), "{response:?}");
        let text = response.0.to_string().to_lowercase();
        for word in ["select", "posts", "sql", "no such", "relation"] {
            assert!(!text.contains(word), "{text}");
        }
    }
}

#[tokio::test]
async fn the_log_holds_no_token_or_password() {
    let mut app = TestApp::empty(&[]).await;
    let ann = app.register("ann").await;
    let (token, password) = (ann.token.as_deref().unwrap(), TestApp::PASSWORD);
    let wrong_token = format!("{token}x");
    let login = format!(
        r#"mutation {{ login(input: {{ name: "ann", password: "{password}" }}) {{ token }} }}"#
    );

    let data = ann.socket().await.run(&login).await.data();
    ann.send(&format!("{login} }}")).await.fails_with("BAD_USER_INPUT");
    let stranger = Actor::bearing(&app.node, &wrong_token);
    stranger.send("{ viewer { id } }").await.fails_with("UNAUTHENTICATED");
    let mut socket = Socket::open(&app.node).await;
    socket.init(Some(&wrong_token)).await;
    assert_eq!(socket.close_code().await, 4403);
    drop(socket);
    // Failures are what gets logged.
    app.db.execute("ALTER TABLE tokens RENAME TO mislaid").await;
    assert!(ann.send(&login).await.0["errors"].is_array());

    app.node.process.terminate();
    let outcome = app.node.process.finish().await;
    assert!(outcome.stderr.contains("tokens"), "the failure is not logged: {outcome:#?}");
    for secret in [token, password, data["login"]["token"].as_str().unwrap()] {
        assert!(
            !outcome.stderr.contains(secret) && !outcome.stdout.contains(secret),
            "{outcome:#?}"
        );
    }
}

/// Through an interface, async-graphql resolves the same fields without any shortcut.
#[tokio::test]
async fn a_shortcut_writes_what_the_ordinary_way_does() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let source = ann.post("a \"quote\", a \\, a\ttab,\na line and 天气 🎉").await;
    let tid = bob.repost(source, "[{").await;
    let user = "__typename id uid name displayName avatarUrl";
    let post = format!(
        "__typename id tid text: content createdAt likeCount commentCount repostCount author {{ {user} }}"
    );
    let post = format!("{post} srcPost {{ {post} srcPost {{ id }} }}");

    for (kind, on, id, fields) in
        [("post", "Post", tid, &*post), ("post", "Post", source, &post), ("user", "User", 1, user)]
    {
        let (cold, warm) = (ann.fetch(kind, id, fields).await, ann.fetch(kind, id, fields).await);
        let query = format!("{{ node(id: {}) {{ ... on {on} {{ {fields} }} }} }}", warm["id"]);
        assert_eq!(ann.query(&query).await["node"], warm);
        assert_eq!(cold, warm);
    }
}
