//! No list runs a statement for each of its parents. The lists are found by introspection, so a
//! new one fails here until `fixture.rs` gives it parents and items.

mod fields;
mod fixture;

use serde_json::Value;

use self::fields::{Field, list_fields};
use self::fixture::{Fixture, PARENTS};

const FEW_PARENTS: usize = 20;
/// What the other 80 parents may add. Batches split when the server is starved as it walks them.
const SLACK: u64 = 40;
/// The same at the best of several tries. SQLite and MySQL read 64 lists to a statement.
const FEW: u64 = 6;
/// Not cached, so read once for each request.
const UNCACHED: [&str; 6] = [
    "Community.reports",
    "Community.moderationLog",
    "User.notificationGroups",
    "User.tokens",
    "User.submissions",
    "Post.revisions",
];

/// No page of these lies below a window.
const CACHED_WHOLE: [&str; 2] = ["User.communities", "User.communityInvitations"];

#[tokio::test]
async fn no_list_runs_a_statement_for_each_parent() {
    let mut fixture = Fixture::new(&["--window-size", "2", "--max-cost", "1000000"]).await;
    let fields = list_fields(&fixture.me).await;
    assert!(fields.iter().any(|field| field.to_string() == "Comment.replies"));

    for field in &fields {
        let parents = fixture.parents_for(field).await;
        let top = field.select("first: 1");
        fixture.app.node.restart().await;
        let few = fixture.read(field, &parents[..FEW_PARENTS], &top).await;
        fixture.app.node.restart().await;
        let cold = fixture.read(field, &parents, &top).await;
        let warm = fixture.read(field, &parents, &top).await;
        println!("{field}: {few} cold for {FEW_PARENTS}, {cold} for {PARENTS}, {warm} warm");
        assert!(cold <= few + SLACK, "{field}: {cold} statements against {few}");
        // These read to the old end of a list, which is longer than these windows.
        let reads_it_all = field.is_count()
            || ["conversation", "followedReposters", "forYou"].contains(&&*field.name);
        if UNCACHED.contains(&&*field.to_string()) || reads_it_all {
            assert!(warm <= SLACK, "{field}: {warm} statements when warm");
        } else {
            assert_eq!(warm, 0, "{field}: statements when warm");
        }

        for paging in fixture.deep_pagings(field, &parents[0]).await {
            let page = field.select(&paging);
            fixture.read(field, &parents, &page).await;
            let deep = fixture.read(field, &parents, &page).await;
            println!("{field}({paging}): {deep}");
            let expected =
                if CACHED_WHOLE.contains(&&*field.to_string()) { 0..=0 } else { 1..=SLACK };
            assert!(expected.contains(&deep), "{field}({paging}): {deep} statements");
            fixture.assert_same_alone(field, &parents, &page).await;
        }
    }
}

#[tokio::test]
async fn cards_with_previews_cost_the_same_however_many_and_nothing_when_warm() {
    let mut fixture = Fixture::new(&[]).await;
    let mut cold = Vec::new();
    for _ in 0..20 {
        cold.clear();
        for size in [FEW_PARENTS, PARENTS] {
            fixture.app.node.restart().await;
            cold.push(fixture.read_cards(size).await.0);
            assert_eq!(fixture.read_cards(size).await.0, 0, "{size} warm cards");
        }
        println!("statements for {FEW_PARENTS} and {PARENTS} cold cards: {cold:?}");
        if cold[1] <= cold[0] + FEW {
            break;
        }
    }
    assert!(cold[1] <= cold[0] + FEW, "{cold:?}");

    // The log keeps the previews right, without another fill.
    let (fills, tid) = (fixture.app.node.fills("edges").await, fixture.newest_post);
    fixture.me.like(tid).await;
    let comment = fixture.me.comment(tid, None, "thanks").await;
    let card = &fixture.read_cards(PARENTS).await.1[0];
    assert_eq!(card["likers"]["nodes"][0]["name"], "me");
    assert_eq!(card["comments"]["nodes"][0]["id"], comment);
    assert_eq!(fixture.app.node.fills("edges").await, fills);
}

impl Fixture {
    async fn read_cards(&self, size: usize) -> (u64, Vec<Value>) {
        let query = format!(
            "{{ viewer {{ timeline(first: {size}, filter: {{ includeReposts: false }}) {{ nodes {{
                content author {{ name viewerFollows }} topics {{ viewerFollows }}
                viewerHasLiked viewerHasBookmarked viewerCanRepost viewerCanComment
                threads(order: MOST_LIKED, first: 2) {{ nodes {{ viewerHasLiked }} }}
                comments(first: 2) {{ nodes {{ id content author {{ name }} }} }}
                likers(first: 3) {{ nodes {{ name }} }}
            }} }} }} }}"
        );
        let (statements, data) = self.counted(&query).await;
        let cards = data["viewer"]["timeline"]["nodes"].as_array().unwrap().clone();
        let shown = |card: &Value| ["comments", "likers"].map(|list| length(&card[list]["nodes"]));
        assert_eq!(cards.iter().map(shown).collect::<Vec<_>>(), vec![[2, 3]; size]);
        (statements, cards)
    }

    async fn counted(&self, query: &str) -> (u64, Value) {
        let before = self.app.node.statements().await;
        let data = self.me.query(query).await;
        (self.app.node.statements().await - before, data)
    }

    /// Counts the statements. An empty list would prove nothing, so none may be.
    async fn read(&self, field: &Field, parents: &[String], selection: &str) -> u64 {
        let (statements, data) = self.counted(&field.under(parents, selection)).await;
        for parent in data.as_object().unwrap().values() {
            assert!(field.has_items(parent), "the fixture has no items for {selection}: {parent}");
        }
        statements
    }

    /// Pages that reach below a window of two: across its floor, wholly under it, and at the end.
    async fn deep_pagings(&self, field: &Field, parent: &str) -> Vec<String> {
        // No window holds a comment's ancestors, or a ranking.
        if !field.takes("after") || ["ancestors", "forYou"].contains(&&*field.name) {
            return Vec::new();
        }
        let data = self.me.query(&field.under(&[parent.into()], &field.select("first: 100"))).await;
        let edges = &data["p0"][&field.name]["edges"];
        let cursor = &edges[length(edges).saturating_sub(3)]["cursor"];
        let mut pagings = vec!["first: 25".into(), format!("first: 2, after: {cursor}")];
        pagings.extend(field.takes("last").then(|| "last: 2".into()));
        pagings
    }

    async fn assert_same_alone(&self, field: &Field, parents: &[String], selection: &str) {
        let together = self.me.query(&field.under(parents, selection)).await;
        for at in [0, 33, 64, PARENTS - 1] {
            let alone = self.me.query(&field.under(&parents[at..=at], selection)).await;
            assert_eq!(together[format!("p{at}")], alone["p0"], "{selection} of parent {at}");
        }
    }
}

fn length(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}
