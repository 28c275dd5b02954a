//! Words that a reader does not want to meet.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::Event::{Added, CaughtUp, Reset};
use crate::support::{List, Stream, TestApp, eventually, from_now, numbers};

#[tokio::test]
async fn a_word_is_found_whole_and_in_any_spelling() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    for (word, hidden, shown) in [
        ("and", "this AND that", "sand"),
        ("expedition", "L'Expédition!", "expeditions"),
        ("剧透", "小心劇透啊", "剧情透明"),
        ("the end", "ＴＨＥ  End", "the endless"),
        ("má", "Má tôi", "ma"),
        ("#finale#", "看 #finale# 了", "finales"),
        ("re", "re: that", "we're"),
        ("🍿", "so🍿good", "🌽"),
        ("100%", "100% sure", "100 things"),
    ] {
        let [hidden, shown] = [bob.post(hidden).await, bob.post(shown).await];
        ann.mute(word).await;
        let page = ann.first_page(List::Public).await.tids;
        assert!(page[0] == shown && page.get(1) != Some(&hidden), "{word}");
        ann.unmute(&word.to_uppercase()).await;
        assert_eq!(ann.first_page(List::Public).await.tids[..2], [shown, hidden], "{word}");
    }
}

#[tokio::test]
async fn pages_counts_badges_and_streams_agree() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    ann.follow(bob.uid()).await;
    let (home, group) =
        (List::Home(ann.uid()), List::Group(ann.group("friends", &[bob.uid()]).await));
    let mut stream = Stream::live(&ann, home).await;
    ann.mute("spoiler").await;
    stream.expect(&[Reset("SOURCES_CHANGED".into())]).await;

    let original = cyd.post("a spoiler #film#").await;
    let harmless = cyd.post("harmless").await;
    let via = cyd.repost(harmless, "spoiler").await;
    let said = bob.post("@ann spoiler #film#").await;
    bob.repost(original, "@ann look").await;
    bob.repost(via, "so").await;
    let poll = json!({ "options": ["spoiler", "none"], "endsAt": from_now(3600) });
    bob.mutate("createPost", json!({ "content": "Which?", "poll": poll }), "").await.accepted();
    let own = ann.repost(original, "my own spoiler").await;
    bob.comment(own, None, "what a spoiler").await;
    bob.comment(own, None, "fine").await;
    let clean = bob.post("@ann #film#").await;

    stream.expect(&[Added(own), Added(clean)]).await;
    assert_eq!(ann.read_all(home, 1).await, [clean, own]);
    for list in [group, List::Mentions(ann.uid()), List::Topic(app.db.kid("film").await)] {
        assert_eq!(
            (ann.read_all(list, 1).await, ann.new_posts(list, None).await.0),
            (vec![clean], 1)
        );
    }
    assert_eq!(ann.read_all(List::Public, 2).await, [clean, own, harmless]);
    assert_eq!(ann.inbox().await, ["MENTION by bob", "COMMENT by bob"]);
    assert_eq!(ann.badges().await, [1, 1, 2]);
    assert_eq!(ann.for_you().await.len(), 2, "the clean post, and the harmless original");
    // Whoever asks for a profile or a post gets it.
    assert!(ann.read_all(List::Authored(bob.uid()), 9).await.contains(&said));
    assert_eq!(cyd.first_page(home).await.tids.len(), 6);

    let mut inbox = ann.socket().await;
    inbox
        .subscribe(
            "inbox",
            "subscription { it: notificationsChanged { unread { mentions { count } } } }",
        )
        .await;
    assert_eq!(inbox.data().await["it"]["unread"]["mentions"]["count"], 1);
    let before = stream.cursor.clone();
    bob.edit(said, "@ann nothing").await;
    stream.expect(&[Reset("HISTORY_CHANGED".into())]).await;
    assert_eq!(inbox.data().await["it"]["unread"]["mentions"]["count"], 2);
    Stream::open(&ann, home, Some(&before))
        .await
        .expect(&[Reset("HISTORY_CHANGED".into()), CaughtUp])
        .await;
    // An edit that changes nothing for the reader resets nothing.
    bob.edit(clean, "@ann #film# indeed").await;
    stream.expect(&[Added(bob.post("next").await)]).await;
}

#[tokio::test]
async fn an_original_that_is_out_of_sight_hides_nothing() {
    let (_app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    ann.follow(bob.uid()).await;
    ann.mute("spoiler").await;
    let (home, repost) =
        (List::Home(ann.uid()), bob.repost(cyd.post("spoiler").await, "look").await);
    let mut stream = Stream::live(&ann, home).await;
    for (is_private, expected) in [(true, vec![repost]), (false, vec![])] {
        cyd.set_private(is_private).await;
        stream.expect(&[Reset("HISTORY_CHANGED".into())]).await;
        assert_eq!(ann.first_page(home).await.tids, expected);
    }
}

#[tokio::test]
async fn a_word_is_muted_until_its_time_though_the_node_was_down() {
    let (mut app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let tid = bob.post("spoiler").await;
    let until = from_now(3600);
    ann.mute("Other").await;
    ann.mutate("muteWord", json!({ "text": "spoiler", "until": until }), "").await.accepted();
    let words = json!([{ "text": "spoiler", "until": until }, { "text": "Other", "until": null }]);
    assert_eq!(ann.own("mutedWords { text until }").await["mutedWords"], words);
    assert_eq!(ann.first_page(List::Public).await.tids, [0; 0]);
    app.node.process.kill();
    let millis = app.db.int("SELECT next_end FROM muted_words").await;
    app.db
        .execute(&format!(
            "UPDATE muted_words SET next_end = 1, words = REPLACE(words, '{millis}', '1')"
        ))
        .await;
    app.node.revive().await;
    eventually("the word ends", async || {
        numbers(&ann.nodes("publicTimeline", "tid").await, "tid") == [tid]
    })
    .await;
    assert_eq!(ann.own("mutedWords { text }").await["mutedWords"], json!([{ "text": "Other" }]));
}

#[tokio::test]
async fn the_list_is_bounded_and_goes_with_its_owner() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    for input in [
        json!({ "text": " " }),
        json!({ "text": "\u{200b}" }),
        json!({ "text": "x".repeat(81) }),
        json!({ "text": "a", "until": from_now(-5) }),
    ] {
        let errors = &ann.mutate("muteWord", input.clone(), "").await.0["userErrors"];
        assert!(errors[0]["field"].is_string(), "{input}: {errors}");
    }
    join_all((0..200).map(async |n| ann.mute(&format!("word{n}")).await)).await;
    ann.mute("WORD7").await;
    let error = ann.mutate("muteWord", json!({ "text": "more" }), "").await.refused("NOT_ALLOWED");
    assert_eq!((&error["limitName"], &error["limit"]), (&json!("MUTED_WORDS"), &json!(200)));
    ann.mutate("deleteAccount", json!({}), "").await.accepted();
    app.db.wait_until_erased(ann.uid()).await;
    assert_eq!(app.db.count("muted_words").await, 0);
}
