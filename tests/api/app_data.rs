//! An app's own `kind` and `data`, and the filters on them.

use serde_json::{Value, json};

use crate::support::{Actor, TestApp, number, numbers};

const AWKWARD: &str = r#"{"z":123456789012345678901234567890,"a":[1.10,-0,1E+2,9007199254740993],"s":"a \" b\\","é":{"":null}}"#;

async fn text_of(actor: &Actor, body: String) -> String {
    let request = actor.request().header("content-type", "application/json").body(body);
    request.send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn data_comes_back_as_it_was_written() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let spaced = AWKWARD.replace(',', ",\n  ");
    let call = |declared, input| {
        format!("mutation{declared} {{ createPost(input: {input}) {{ post {{ data }} }} }}")
    };
    let literal = "{z:123456789012345678901234567890,a:[1.10,$v]}";
    for (query, value, expected) in [
        (
            call("($v: CreatePostInput!)", "$v".into()),
            format!(r#"{{ "data": {spaced} }}"#),
            AWKWARD.to_owned(),
        ),
        (call("($v: JSON)", "{ data: $v }".into()), spaced.clone(), AWKWARD.to_owned()),
        (
            call("($v: JSON)", format!("{{ data: {literal} }}")),
            spaced.clone(),
            format!(r#"{{"z":123456789012345678901234567890,"a":[1.10,{AWKWARD}]}}"#),
        ),
    ] {
        let answer =
            text_of(&ann, format!(r#"{{ "query": "{query}", "variables": {{ "v": {value} }} }}"#))
                .await;
        assert_eq!(
            answer,
            format!(r#"{{"data":{{"createPost":{{"post":{{"data":{expected}}}}}}}}}"#)
        );
    }
    app.node.restart().await;
    assert!(
        text_of(&ann, r#"{ "query": "{ post(id: 1) { data } }" }"#.into()).await.contains(AWKWARD)
    );
    ann.delete(1).await;
    assert_eq!(app.db.count("posts WHERE data <> ''").await, 2);
}

#[tokio::test]
async fn data_is_bounded_and_only_a_key_sets_a_kind() {
    let (app, key) = TestApp::with_key(&[]).await;
    let (ann, bob) = (key.upsert("a", "ann").await, app.register("bob").await);
    let post =
        async |actor: &Actor, input| actor.mutate("createPost", input, "post { kind }").await;
    let nested = |depth| (0..depth).fold(json!("[["), |inner, _| json!([inner]));
    for data in [json!("x".repeat((16 << 10) - 2)), nested(32), json!(false)] {
        post(&bob, json!({ "data": data })).await.accepted();
    }
    post(&bob, json!({ "data": "x".repeat((16 << 10) - 1) })).await.refused("TOO_LONG");
    post(&bob, json!({ "data": nested(33) })).await.refused("INVALID");
    post(&bob, json!({ "data": null })).await.refused("BLANK");
    post(&bob, json!({ "data": 1, "kind": "run" })).await.refused("NOT_ALLOWED");
    post(&ann, json!({ "data": 1, "kind": "" })).await.refused("BLANK");

    let input = |metres| json!({ "data": metres, "kind": "run", "idempotencyKey": "k" });
    assert_eq!(post(&ann, input(1)).await.accepted(), post(&ann, input(1)).await.accepted());
    post(&ann, input(2)).await.refused("KEY_REUSED");
    assert_eq!(app.db.count("posts WHERE kind = 'run'").await, 1);
}

async fn publish(author: &Actor, kind: Option<&str>, has_media: bool) -> i64 {
    let attachments =
        Vec::from_iter(has_media.then(|| json!({ "url": "https://example.com/a.png" })));
    let input = json!({ "content": "#t# @ann", "kind": kind, "attachments": attachments });
    number(&author.mutate("createPost", input, "post { tid }").await.accepted()["post"]["tid"])
}

#[tokio::test]
async fn filters_agree_with_the_rows_in_windows_and_below_them() {
    for window in ["1000", "2"] {
        let (app, key) = TestApp::with_key(&["--window-size", window]).await;
        let ann = key.upsert("a", "ann").await;
        for n in 0..12 {
            publish(&ann, [Some("run"), Some("ride"), None][n % 3], n % 2 == 0).await;
        }
        // Enough for the database to be asked to do the skipping.
        futures_util::future::join_all((0..600).map(|_| publish(&ann, Some("walk"), false))).await;
        for (filter, condition) in [
            (r#"kinds: ["run"]"#, "kind = 'run'"),
            (r#"kinds: ["ride", "", "swim"]"#, "kind IN ('ride', '')"),
            ("hasMedia: true", "attachments <> '[]'"),
            (r#"kinds: "run", hasMedia: false"#, "kind = 'run' AND attachments = '[]'"),
            ("kinds: []", "tid < 0"),
        ] {
            let expected = app
                .db
                .ints(&format!("SELECT tid FROM posts WHERE {condition} ORDER BY tid DESC"))
                .await;
            let list = |field| format!("{field}(filter: {{ {filter} }}) {{ nodes {{ tid }} }}");
            let query = format!(
                "{{ viewer {{ {} {} {} newTimelinePosts(filter: {{ {filter} }}) {{ count }} }} topic(id: 1) {{ {} }} }}",
                list("timeline"),
                list("posts"),
                list("mentions"),
                list("timeline"),
            );
            let data = ann.query(&query).await;
            for list in ["/viewer/timeline", "/viewer/posts", "/viewer/mentions", "/topic/timeline"]
            {
                assert_eq!(
                    numbers(&data.pointer(list).unwrap()["nodes"], "tid"),
                    expected,
                    "{list} {filter}"
                );
            }
            assert_eq!(data["viewer"]["newTimelinePosts"]["count"], expected.len());
            let before = app.node.statements().await;
            ann.query(&query).await;
            assert!(
                window == "2" || app.node.statements().await == before,
                "{filter} ran SQL when warm"
            );
        }
        app.db.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_filtered_stream_gives_only_its_kind_live_and_in_replay() {
    let (_app, key) = TestApp::with_key(&[]).await;
    let ann = key.upsert("a", "ann").await;
    let old = [publish(&ann, None, false).await, publish(&ann, Some("run"), false).await];
    let since = ann.own("timeline { syncCursor }").await["timeline"]["syncCursor"].take();
    for tid in old {
        ann.delete(tid).await;
    }
    let mut socket = ann.socket().await;
    let fields =
        "__typename ... on PostAdded { edge { node { tid } } } ... on PostRemoved { post { tid } }";
    socket.subscribe("s", &format!(r#"subscription {{ it: timelineChanged(since: {since}, filter: {{ kinds: ["run"] }}) {{ {fields} }} }}"#)).await;
    let mut next = async || -> Value { socket.data().await["it"].take() };

    assert_eq!(number(&next().await["post"]["tid"]), old[1]);
    assert_eq!(next().await["__typename"], "CaughtUp");
    publish(&ann, Some("ride"), true).await;
    let run = publish(&ann, Some("run"), false).await;
    assert_eq!(number(&next().await["edge"]["node"]["tid"]), run);
}
