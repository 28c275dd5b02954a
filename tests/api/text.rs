//! The rules for topics, mentions and links, as a client meets them in `segments`.

use serde_json::json;

use crate::support::{Actor, Community, List, TestApp, TestDatabase};

/// The post's text with each linked segment as `[KIND text -> target]`.
async fn rendered(reader: &Actor, tid: i64) -> String {
    let fields = "content segments { kind text url topic { title } user { name } }";
    let post = reader.fetch("post", tid, fields).await;
    let (mut joined, mut rendered) = (String::new(), String::new());
    for segment in post["segments"].as_array().unwrap() {
        let (kind, text) = (segment["kind"].as_str().unwrap(), segment["text"].as_str().unwrap());
        let targets = [&segment["url"], &segment["topic"]["title"], &segment["user"]["name"]];
        let target: String = targets.iter().filter_map(|target| target.as_str()).collect();
        joined += text;
        rendered += &match kind {
            "TEXT" => format!("{text}{target}"),
            _ => format!("[{kind} {text} -> {target}]"),
        };
    }
    assert_eq!(post["content"], joined);
    rendered
}

#[tokio::test]
async fn segments_mark_what_links() {
    let (_app, [ann, ..]) = TestApp::with_users(["ann", "张三", "Scout", "163"], &[]).await;

    for (content, expected) in [
        ("看https://a.cn/x#y。好", "看[LINK https://a.cn/x#y -> https://a.cn/x#y]。好"),
        ("see http://a.cn/@ann#b#c.", "see [LINK http://a.cn/@ann#b#c -> http://a.cn/@ann#b#c]."),
        ("今天#上海 天气#好", "今天[TOPIC #上海 天气# -> 上海 天气]好"),
        ("#C++#＃🎉＃", "[TOPIC #C++# -> C++][TOPIC ＃🎉＃ -> 🎉]"),
        ("//@张三:好", "//[MENTION @张三 -> 张三]:好"),
        ("cc＠张三 ", "cc[MENTION ＠张三 -> 张三] "),
        ("交给@scout处理", "交给[MENTION @scout -> Scout]处理"),
        ("@annさん@ann님", "[MENTION @ann -> ann]さん[MENTION @ann -> ann]님"),
        ("按#\u{FE0F}\u{20E3}键#帮助#", "按#\u{FE0F}\u{20E3}键[TOPIC #帮助# -> 帮助]"),
        ("http://bü.de/é/杭州。", "[LINK http://bü.de/é/杭州 -> http://bü.de/é/杭州]。"),
        (
            "http://a.cn/p//@张三:",
            "[LINK http://a.cn/p -> http://a.cn/p]//[MENTION @张三 -> 张三]:",
        ),
        ("#ask @ann now#", "#ask [MENTION @ann -> ann] now#"),
    ] {
        assert_eq!(rendered(&ann, ann.post(content).await).await, expected);
    }
    let overlong_title = format!("#{}#", "长".repeat(101));
    for plain in [
        "x@163.com",
        "王五@163.com",
        "andré@163.com",
        "C# and F#",
        "#a #b",
        "#",
        "##",
        "#a\nb#",
        "@张三你好",
        "@nobody",
        &overlong_title,
    ] {
        assert_eq!(rendered(&ann, ann.post(plain).await).await, plain);
    }
}

#[tokio::test]
async fn the_topic_style_rules_posts_comments_and_imports_and_clients_are_told_of_it() {
    let content = "#run #长 跑# #1";
    for (style, titles) in
        [("paired", vec!["长 跑"]), ("hashtag", vec!["run", "长"]), ("both", vec!["run", "长 跑"])]
    {
        let (db, mut community) = (TestDatabase::new().await, Community::of(&["ann"]));
        let imported = community.post(1, content, 1_700_000_000_000);
        let folder = community.to_csv();
        db.run(&["import", folder.path().to_str().unwrap(), "--topic-style", style])
            .await
            .succeeds();
        let app = TestApp::on(db, &["--topic-style", style]).await;
        let [ann] = app.actors(["ann"]).await;

        let input = json!({ "postId": imported.to_string(), "content": content });
        let comment =
            ann.mutate("createComment", input, "comment { segments { topic { title } } }");
        let mut texts = vec![comment.await.accepted()["comment"].take()];
        for tid in [imported, ann.post(content).await] {
            texts.push(ann.fetch("post", tid, "segments { topic { title } }").await);
        }

        for text in texts {
            let segments = text["segments"].as_array().unwrap().iter();
            assert_eq!(
                Vec::from_iter(segments.filter_map(|it| it["topic"]["title"].as_str())),
                titles
            );
        }
        let told = ann.query("{ instance { topicStyle } }").await;
        assert_eq!(told["instance"]["topicStyle"], style.to_uppercase());
    }
}

#[tokio::test]
async fn a_stored_link_stays_though_an_address_now_reaches_over_it() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let tid = ann.post("http://a.cn/  @ann").await;

    app.db.execute("UPDATE posts SET content = 'http://a.cn/é@ann'").await;
    app.node.restart().await;

    assert_eq!(
        rendered(&ann, tid).await,
        "[LINK http://a.cn/é -> http://a.cn/é][MENTION @ann -> ann]"
    );
}

#[tokio::test]
async fn text_that_shows_nothing_or_hides_its_size_is_refused() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let heavy = |marks: usize| format!("a{}", "\u{301}".repeat(marks));

    ann.try_post("\u{2800}").await.refused("BLANK");
    for (input, code) in [
        (json!({ "displayName": "\u{2800}" }), "BLANK"),
        (json!({ "displayName": "a\u{2028}b" }), "INVALID"),
        (json!({ "displayName": "a\u{2029}b" }), "INVALID"),
        (json!({ "displayName": heavy(3_000) }), "TOO_LONG"),
        (json!({ "bio": heavy(10_000) }), "TOO_LONG"),
    ] {
        ann.mutate("updateProfile", input, "").await.refused(code);
    }
    let families = "👨\u{200D}👩\u{200D}👧\u{200D}👦".repeat(50);
    ann.mutate("updateProfile", json!({ "displayName": families }), "").await.accepted();
}

#[tokio::test]
async fn titles_are_one_topic_across_case_and_width_but_not_across_accents() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    for title in ["Rust", "ｒｕｓｔ", "RUST", "a b", "A  B", "Zähler", "Zahler", "🎉", "🎊"]
    {
        ann.post(&format!("#{title}#")).await;
    }

    for (asked, title, total) in [
        ("rust", "Rust", 3),
        ("a b", "a b", 2),
        ("zähler", "Zähler", 1),
        ("zahler", "Zahler", 1),
        ("🎊", "🎊", 1),
    ] {
        let data = ann.query(&format!(r#"{{ topic(title: "{asked}") {{ title total }} }}"#)).await;
        assert_eq!(data["topic"], json!({ "title": title, "total": total }));
    }
    assert_eq!(app.db.count("topics").await, 6);
}

#[tokio::test]
async fn the_longest_titles_stay_apart() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;

    // Each is 400 bytes, more than a key column holds.
    for last in ["🎊", "🎈"] {
        let title = "🎉".repeat(99) + last;
        let tid = ann.post(&format!("#{title}#")).await;
        assert_eq!(rendered(&ann, tid).await, format!("[TOPIC #{title}# -> {title}]"));
    }

    assert_eq!(app.db.ints("SELECT total FROM topics").await, [1, 1]);
}

#[tokio::test]
async fn a_topic_or_user_named_twice_counts_once() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;

    let tid = ann.post("#Rust# @bob #rust# @BOB").await;

    assert_eq!(
        ann.fetch("post", tid, "topics { total } mentionedUsers { name }").await,
        json!({ "topics": [{ "total": 1 }], "mentionedUsers": [{ "name": "bob" }] }),
    );
    assert_eq!(bob.first_page(List::Mentions(bob.uid())).await.tids, [tid]);
    assert_eq!(
        rendered(&ann, tid).await,
        "[TOPIC #Rust# -> Rust] [MENTION @bob -> bob] [TOPIC #rust# -> Rust] [MENTION @BOB -> bob]",
    );
}

#[tokio::test]
async fn a_name_registered_later_stays_text() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let early = ann.post("hi @bob").await;

    let bob = app.register("bob").await;
    let late = ann.post("hi @bob").await;
    app.node.restart().await;

    assert_eq!(rendered(&ann, early).await, "hi @bob");
    assert_eq!(bob.first_page(List::Mentions(bob.uid())).await.tids, [late]);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn only_the_first_256_topics_link() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;

    let tid = ann.post(&(1..=257).map(|n| format!("#t{n}# ")).collect::<String>()).await;

    assert!(rendered(&ann, tid).await.ends_with("[TOPIC #t256# -> t256] #t257# "));
    assert_eq!(app.db.count("topics").await, 256);
}

#[tokio::test]
async fn line_ends_become_lf() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;

    let tid = ann.post("a\r\nb\rc\n\td").await;

    assert_eq!(rendered(&ann, tid).await, "a\nb\nc\n\td");
}

#[tokio::test]
async fn length_is_counted_in_grapheme_clusters() {
    for (flags, limit) in [(&[][..], 5000), (&["--max-post-length", "140"], 140)] {
        let (_app, [ann]) = TestApp::with_users(["ann"], flags).await;
        let longest = "👍🏽".repeat(limit);

        assert_eq!(rendered(&ann, ann.post(&longest).await).await, longest);
        ann.try_post(&format!("{longest}!")).await.refused("TOO_LONG");
        assert_eq!(
            ann.query("{ instance { maxPostLength registrationOpen } }").await["instance"],
            json!({ "maxPostLength": limit, "registrationOpen": true }),
        );
    }
}
