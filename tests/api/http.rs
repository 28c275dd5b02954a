//! GraphQL over HTTP: methods, statuses, persisted queries, CORS and overload.

use flate2::read::GzDecoder;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{TestApp, answer, eventually, get_path, persisted, turned_away};

const QUERY: &str = "{ __typename }";
const WRITE: &str = r#"mutation { createPost(input: { content: "hi" }) { post { tid } } }"#;

fn body(query: &str) -> Value {
    json!({ "query": query })
}

#[tokio::test]
async fn get_runs_queries_and_never_mutations() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let get = |body| app.node.get(&get_path(&body)).bearer_auth(ann.token.as_ref().unwrap());
    let query = "query A { __typename } query B($n: String) { user(name: $n) { name } }";
    let request = json!({ "query": query, "operationName": "B", "variables": { "n": "ann" } });
    assert_eq!(answer(get(request), 200).await.data()["user"]["name"], "ann");

    let apq = json!({ "query": WRITE, "extensions": persisted(WRITE) });
    answer(app.node.post(&apq), 200).await.fails_with("UNAUTHENTICATED");
    for request in [body(WRITE), json!({ "extensions": persisted(WRITE) })] {
        assert_eq!(get(request).send().await.unwrap().status(), 405);
    }
    assert_eq!(app.db.count("posts").await, 0);
}

#[tokio::test]
async fn the_status_of_a_request_error_follows_accept() {
    let app = TestApp::empty(&[]).await;
    let variable = "query($n: Int) { topics(first: $n) { nodes { id } } }";
    let bad_variable = json!({ "query": variable, "variables": { "n": "many" } });
    for request in [body("{"), body("{ nothing }"), bad_variable] {
        for (accept, status) in
            [("application/json", 200), ("*/*", 200), ("application/graphql-response+json", 400)]
        {
            let response = answer(app.node.post(&request).header("accept", accept), status).await;
            assert_eq!(response.0.get("data"), None, "{request}");
            response.fails_with("BAD_USER_INPUT");
        }
    }
}

#[tokio::test]
async fn a_body_must_be_small_and_json() {
    let app = TestApp::empty(&["--max-body-size", "1KiB"]).await;
    let json = body(QUERY).to_string();
    for (content_type, text, status) in [
        ("application/json", format!("{json:1024}"), 200),
        ("application/json", format!("{json:1025}"), 413),
        ("application/json", "{".to_owned(), 400),
        ("text/plain", json, 415),
    ] {
        let request = app.node.endpoint.request(Method::POST, "/graphql");
        let response = request.header("content-type", content_type).body(text).send().await;
        assert_eq!(response.unwrap().status(), status);
    }
}

#[tokio::test]
async fn a_persisted_query_misses_then_hits() {
    let app = TestApp::empty(&[]).await;
    for (over_get, query) in [(false, "{ a: __typename }"), (true, "{ a: __typename  }")] {
        let send = |body: &Value| {
            answer(if over_get { app.node.get(&get_path(body)) } else { app.node.post(body) }, 200)
        };
        let by_hash = json!({ "extensions": persisted(query) });

        let forged = json!({ "query": QUERY, "extensions": persisted(query) });
        let refusal: Value = app.node.post(&forged).send().await.unwrap().json().await.unwrap();
        assert!(refusal["errors"].is_array() && refusal["data"].is_null(), "{refusal}");

        let message = send(&by_hash).await.fails_with("PERSISTED_QUERY_NOT_FOUND");
        assert_eq!(message, "PersistedQueryNotFound");
        send(&json!({ "query": query, "extensions": persisted(query) })).await.data();
        assert_eq!(send(&by_hash).await.data(), json!({ "a": "Query" }));
    }
}

#[tokio::test]
async fn a_batch_is_answered_in_order_and_fails_one_by_one() {
    let app = TestApp::empty(&[]).await;
    let batch = json!([body("{ a: __typename }"), body("{"), body("{ b: __typename }")]);
    let answers = answer(app.node.post(&batch), 200).await.0;
    assert_eq!(answers[0]["data"], json!({ "a": "Query" }));
    assert_eq!(answers[1]["errors"][0]["extensions"]["code"], "BAD_USER_INPUT");
    assert_eq!(answers[2]["data"], json!({ "b": "Query" }));
}

#[tokio::test]
async fn large_answers_are_compressed_for_clients_that_ask() {
    let app = TestApp::empty(&[]).await;
    let large = body("{ __schema { types { name description } } }");
    let aliases = (0..40).map(|n| format!("a{n}: __schema {{ types {{ name description }} }}"));
    let huge = body(&format!("{{ {} }}", aliases.collect::<String>()));
    for (request, accepted, coding) in [
        (&large, "gzip", Some("gzip")),
        (&large, "gzip, deflate, br, zstd", Some("zstd")),
        (&large, "ZSTD;q=0.5, GZIP", Some("gzip")),
        (&large, "zstd;q=0", None),
        (&large, "gzip;Q=0", None),
        (&large, "identity", None),
        (&large, "identity, gzip;q=0.1", None),
        (&large, "*", Some("gzip")),
        (&large, "*, gzip;q=0", None),
        (&large, "br\nzstd", Some("zstd")),
        (&large, "zstd, identity;q=0", Some("zstd")),
        (&large, "*;q=0", None),
        (&body(QUERY), "zstd, *;q=0", None),
        (&huge, "gzip, zstd", Some("gzip")),
        (&json!([large]), "gzip, zstd", Some("gzip")),
        (&body(QUERY), "gzip, zstd", None),
    ] {
        let plain = app.node.post(request).send().await.unwrap().bytes().await.unwrap();
        let asking = (accepted.lines())
            .fold(app.node.post(request), |asking, line| asking.header("accept-encoding", line));
        let response = asking.send().await.unwrap();
        assert_eq!(response.status(), 200, "{accepted}");
        let headers = response.headers().clone();
        let sent = response.bytes().await.unwrap();

        assert_eq!(
            headers.get("content-encoding").map(|it| it.to_str().unwrap()),
            coding,
            "{accepted}"
        );
        let varies = headers.get_all("vary").iter().filter(|&it| it == "accept-encoding").count();
        assert!(coding.is_none() || (varies == 1 && sent.len() < plain.len()), "{accepted}");
        let decoded = match coding {
            Some("gzip") => std::io::read_to_string(GzDecoder::new(&sent[..])).unwrap().into(),
            Some(_) => zstd::decode_all(&sent[..]).unwrap(),
            None => sent.to_vec(),
        };
        assert_eq!(decoded, plain, "{accepted}");
    }
}

#[tokio::test]
async fn cors_allows_only_the_configured_origins() {
    let origins = ["http://localhost:5173", "https://app.example", "http://localhost.example"];
    for (flags, allowed) in [
        (&[][..], [true, false, false]),
        (&["--cors-origins", "https://a.example,https://app.example"], [false, true, false]),
        (&["--cors-origins", "*"], [true, true, true]),
    ] {
        let app = TestApp::empty(flags).await;
        for (origin, allowed) in origins.into_iter().zip(allowed) {
            let preflight = (app.node.endpoint.request(Method::OPTIONS, "/graphql"))
                .header("access-control-request-method", "POST")
                .header("access-control-request-headers", "authorization,content-type");
            for request in [preflight, app.node.post(&body(QUERY))] {
                let response = request.header("origin", origin).send().await.unwrap();
                let header = response.headers().get("access-control-allow-origin");
                let granted = header.is_some_and(|value| value == origin || value == "*");
                assert_eq!(granted, allowed, "{origin} under {flags:?}");
                let credentials = response.headers().get("access-control-allow-credentials");
                assert_eq!(credentials.is_some(), !flags.contains(&"*"));
            }
        }
    }
}

#[tokio::test]
async fn the_playground_can_be_turned_off() {
    for (setting, status) in [("on", 200), ("off", 404)] {
        let app = TestApp::empty(&["--playground", setting]).await;
        assert_eq!(app.node.get("/").send().await.unwrap().status(), status);
        app.anonymous().query(QUERY).await;
    }
}

#[tokio::test]
async fn a_client_that_never_finishes_its_headers_is_dropped() {
    let app = TestApp::empty(&["--header-timeout", "200ms"]).await;
    let status = app.node.raw("POST /graphql HTTP/1.1\r\nhost: loc").await.status().await;
    assert!(matches!(status, None | Some(408)), "{status:?}");
}

#[tokio::test]
async fn requests_beyond_the_limit_are_shed_until_there_is_room() {
    let flags = ["--max-requests", "1", "--request-timeout", "60s"];
    let (app, [ann]) = TestApp::with_users(["ann"], &flags).await;
    let status = async || app.node.post(&body(QUERY)).send().await.unwrap().status();
    ann.query("{ viewer { id } }").await;
    let lock = app.db.block_writes().await;

    // The write may itself be shed while a probe is in flight.
    let write =
        eventually("the write is served", async || ann.send(WRITE).await.0["errors"].is_null());
    let probe = async {
        eventually("the write takes the only place", async || status().await == 503).await;
        turned_away(app.node.post(&body(QUERY)), 503, "UNAVAILABLE").await;
        lock.rollback().await.unwrap();
    };
    tokio::join!(write, probe);

    eventually("there is room", async || status().await == 200).await;
}

#[tokio::test]
async fn a_write_that_times_out_is_not_safe_to_retry() {
    let (app, [ann]) = TestApp::with_users(["ann"], &["--request-timeout", "1s"]).await;
    let lock = app.db.block_writes().await;

    let response = ann.send(WRITE).await;

    lock.rollback().await.unwrap();
    assert_eq!(response.0["errors"][0]["extensions"]["retrySafe"], false, "{response:?}");
    response.fails_with("UNAVAILABLE");
}

#[tokio::test]
async fn an_answer_says_on_request_where_in_the_log_it_was_read() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let positions = async |query: &str| {
        let body = json!({ "query": query, "extensions": { "positions": true } });
        let answer = ann.request().json(&body).send().await.unwrap();
        let answer: serde_json::Value = answer.json().await.unwrap();
        serde_json::from_value::<[i64; 2]>(answer["extensions"]["positions"].clone()).unwrap()
    };
    let before = positions("{ viewer { postCount } }").await;
    let write =
        positions(r#"mutation { createPost(input: { content: "a" }) { __typename } }"#).await;
    let after = positions("{ viewer { postCount } }").await;
    assert!(before[1] < write[0] && [before, write, after].as_flattened().is_sorted());
    assert_eq!(ann.send("{ syncCursor }").await.0.get("extensions"), None);
}

#[tokio::test]
async fn another_site_s_page_opens_no_socket_with_a_cookie() {
    let app = TestApp::empty(&["--cors-origins", "https://app.example"]).await;
    for (origin, cookie, status) in [
        ("https://evil.example", "cookie: admitted=1\r\n", 403),
        ("https://evil.example", "", 101),
        ("https://app.example", "cookie: admitted=1\r\n", 101),
        ("https://feed.example", "cookie: admitted=1\r\n", 101),
    ] {
        let upgrade = format!(
            "GET /graphql HTTP/1.1\r\nhost: feed.example\r\nconnection: upgrade\r\nupgrade: websocket\r\n\
             sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\
             origin: {origin}\r\n{cookie}\r\n"
        );
        assert_eq!(app.node.raw(&upgrade).await.status().await, Some(status), "{origin}");
    }
}
