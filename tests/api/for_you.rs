//! The ranked feed.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Actor, Community, TestApp, numbers};

const HOUR: i64 = 3_600_000;

fn ago(hours: i64) -> i64 {
    jiff::Timestamp::now().as_millisecond() - hours * HOUR - 60_000
}

async fn tids(viewer: &Actor) -> Vec<i64> {
    viewer.for_you().await.into_iter().map(|it| it.0).collect()
}

#[tokio::test]
async fn each_post_comes_with_its_reason_in_the_order_of_the_formula() {
    let mut community = Community::of(&["ann", "bob", "cyd", "dee"]);
    community.follow(1, 2);
    let [_too_old, older] = [73, 10].map(|hours| community.post(2, "earlier", ago(hours)));
    let app = TestApp::with(&community, &[]).await;
    let [ann, bob, cyd, dee] = app.actors(["ann", "bob", "cyd", "dee"]).await;
    ann.post("my own").await;
    let club = cyd.community(json!({ "name": "Club" })).await;
    ann.join(club).await;
    let (in_topic, in_club) = (cyd.post("#tea#").await, cyd.post_in(club, "members").await);
    ann.on_topic("followTopic", app.db.kid("tea").await).await;
    let (liked, reposted, followed) =
        (dee.post("liked").await, dee.post("reposted").await, bob.post("new").await);
    dee.post("no reason").await;
    bob.like(older).await;
    bob.like(liked).await;
    bob.repost(reposted, "").await;
    let expected = [
        (followed, "FOLLOWED_AUTHOR"),
        (liked, "LIKED_BY_FOLLOWED"),
        (reposted, "REPOSTED_BY_FOLLOWED"),
        (in_club, "COMMUNITY"),
        (in_topic, "FOLLOWED_TOPIC"),
        (older, "FOLLOWED_AUTHOR"),
    ];
    assert_eq!(ann.for_you().await, expected.map(|(tid, reason)| (tid, reason.to_owned())));

    let db = app.db;
    drop(app.node);
    let app =
        TestApp::on(db, &["--for-you-weights", "topic=100,liked=0", "--for-you-window", "1h"])
            .await;
    assert_eq!(tids(&app.crowd(&["ann"]).await[0]).await, [in_topic, followed, reposted, in_club]);
}

#[tokio::test]
async fn no_author_fills_a_page_and_paging_never_repeats() {
    let names = Vec::from_iter((0..9).map(|n| format!("user{n}")));
    let mut community = Community::of(&Vec::from_iter(names.iter().map(String::as_str)));
    for uid in 2..=9 {
        community.follow(1, uid);
        let (count, hours) = if uid == 2 { (300, 0) } else { (6, 20) };
        (0..count).for_each(|_| _ = community.post(uid, "note", ago(hours)));
    }
    let mut app = TestApp::with(&community, &[]).await;
    let [reader, fan] = app.actors(["user0", "user1"]).await;
    let all =
        reader.walk("viewer { forYou(first: 7, after: $after) $PAGE }", "tid author { uid }").await;
    for row in all[..40].windows(20) {
        let by = |author: &Value| row.iter().filter(|it| it["author"] == *author).count();
        assert!(row.iter().all(|it| by(&it["author"]) <= 3), "{row:?}");
    }
    let all = numbers(&all.into(), "tid");

    let first = reader.own("forYou(first: 5) { pageInfo { endCursor } }").await;
    join_all(all[5..20].iter().map(|&tid| fan.like(tid))).await;
    let gone = *all[5..].iter().find(|&&tid| tid <= 300).unwrap();
    fan.delete(gone).await;
    fan.post("newer").await;
    app.node.restart().await;
    let rest = format!(
        "forYou(first: 100, after: {}) {{ nodes {{ tid }} }}",
        first["forYou"]["pageInfo"]["endCursor"]
    );
    let expected = Vec::from_iter(all[5..].iter().copied().filter(|&it| it != gone));
    assert_eq!(numbers(&reader.own(&rest).await["forYou"]["nodes"], "tid"), expected);
    reader
        .send(r#"{ viewer { forYou(after: "nonsense") { nodes { tid } } } }"#)
        .await
        .fails_with("BAD_USER_INPUT");
}

#[tokio::test]
async fn a_newcomer_gets_a_full_page_that_one_account_cannot_get_into() {
    let mut community = Community::of(&["new", "pusher", "fan", "other"]);
    for n in 0..8 {
        let star = community.user(&format!("star{n}"));
        [3, 4].into_iter().for_each(|fan| community.follow(fan, star));
        (0..3).for_each(|_| _ = community.post(star, "note", ago(5)));
    }
    let mut app = TestApp::with(&community, &[]).await;
    let [new, pusher, fan, other] = app.actors(["new", "pusher", "fan", "other"]).await;
    let (pushed, hot) = (pusher.post("buy").await, fan.post("wit").await);
    pusher.like(pushed).await;
    for _ in 0..5 {
        pusher.repost(pushed, "buy").await;
        pusher.comment(pushed, None, "buy").await;
    }
    join_all([pusher.like(hot), other.like(hot)]).await;
    app.node.restart().await;
    let found = new.for_you().await;
    assert_eq!((found.len(), &found[0]), (25, &(hot, "HOT".into())));
    assert!(found[1..].iter().all(|(tid, reason)| *tid <= 24 && reason == "POPULAR_AUTHOR"));
}

#[tokio::test]
async fn a_cursor_shows_no_more_than_its_holder_may_see() {
    let (_app, [ann, bob, cyd, dee]) = TestApp::with_users(["ann", "bob", "cyd", "dee"], &[]).await;
    ann.follow(bob.uid()).await;
    bob.follow(cyd.uid()).await;
    bob.set_private(true).await;
    let (liked, secret) = (cyd.post("liked").await, cyd.post_for("FOLLOWERS", "secret").await);
    join_all([bob.like(liked), bob.like(secret)]).await;
    let posts = bob.post_many(2, "for followers").await;
    assert_eq!(tids(&ann).await, [posts[0], posts[1], liked]);
    // Asking to follow shows no like.
    dee.follow(bob.uid()).await;
    assert_eq!(tids(&dee).await, [0; 0]);

    let first = ann.own("forYou(first: 1) { pageInfo { endCursor } }").await;
    bob.on_user("removeFollower", ann.uid()).await;
    let rest = format!(
        "forYou(after: {}) {{ nodes {{ tid }} }}",
        first["forYou"]["pageInfo"]["endCursor"]
    );
    assert_eq!(numbers(&ann.own(&rest).await["forYou"]["nodes"], "tid"), [liked]);
    assert_eq!(tids(&ann).await, [0; 0]);
}
