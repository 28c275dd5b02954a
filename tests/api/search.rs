//! Searching posts, users and topics.

use serde_json::{Value, json};

use crate::support::{Actor, Community, TestApp, numbers, second};

/// Every result's row number, read three at a time.
async fn search(actor: &Actor, field: &str, id: &str, words: &str) -> Vec<i64> {
    search_by(3, actor, field, id, words).await
}

async fn search_by(size: usize, actor: &Actor, field: &str, id: &str, words: &str) -> Vec<i64> {
    let query = format!(
        "query($words: String!, $after: String) {{ found: {field}(query: $words, first: {size}, after: $after) {{
            nodes {{ {id} }} pageInfo {{ hasNextPage endCursor }} }} }}"
    );
    let (mut found, mut after) = (Vec::new(), Value::Null);
    loop {
        let page =
            actor.try_send(&query, json!({ "words": words, "after": after })).await.unwrap().data()
                ["found"]
                .take();
        found.extend(numbers(&page["nodes"], id));
        if page["pageInfo"]["hasNextPage"] == false {
            return found;
        }
        after = page["pageInfo"]["endCursor"].clone();
    }
}

const TEXTS: [&str; 9] = [
    "数据库很快",
    "数据在据库里",
    "库",
    "a DataBase of ＲＵＳＴ",
    "100% sure",
    "snake_case and \"quotes\" o'clock",
    "+plus -minus (a*b) NEAR OR \\",
    "🎉 the 数据库",
    "the end",
];

/// Posts 1 to 9 hold `TEXTS`, in the reverse order of time. With `filler`, they lie beyond the
/// first glance, so that it is the index that finds them.
async fn scene(filler: i64) -> (TestApp, [Actor; 2]) {
    let mut community = Community::of(&["ann", "bob"]);
    for (age, text) in (0..).zip(TEXTS) {
        community.post(1, text, second(100 - age));
    }
    for n in 0..filler {
        community.post(2, "zzz", second(200 + n));
    }
    let app = TestApp::with(&community, &[]).await;
    let actors = app.actors(["ann", "bob"]).await;
    (app, actors)
}

#[tokio::test]
async fn a_word_finds_the_posts_that_hold_that_run_of_characters() {
    for filler in [0, 120] {
        let (_app, [ann, _]) = scene(filler).await;
        for (words, expected) in [
            ("数据库", &[1, 8][..]),
            ("数据", &[1, 2, 8]),
            ("库", &[1, 2, 3, 8]),
            ("tabas", &[4]),
            ("rust", &[4]),
            ("the", &[8, 9]),
            ("数据库 THE", &[8]),
            ("🎉", &[8]),
            ("%", &[5]),
            ("_", &[6]),
            ("\"quotes\"", &[6]),
            ("o'c", &[6]),
            ("-minus", &[7]),
            ("(a*b) OR \\", &[7]),
            ("库据", &[]),
            ("\0", &[]),
        ] {
            assert_eq!(
                search(&ann, "searchPosts", "tid", words).await,
                expected,
                "{words:?} behind {filler}"
            );
        }
    }
}

#[tokio::test]
async fn search_follows_writes_and_the_viewers_mutes() {
    let (app, [ann, bob]) = scene(120).await;
    let new = bob.post("又一个数据库").await;
    ann.delete(1).await;
    assert_eq!(search(&bob, "searchPosts", "tid", "数据库").await, [new, 8]);
    bob.on_user("muteUser", 1).await;
    assert_eq!(search(&bob, "searchPosts", "tid", "数据库").await, [new]);
    assert_eq!(search(&bob, "searchUsers", "uid", "ann").await, [0; 0]);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn users_and_topics_are_found_by_any_part_of_their_names() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "张三丰"], &[]).await;
    ann.mutate("updateProfile", json!({ "displayName": "三文鱼" }), "").await.accepted();
    assert_eq!(search(&ann, "searchUsers", "uid", "三").await, [2, 1]);
    ann.mutate("updateProfile", json!({ "displayName": "Salmon" }), "").await.accepted();
    assert_eq!(search(&ann, "searchUsers", "uid", "三").await, [2]);
    assert_eq!(search(&ann, "searchUsers", "uid", "ALM").await, [1]);

    bob.post("#上海天气#").await;
    let only = bob.post("#天气预报#").await;
    assert_eq!(search(&ann, "searchTopics", "kid", "天气").await, [2, 1]);
    bob.delete(only).await;
    assert_eq!(search(&ann, "searchTopics", "kid", "天气").await, [1]);
    ann.send(r#"{ searchTopics(query: " ") { nodes { id } } }"#).await.fails_with("BAD_USER_INPUT");
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn check_puts_a_post_back_in_the_index() {
    let (app, [ann, _]) = scene(120).await;
    let id = if app.db.url.starts_with("sqlite") { "rowid" } else { "id" };
    app.db.execute(&format!("DELETE FROM post_terms WHERE {id} = 1")).await;
    assert_eq!(search(&ann, "searchPosts", "tid", "数据库").await, [8]);
    assert!(
        app.db
            .run(&["check", "--repair"])
            .await
            .succeeds()
            .contains("post 1: it is missing from the search index")
    );
    assert_eq!(search(&ann, "searchPosts", "tid", "数据库").await, [1, 8]);
}

/// Ends the eras that are open, as 16,384 posts would.
async fn end_eras(app: &TestApp) {
    app.db.execute("UPDATE search_eras SET room = 0").await;
    // A node reads them again only after someone else's write.
    app.actors(["ann"]).await;
}

#[tokio::test]
async fn results_are_those_of_a_scan_however_the_eras_lie() {
    let mut community = Community::of(&["ann"]);
    let app = TestApp::with(&community, &[]).await;
    let mut posts = Vec::new();
    // Each import is an era, with posts from and to these seconds: in order, nested and overlapping.
    let eras =
        [(0, 9), (10, 309), (400, 409), (5, 450), (410, 410), (410, 419), (405, 415), (500, 650)];
    for (era, (from, to)) in eras.into_iter().enumerate() {
        for time in (from..=to).step_by(if era == 3 { 40 } else { 1 }) {
            let words = [("once", era == 1), ("rare", time % 101 == 5), ("always", era < 7)];
            let text: String = words.iter().filter(|it| it.1).map(|it| it.0).chain(["."]).collect();
            posts.push((time, community.post(1, &text, second(time)), text));
        }
        app.db.import(&community).await.succeeds();
        end_eras(&app).await;
    }
    posts.sort_unstable_by(|a, b| b.cmp(a));
    let visitor = app.anonymous();

    for word in ["once", "rare", "always", "cerar", "eal", "onceonce", "absent"] {
        let expected = Vec::from_iter(posts.iter().filter(|it| it.2.contains(word)).map(|it| it.1));
        let found =
            search_by(if word == "rare" { 2 } else { 45 }, &visitor, "searchPosts", "tid", word);
        assert_eq!(found.await, expected, "{word}");
    }
}

#[tokio::test]
async fn a_search_reads_eras_together_and_no_text_that_has_only_the_words_pairs() {
    let mut community = Community::of(&["ann"]);
    (0..2000).for_each(|n| _ = community.post(1, "release", second(n)));
    let app = TestApp::with(&community, &[]).await;
    let [ann] = app.actors(["ann"]).await;
    for _ in 0..20 {
        end_eras(&app).await;
        ann.post_many(6, "zzz").await;
    }
    assert_eq!(app.db.count("search_eras").await, 21);

    for (word, count, most) in [("releaselease", 0, 7), ("release", 20, 14)] {
        let query = format!(r#"{{ it: searchPosts(query: "{word}") {{ nodes {{ tid }} }} }}"#);
        ann.query(&query).await;
        let before = app.node.statements().await;
        assert_eq!(numbers(&ann.query(&query).await["it"]["nodes"], "tid").len(), count);
        let statements = app.node.statements().await - before;
        assert!(statements <= most, "{word}: {statements}");
    }
}
