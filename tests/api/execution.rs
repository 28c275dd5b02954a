//! Corners of the GraphQL specification, and what must not leak.

use serde_json::json;

use crate::support::{Actor, Community, Socket, TestApp, answer, get_path, persisted, second};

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
        "{ viewer {} }",
        "{ publicTimeline(first: 2147483648) { syncCursor } }",
        r#"{ reports(status: "OPEN") { nodes { id } } }"#,
    ] {
        let response = app.anonymous().send(query).await;
        assert_eq!(response.0.get("data"), None, "{query}");
        response.fails_with("BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn an_invalid_mutation_stores_nothing() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let post = r#"a: createPost(input: { content: "x" }) { post { tid } }"#;
    for (declared, field) in [
        ("($c: String!)", r#"createPost(input: { content: $c, idempotencykey: "k" })"#),
        ("($c: ID)", "likePost(input: { postId: $c })"),
        ("", r#"createPost(input: { content: "a", content: "b" })"#),
    ] {
        let query = format!("mutation{declared} {{ {post} b: {field} {{ post {{ tid }} }} }}");
        let response = ann.try_send(&query, json!({ "c": "1" })).await.unwrap();
        assert_eq!(response.0.get("data"), None, "{query}");
        response.fails_with("BAD_USER_INPUT");
    }
    assert_eq!(app.db.count("posts").await, 0);
}

#[tokio::test]
async fn an_omitted_variable_leaves_the_default_and_a_null_one_fails_only_its_field() {
    let app = TestApp::with_admin(&Community::of(&["ann"]), "ann", &[]).await;
    let [ann] = app.actors(["ann"]).await;
    let query = "query($s: ReportStatus) { reports(status: $s) { nodes { id } } viewer { name } }";
    assert_eq!(ann.query(query).await["reports"], json!({ "nodes": [] }));

    let response = ann.try_send(query, json!({ "s": null })).await.unwrap().0;
    assert_eq!(response["data"], json!({ "reports": null, "viewer": { "name": "ann" } }));
    assert_eq!(response["errors"][0]["path"], json!(["reports"]));
}

#[tokio::test]
async fn an_error_in_a_list_has_its_whole_path_and_its_place() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("hi").await;
    let query = "# 注释\r\n{ publicTimeline { nodes { tid author { x: posts(first: -1) { syncCursor } } } } }";

    let response = ann.send(query).await.0;

    assert_eq!(
        response["data"]["publicTimeline"]["nodes"],
        json!([{ "tid": "1", "author": null }])
    );
    assert_eq!(response["errors"][0]["path"], json!(["publicTimeline", "nodes", 0, "author", "x"]));
    assert_eq!(response["errors"][0]["locations"], json!([{ "line": 2, "column": 41 }]));
}

#[tokio::test]
async fn every_escape_and_spacing_of_the_grammar_is_read() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let query = r#"mutation($a: [ AttachmentInput! ]) {
        createPost(input: { content: "\uD83D\uDE00\u{1F600}", attachments: $a }) { post { content } } }"#;
    assert_eq!(ann.query(query).await["createPost"]["post"]["content"], "😀😀");
}

#[tokio::test]
async fn an_offer_to_upgrade_to_http2_is_not_taken_for_a_socket() {
    let app = TestApp::empty(&[]).await;
    let (query, extensions) = ("{ __typename }", persisted("{ __typename }"));
    answer(app.node.post(&json!({ "query": query, "extensions": extensions })), 200).await.data();

    let request = app.node.get(&get_path(&json!({ "extensions": extensions })));
    let request = request.header("connection", "Upgrade, HTTP2-Settings").header("upgrade", "h2c");

    assert_eq!(answer(request, 200).await.data(), json!({ "__typename": "Query" }));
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

#[tokio::test]
async fn an_object_is_written_alike_cold_and_warm_and_through_an_interface() {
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
