//! The limits on what one request may ask, on every transport.

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{Community, Response, TestApp, answer, get_path, persisted, second};

const NORMAL: &str = "{ instance { maxPostLength } }";

/// Expects a refusal by one of these limits, and returns its message.
#[track_caller]
fn refused(response: Response, limits: &[&str]) -> String {
    let limit = response.0["errors"][0]["extensions"]["limit"].as_str().unwrap_or_default();
    assert!(limits.contains(&limit), "not refused by {limits:?}: {:#}", response.0);
    assert_eq!(response.0.get("data"), None);
    response.fails_with("BAD_USER_INPUT")
}

fn aliases(count: usize) -> String {
    format!("{{ {} }}", (0..count).map(|n| format!("a{n}: __typename ")).collect::<String>())
}

/// Each query, with the limits that it exceeds.
fn attacks() -> [(String, &'static [&'static str]); 4] {
    let fragments: String =
        (0..25).map(|n| format!("fragment F{n} on Query {{ ...F{0} ...F{0} }} ", n + 1)).collect();
    let doubling = format!("{{ ...F0 }} {fragments} fragment F25 on Query {{ __typename }}");
    let brackets =
        format!("{{ user(id: {}{}) {{ id }} }}", "[".repeat(100_000), "]".repeat(100_000));
    let followers = "followers(first: 100) { nodes { ".repeat(6);
    let followers = format!(r#"{{ user(id: "1") {{ {followers} name {} }} }}"#, "} } ".repeat(6));
    [
        (doubling, &["max-fields"]),
        (brackets, &["max-depth"]),
        (aliases(10_000), &["max-aliases", "max-tokens"]),
        (followers, &["max-cost"]),
    ]
}

#[tokio::test]
async fn hostile_queries_are_refused_on_every_transport_while_others_are_served() {
    let app = TestApp::empty(&[]).await;
    let (node, visitor) = (&app.node, app.anonymous());
    let mut socket = visitor.socket().await;

    for (query, limits) in attacks() {
        let body = json!({ "query": query });
        let attack = async {
            let over_post = answer(node.post(&body), 200).await;
            assert_eq!(socket.run(&query).await.0["errors"], over_post.0["errors"]);
            refused(over_post, limits);

            let strict = node.post(&body).header("accept", "application/graphql-response+json");
            refused(answer(strict, 400).await, limits);

            for framing in ["text/event-stream", "multipart/mixed"] {
                let streamed = node.post(&body).header("accept", framing).send().await.unwrap();
                let text = streamed.text().await.unwrap();
                let json = text.lines().find_map(|line| line.strip_prefix("data: "));
                refused(Response(json.unwrap_or(&text).parse().unwrap()), limits);
            }

            let apq = json!({ "query": query, "extensions": persisted(&query) });
            refused(answer(node.post(&apq), 200).await, limits);

            let batch = answer(node.post(&json!([{ "query": NORMAL }, body])), 200).await.0;
            refused(Response(batch.get(1).unwrap_or(&batch).clone()), limits);

            for path in [get_path(&body), get_path(&apq)] {
                if path.len() < 60 * 1024 {
                    refused(answer(node.get(&path), 200).await, limits);
                } else {
                    let request = format!("GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n");
                    let status = node.raw(&request).await.status().await;
                    assert!(matches!(status, Some(400..500)), "{status:?}");
                }
            }
        };
        tokio::join!(attack, visitor.query(NORMAL));
    }
    socket.run(NORMAL).await.data();
}

#[tokio::test]
async fn a_huge_body_is_refused_before_it_has_all_arrived() {
    let app = TestApp::empty(&[]).await;
    let head = "POST /graphql HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n";
    let size = 100_000_000_u64;

    for start in [r#"{"query":""#, r#"[{"query":""#, r#"{"extensions":{"persistedQuery":""#] {
        let declared = format!("{head}content-length: {size}\r\n\r\n{start}");
        let filler = " ".repeat(1100 * 1024);
        let chunked =
            format!("{head}transfer-encoding: chunked\r\n\r\n{size:x}\r\n{start}{filler}");
        for request in [declared, chunked] {
            let mut connection = app.node.raw(&request).await;
            app.anonymous().query(NORMAL).await;
            assert_eq!(connection.status().await, Some(413));
        }
    }

    // Only the header of a masked text frame.
    let header = [&[0x81, 0xff][..], &size.to_be_bytes(), &[1, 2, 3, 4]].concat();
    let mut socket = app.anonymous().socket().await;
    socket.0.get_mut().write_all(&header).await.unwrap();
    app.anonymous().query(NORMAL).await;
    assert_eq!(socket.close_code().await, 1009);
}

#[tokio::test]
async fn a_limit_admits_its_figure_and_names_the_one_beyond() {
    let fields = |count| format!("{{ {} }}", "__typename ".repeat(count));
    let nested = |depth: usize| {
        let (open, close) = ("srcPost { ".repeat(depth - 2), "} ".repeat(depth - 2));
        format!(r#"{{ post(id: "1") {{ {open} id {close} }} }}"#)
    };
    let app = TestApp::empty(&[]).await;
    let terse = TestApp::empty(&["--max-tokens", "50"]).await;

    for (app, limit, figure, within, beyond) in [
        (&app, "max-aliases", 200, aliases(200), aliases(201)),
        (&app, "max-depth", 20, nested(20), nested(21)),
        (&app, "max-fields", 2000, fields(2000), fields(2001)),
        (&terse, "max-tokens", 50, fields(48), fields(49)),
    ] {
        app.anonymous().query(&within).await;
        let message = refused(app.anonymous().send(&beyond).await, &[limit]).replace(',', "");
        let holds = |figure: i32| message.contains(&figure.to_string());
        assert!(holds(figure) && holds(figure + 1), "{message}");
    }
}

#[tokio::test]
async fn a_batch_is_bounded_and_shares_one_cost() {
    let app = TestApp::empty(&[]).await;
    let batch = |query: &str, size| Value::Array(vec![json!({ "query": query }); size]);
    assert!(answer(app.node.post(&batch(NORMAL, 10)), 200).await.0[9]["data"].is_object());
    refused(answer(app.node.post(&batch(NORMAL, 11)), 200).await, &["max-batch"]);

    // Doubling finds a query that costs over half the limit, whatever the prices are.
    let mut dearest = String::new();
    for size in [1, 2, 4, 8, 16, 32, 64, 100] {
        let query = format!(
            "{{ topics(first: {size}) {{ nodes {{ timeline(first: 100) {{ nodes {{
                reposts(first: 20) {{ nodes {{ id content }} }} }} }} }} }} }}"
        );
        if app.anonymous().send(&query).await.0["errors"].is_null() {
            dearest = query;
        }
    }
    app.anonymous().query(&dearest).await;
    let answers = answer(app.node.post(&batch(&dearest, 3)), 200).await.0;
    refused(Response(answers.get(2).unwrap_or(&answers).clone()), &["max-cost"]);
}

#[tokio::test]
async fn page_sizes_in_variables_count_towards_the_cost() {
    let app = TestApp::empty(&[]).await;
    let query = r#"query($n: Int = 100) { user(id: "1") { followers(first: $n) { nodes {
        followers(first: $n) { nodes { followers(first: $n) { nodes { name } } } } } } } }"#;
    let visitor = app.anonymous();
    visitor.try_send(query, json!({ "n": 2 })).await.unwrap().data();
    for variables in [json!({}), json!({ "n": 100 })] {
        refused(visitor.try_send(query, variables).await.unwrap(), &["max-cost"]);
    }
}

#[tokio::test]
async fn what_real_clients_send_is_admitted() {
    let mut community = Community::of(&["ann", "bob"]);
    for n in 0..50 {
        let original = community.post(1, "#news# @bob", second(n));
        community.repost(2, original, "look @ann", second(n + 50));
    }
    let app = TestApp::with(&community, &[]).await;

    let page = "{ publicTimeline(first: 100) { syncCursor pageInfo { hasNextPage endCursor }
            edges { cursor node { ...Card srcPost { ...Card } } } } }
        fragment Card on Post { __typename id content createdAt repostCount unavailable
            author { __typename id name displayName viewerFollows }
            segments { __typename kind text url topic { id title } user { id name } } }";
    let data = app.anonymous().query(page).await;
    assert_eq!(data["publicTimeline"]["edges"].as_array().unwrap().len(), 100);

    // The query of graphql-js, which unwraps nine levels of type.
    let introspection = format!(
        "{{ __schema {{ queryType {{ name }} mutationType {{ name }} subscriptionType {{ name }}
            types {{ ...Full }} directives {{ name description locations args {{ ...Input }} }} }} }}
        fragment Full on __Type {{ kind name description
            fields(includeDeprecated: true) {{ name description args {{ ...Input }}
                type {{ ...Ref }} isDeprecated deprecationReason }}
            inputFields {{ ...Input }} interfaces {{ ...Ref }} possibleTypes {{ ...Ref }}
            enumValues(includeDeprecated: true) {{ name description isDeprecated }} }}
        fragment Input on __InputValue {{ name description type {{ ...Ref }} defaultValue }}
        fragment Ref on __Type {{ kind name {} {} }}",
        "ofType { kind name ".repeat(9),
        "} ".repeat(9),
    );
    let data = app.anonymous().query(&introspection).await;
    assert_eq!(data["__schema"]["subscriptionType"]["name"], "Subscription");
}
