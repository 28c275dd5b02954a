//! The subgraph. `examples/embed` runs it behind the real gateway.

use serde_json::{Value, json};

use crate::support::{Actor, Community, Response, TestApp, second};

async fn entities(actor: &Actor, representations: Value) -> Response {
    let query = "query($all: [_Any!]!) { _entities(representations: $all) {
        ... on User { name } ... on Post { content author { name } } ... on Topic { title } ... on Comment { content }
    } }";
    actor.at_subgraph().try_send(query, json!({ "all": representations })).await.unwrap()
}

#[tokio::test]
async fn the_subgraph_is_apart_from_the_api_and_matches_its_snapshot() {
    let app = TestApp::empty(&["--federation"]).await;
    let (api, service) = (app.anonymous(), "{ _service { sdl } }");
    let sdl = api.at_subgraph().query(service).await["_service"]["sdl"].take();
    assert!(
        sdl == include_str!("../../subgraph.graphql"),
        "run `cargo run -- schema --subgraph > subgraph.graphql`"
    );
    api.send(service).await.fails_with("BAD_USER_INPUT");
    api.at_subgraph().send(r#"{ node(id: "VXNlcjox") { id } }"#).await.fails_with("BAD_USER_INPUT");

    let without = TestApp::empty(&[]).await;
    assert_eq!(without.node.get("/subgraph").send().await.unwrap().status(), 404);
}

#[tokio::test]
async fn entities_obey_sight_and_fail_one_by_one() {
    let (_app, key) = TestApp::with_key(&["--federation"]).await;
    let ann = key.upsert("a", "ann").await;
    ann.post("#news#").await;
    let secret = ann.post_for("ONLY_ME", "secret").await;
    let comment = ann.comment(secret, None, "too").await;
    let all = json!([
        { "__typename": "User", "id": "VXNlcjox" }, { "__typename": "User", "externalId": "a" }, { "__typename": "User", "externalId": "b" },
        { "__typename": "Topic", "id": 1 }, { "__typename": "Post", "id": secret }, { "__typename": "Comment", "id": comment },
    ]);
    let user = json!({ "name": "ann" });
    let seen = |post, comment| json!({ "_entities": [user, user, null, { "title": "news" }, post, comment] });

    assert_eq!(entities(&key, all.clone()).await.data(), seen(Value::Null, Value::Null));
    assert_eq!(
        entities(&ann, all).await.data(),
        seen(json!({ "content": "secret", "author": user }), json!({ "content": "too" }))
    );
    let Response(mixed) =
        entities(&ann, json!([{ "__typename": "Token" }, { "__typename": "User", "id": 1 }, 7]))
            .await;
    assert_eq!(mixed["data"]["_entities"], json!([null, user, null]));
    assert_eq!(mixed["errors"][1]["path"], json!(["_entities", 2]));
}

#[tokio::test]
async fn entities_are_batched_and_cost_by_their_number() {
    let mut community = Community::default();
    for n in 0..300 {
        let uid = community.user(&format!("user{n}"));
        community.post(uid, "hello", second(n));
    }
    let app = TestApp::with(&community, &["--federation", "--max-cost", "2000"]).await;
    let posts =
        |count| Value::from_iter((1..=count).map(|id| json!({ "__typename": "Post", "id": id })));

    let before = app.node.statements().await;
    assert_eq!(
        entities(&app.anonymous(), posts(300)).await.data()["_entities"][299]["author"]["name"],
        "user299"
    );
    assert!(app.node.statements().await - before < 20);
    assert!(
        entities(&app.anonymous(), posts(700))
            .await
            .fails_with("BAD_USER_INPUT")
            .contains("--max-cost")
    );
}
