//! The word list.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Actor, TestApp, csv_folder, eventually, from_now, global_id};

async fn scene() -> (TestApp, Actor, Actor) {
    let (app, key) = TestApp::with_key(&[]).await;
    let ann = key.upsert("a", "ann").await;
    (app, key, ann)
}

async fn code_for(author: &Actor, content: &str) -> Value {
    author.try_post(content).await.0["userErrors"][0]["code"].clone()
}

#[tokio::test]
async fn matching_sees_through_disguises_and_keeps_to_whole_words() {
    let (_app, key, ann) = scene().await;
    key.add_words("REFUSE", &["Spam", "代开发票", "buy  now", "🖕", "c++", "加 vx"]).await;
    key.add_words("HOLD", &["maybe"]).await;
    for refused in [
        "SPAM!",
        "ｓｐａｍ",
        "发spam了",
        "spam_bot",
        "sp\u{200b}am",
        "more\u{200b}spam",
        "𝐬𝐩𝐚𝐦",
        "#spam#",
        "maybe spam",
        "Buy\nnow",
        "请代 开-发*票吧",
        "代\n开🎉发\u{200d}票",
        "代\u{336}开\u{336}发\u{336}票",
        "你🖕好",
        "I like C++.",
        "加VX",
        "加.vx",
    ] {
        assert_eq!(code_for(&ann, refused).await, "FORBIDDEN_WORDS", "{refused}");
    }
    for allowed in ["spammer", "antispam", "s p a m", "spam2", "代开a发票", "buy nowhere", "abc++"]
    {
        assert_eq!(code_for(&ann, allowed).await, Value::Null, "{allowed}");
    }
    assert_eq!(code_for(&ann, "Maybe.").await, "HELD_FOR_REVIEW");
    assert!(
        !ann.try_post("spam")
            .await
            .refused("FORBIDDEN_WORDS")
            .to_string()
            .to_lowercase()
            .contains("spam")
    );
}

#[tokio::test]
async fn a_disguise_is_refused_and_an_accident_is_not() {
    let (_app, key, ann) = scene().await;
    #[rustfmt::skip]
    let entries = [
        "外挂", "代开发票", "don", "ai", "casino", "don't pay", "rt.example", "“cunt”,", "cặc", "казино",
        "сор", "幹", "\"学习，向上\"",
    ];
    key.add_words("REFUSE", &entries).await;
    for refused in [
        "外。挂",
        "请代。开。发。票吧",
        "卖外 挂啦",
        "代丶开丶发丶票",
        "代開發票",
        "cásino",
        "сasinо",
        "CАSІNO",
        "c\u{336}a\u{336}s\u{336}i\u{336}n\u{336}o\u{336}",
        "the casino’s door",
        "'casino'",
        "don’t pay",
        "https://www.rt.example/x",
        "see rt.example.",
        "CẶC",
        "кaзинo",
        "好好学习，向上吧",
        "Кaзино",
        "CASIΝO",
        "сａｓｉｎо",
        "buy\u{200b}сasino",
        "c\u{336}ặ\u{336}c\u{336}",
        "出售代开#发票",
        "代开，发票联系我",
        "幹!",
        "cunt",
        "https://rt。example/x",
        "https://rt%2Eexample",
    ] {
        assert_eq!(code_for(&ann, refused).await, "FORBIDDEN_WORDS", "{refused}");
    }
    for allowed in [
        "他站在门外。挂画的人还没来。",
        "他站在门外，挂画的人还没来",
        "门外\n挂画",
        "I don't know",
        "j’ai faim",
        "https://my-rt.example",
        "https://rt.example.org",
        "casino88",
        "các bạn",
        "a cop",
        "需要代开。发票已寄出",
        "餅乾很干净",
    ] {
        assert_eq!(code_for(&ann, allowed).await, Value::Null, "{allowed}");
    }
    for field in ["name", "displayName"] {
        for name in ["casino88", "CasinoKing", "myCasino", "VIPCasino", "8cAsIno8"] {
            ann.mutate("updateProfile", json!({ field: name }), "")
                .await
                .refused("FORBIDDEN_WORDS");
        }
        ann.mutate("updateProfile", json!({ field: "Scunthorpe" }), "").await.accepted();
    }
    let several = json!({ "words": ["foo, bar，测试"], "action": "REFUSE" });
    let refusal = key.mutate("addWords", several, "").await.refused("INVALID");
    assert!(refusal.to_string().contains("give each its own entry"));
    key.mutate("removeWords", json!({ "words": ["学习，向上"] }), "").await.accepted();
    ann.post("学习，向上").await;
}

/// A mutation, an input in which `$` stands for a word, the input field, and what `HOLD` does there.
#[rustfmt::skip]
const SCREENED: &[(&str, &str, &str, &str)] = &[
    ("createCommunity", r#"name: "$""#, "CreateCommunityInput.name", "FORBIDDEN_WORDS"),
    ("createCommunity", r#"name: "a", description: "$""#, "CreateCommunityInput.description", "FORBIDDEN_WORDS"),
    ("createCommunity", r#"name: "a", pictureUrl: "https://example.com/$""#, "CreateCommunityInput.pictureUrl", "FORBIDDEN_WORDS"),
    ("updateCommunity", r#"communityId: CLUB, name: "$""#, "UpdateCommunityInput.name", "FORBIDDEN_WORDS"),
    ("updateCommunity", r#"communityId: CLUB, name: "a", description: "$""#, "UpdateCommunityInput.description", "FORBIDDEN_WORDS"),
    ("updateCommunity", r#"communityId: CLUB, name: "a", pictureUrl: "https://example.com/$""#, "UpdateCommunityInput.pictureUrl", "FORBIDDEN_WORDS"),
    ("upsertCommunity", r#"externalId: "c", name: "$""#, "UpsertCommunityInput.name", "FORBIDDEN_WORDS"),
    ("upsertCommunity", r#"externalId: "c", name: "a", description: "$""#, "UpsertCommunityInput.description", "FORBIDDEN_WORDS"),
    ("upsertCommunity", r#"externalId: "c", name: "a", pictureUrl: "https://example.com/$""#, "UpsertCommunityInput.pictureUrl", "FORBIDDEN_WORDS"),
    ("createPost", r#"content: "$""#, "CreatePostInput.content", "HELD_FOR_REVIEW"),
    ("createPost", r#"data: { a: ["\n$"] }"#, "CreatePostInput.data", "HELD_FOR_REVIEW"),
    ("createPost", r#"attachments: { url: "https://example.com/", alt: "$" }"#, "AttachmentInput.alt", "HELD_FOR_REVIEW"),
    ("createPost", r#"attachments: { url: "https://$.example/" }"#, "AttachmentInput.url", "HELD_FOR_REVIEW"),
    ("createPost", r#"attachments: { url: "https://example.com/", thumbnailUrl: "https://$.example/" }"#, "AttachmentInput.thumbnailUrl", "HELD_FOR_REVIEW"),
    ("createPost", r#"poll: { options: ["a", "$"], endsAt: TOMORROW }"#, "PollInput.options", "HELD_FOR_REVIEW"),
    ("editPost", r#"postId: 1, pollOptions: ["a", "$"]"#, "EditPostInput.pollOptions", "HELD_FOR_REVIEW"),
    ("repost", r#"postId: 1, content: "$""#, "RepostInput.content", "HELD_FOR_REVIEW"),
    ("editPost", r#"postId: 1, content: "$""#, "EditPostInput.content", "HELD_FOR_REVIEW"),
    ("editPost", r#"postId: 1, data: "$""#, "EditPostInput.data", "HELD_FOR_REVIEW"),
    ("editPost", r#"postId: 1, attachments: { url: "https://example.com/", alt: "$" }"#, "AttachmentInput.alt", "HELD_FOR_REVIEW"),
    ("createComment", r#"postId: 1, content: "$""#, "CreateCommentInput.content", "HELD_FOR_REVIEW"),
    ("createComment", r#"postId: 1, content: "", data: "$""#, "CreateCommentInput.data", "HELD_FOR_REVIEW"),
    ("register", r#"name: "$", password: "long enough""#, "RegisterInput.name", "FORBIDDEN_WORDS"),
    ("updateProfile", r#"name: "$""#, "UpdateProfileInput.name", "FORBIDDEN_WORDS"),
    ("updateProfile", r#"displayName: "$""#, "UpdateProfileInput.displayName", "FORBIDDEN_WORDS"),
    ("updateProfile", r#"bio: "$""#, "UpdateProfileInput.bio", "FORBIDDEN_WORDS"),
    ("updateProfile", r#"avatarUrl: "https://$.example/""#, "UpdateProfileInput.avatarUrl", "FORBIDDEN_WORDS"),
    ("upsertUser", r#"externalId: "b", name: "$""#, "UpsertUserInput.name", "FORBIDDEN_WORDS"),
    ("upsertUser", r#"externalId: "b", displayName: "$""#, "UpsertUserInput.displayName", "FORBIDDEN_WORDS"),
    ("upsertUser", r#"externalId: "b", bio: "$""#, "UpsertUserInput.bio", "FORBIDDEN_WORDS"),
    ("upsertUser", r#"externalId: "b", avatarUrl: "https://$.example/""#, "UpsertUserInput.avatarUrl", "FORBIDDEN_WORDS"),
    ("upsertUser", r#"externalId: "b", data: "$""#, "UpsertUserInput.data", "FORBIDDEN_WORDS"),
];

/// Text that is not published, or that only the app's back end or a moderator writes.
const EXEMPT: &[&str] = &[
    ".note",
    ".reason",
    ".idempotencyKey",
    ".password",
    "Password",
    ".cursor",
    ".words",
    "uteWordInput.text",
    "LoginInput.name",
    "UserListInput.name",
    "PostFilter.kinds",
    "LikePostInput.emoji",
    "CreatePostInput.kind",
    ".externalId",
    "DeleteUploadInput.url",
    "UpsertPostInput.kind",
    "UpsertPostInput.content",
    "UpsertPostInput.data",
];

#[tokio::test]
async fn every_text_input_is_screened_or_known_to_be_exempt() {
    let (app, key, ann) = scene().await;
    ann.ask(1, json!({})).await;
    let club =
        json!(global_id("Community", ann.community(json!({ "name": "Club" })).await)).to_string();
    key.add_words("REFUSE", &["refused"]).await;
    key.add_words("HOLD", &["held"]).await;
    for &(mutation, input, field, on_hold) in SCREENED {
        for (word, code) in [("refused", "FORBIDDEN_WORDS"), ("held", on_hold)] {
            let query = format!(
                "mutation {{ it: {mutation}(input: {{ {} }}) {{ userErrors {{ code }} }} }}",
                input
                    .replace('$', word)
                    .replace("CLUB", &club)
                    .replace("TOMORROW", &json!(from_now(86_400)).to_string())
            );
            let actor = if mutation.starts_with("upsert") { &key } else { &ann };
            assert_eq!(actor.query(&query).await["it"]["userErrors"][0]["code"], code, "{field}");
        }
    }
    assert_eq!([app.db.count("posts").await, app.db.count("users").await], [1, 1]);

    let schema = ann.query("{ __schema { types { name inputFields { name type { name ofType { name ofType { name ofType { name } } } } } } } }").await;
    let mut texts = BTreeSet::new();
    for input in schema["__schema"]["types"].as_array().unwrap() {
        for field in input["inputFields"].as_array().into_iter().flatten() {
            let name =
                format!("{}.{}", input["name"].as_str().unwrap(), field["name"].as_str().unwrap());
            let is_text =
                ["String", "JSON"].iter().any(|it| field["type"].to_string().contains(it));
            texts.extend((is_text && !EXEMPT.iter().any(|it| name.ends_with(it))).then_some(name));
        }
    }
    assert_eq!(texts, SCREENED.iter().map(|row| row.2.to_owned()).collect());
}

#[tokio::test]
async fn a_change_reaches_every_node_and_spares_a_retry() {
    let (app, key, ann) = scene().await;
    let other = app.other_node(&[]).await;
    let elsewhere = Actor::bearing(&other, key.token.as_ref().unwrap()).acting("a");
    let retry = async || {
        ann.mutate(
            "createPost",
            json!({ "content": "spam", "idempotencyKey": "k" }),
            "post { tid }",
        )
        .await
        .accepted()
    };
    let first = retry().await;

    for (action, code) in [("HOLD", "HELD_FOR_REVIEW"), ("REFUSE", "FORBIDDEN_WORDS")] {
        key.add_words(action, &["SPAM"]).await;
        assert_eq!(code_for(&ann, "spam").await, code);
        eventually("the other node has it", async || code_for(&elsewhere, "spam").await == code)
            .await;
        assert_eq!(
            key.nodes("words", "text action").await,
            json!([{ "text": "SPAM", "action": action }])
        );
    }
    assert_eq!(retry().await, first);
    key.mutate("addWords", json!({ "words": ["ok", "\u{200b}"], "action": "HOLD" }), "")
        .await
        .refused("BLANK");
    key.mutate("removeWords", json!({ "words": ["ｓｐａｍ"] }), "").await.accepted();
    ann.post("spam is ok").await;
}

#[tokio::test]
async fn a_file_is_loaded_as_people_save_it_or_its_bad_line_is_named() {
    let (app, key, ann) = scene().await;
    let folder = csv_folder(&[
        ("plain.txt", "\u{feff}spam,\r\n\r\n \"no, thanks\" \r\nSPAM\r\n"),
        ("table.txt", "fine\n代开,发票\n"),
        ("empty.txt", "\n"),
        ("cell.txt", "\"one\ntwo\"\n"),
        ("comment.txt", "spam\n# exported today\n"),
    ]);
    let chinese = encoding_rs::GBK.encode("代开发票\n出售假证件\n").0;
    std::fs::write(folder.path().join("gbk.txt"), chinese).unwrap();
    let import = async |file| {
        app.db.run(&["words", "import", folder.path().join(file).to_str().unwrap()]).await
    };

    import("table.txt").await.fails_with("line 2 seems to hold several entries");
    import("empty.txt").await.fails_with("no entries");
    import("cell.txt").await.fails_with("line 1 seems to be");
    import("comment.txt").await.fails_with("line 2 seems to be");
    assert_eq!(import("plain.txt").await.succeeds(), "Entries: 3 read, 2 new, 2 in the list.\n");
    import("gbk.txt").await.succeeds();
    let path = folder.path().join("gbk.txt");
    let weaker = app.db.run(&["words", "import", path.to_str().unwrap(), "--action", "hold"]).await;
    assert!(weaker.succeeds().contains("still are: 2"));
    assert_eq!(
        key.nodes("words", "text").await,
        json!(["出售假证件", "代开发票", "SPAM", "no, thanks"].map(|text| json!({ "text": text })))
    );
    eventually("the list arrives", async || code_for(&ann, "代开发票").await == "FORBIDDEN_WORDS")
        .await;
}

#[tokio::test]
async fn a_refusal_is_weakened_only_by_saying_so_and_the_log_has_every_change() {
    let (_app, key, ann) = scene().await;
    key.add_words("REFUSE", &["Spam", "代开发票"]).await;
    let hold = async |weaken: bool| {
        let input = json!({ "words": ["new", "SPAM"], "action": "HOLD", "weaken": weaken });
        key.mutate("addWords", input, "").await
    };
    assert_eq!(hold(false).await.refused("NOT_ALLOWED")["itemIndex"], 1);
    assert_eq!(
        [code_for(&ann, "spam").await, code_for(&ann, "new").await],
        [json!("FORBIDDEN_WORDS"), Value::Null]
    );
    for _ in 0..2 {
        hold(true).await.accepted();
    }
    assert_eq!(code_for(&ann, "spam").await, "HELD_FOR_REVIEW");
    let removal = json!({ "words": ["unlisted", "代开发票"] });
    let removed = key.mutate("removeWords", removal, "words { text action }").await.accepted();

    let word = |text, action| json!({ "text": text, "action": action });
    assert_eq!(removed["words"], json!([word("代开发票", "REFUSE")]));
    let log = "moderationLog(kinds: [ADD_WORDS, REMOVE_WORDS])";
    assert_eq!(
        key.nodes(log, "note words { text action }").await,
        json!([
            { "note": "代开发票 (refuse)", "words": removed["words"] },
            { "note": "new (hold), SPAM (hold)", "words": [word("new", "HOLD"), word("SPAM", "HOLD")] },
            { "note": "Spam (refuse), 代开发票 (refuse)", "words": [word("Spam", "REFUSE"), word("代开发票", "REFUSE")] },
        ])
    );

    let many = Vec::from_iter((0..2500).map(|n| format!("word{n}")));
    key.mutate("addWords", json!({ "words": many, "action": "HOLD" }), "").await.accepted();
    let entries = key.nodes("moderationLog(first: 3)", "words { text }").await;
    let words =
        entries.as_array().unwrap().iter().rev().flat_map(|it| it["words"].as_array().unwrap());
    assert_eq!(Vec::from_iter(words.map(|it| it["text"].as_str().unwrap())), many);
}
