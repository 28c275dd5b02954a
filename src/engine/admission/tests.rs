use proptest::prelude::*;

use super::*;
use crate::properties::{self, seeded};

fn admit(query: &str, variables: serde_json::Value) -> Result<Operation, Refusal> {
    let params = Params {
        query: Some(query.into()),
        variables: Some(serde_json::from_str(&variables.to_string()).unwrap()),
        ..Params::default()
    };
    properties::ADMISSION.admit(params)
}

fn cost(query: &str) -> u64 {
    admit(query, serde_json::json!({ "size": 10 })).unwrap().plan.cost
}

#[test]
fn page_sizes_multiply_from_literals_variables_and_defaults() {
    assert_eq!(cost("{ publicTimeline(first: 10) { nodes { id tid } } }"), 50 + 1 + 10 * 2);
    assert_eq!(
        cost("query($size: Int) { publicTimeline(last: $size) { nodes { id tid } } }"),
        50 + 1 + 10 * 2
    );
    assert_eq!(
        cost("query($omitted: Int) { publicTimeline(first: $omitted) { nodes { id } } }"),
        50 + 1 + 20
    );
    assert_eq!(
        cost("query($n: Int = 7) { publicTimeline(first: $n) { nodes { id } } }"),
        50 + 1 + 7
    );
}

#[test]
fn an_interface_keeps_its_multipliers() {
    let through_node =
        cost(r#"{ node(id: "") { ... on User { followers(first: 100) { nodes { id } } } } }"#);
    assert_eq!(
        through_node,
        cost(r#"{ user(id: "") { followers(first: 100) { nodes { id } } } }"#)
    );
}

#[test]
fn brackets_in_strings_and_comments_do_not_count() {
    let deep = "[".repeat(500);
    let query = format!(
        "{{ a: user(name: \"\\\"{deep}\") {{ id }} # {deep}\n b: user(name: \"\"\"{deep}\"\"\") {{ id }} }}"
    );
    assert!(admit(&query, serde_json::json!({})).is_ok());
}

/// Documents made of the schema's own words reach much further than random text does.
fn documents() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(vec![
        "id",
        "name",
        "a: id",
        "a: name",
        "...F",
        "...G",
        "id @skip(if: $b)",
        "__typename",
    ]);
    let set = leaf.prop_map(String::from).prop_recursive(6, 40, 4, |inner| {
        let wrapper = prop::sample::select(vec![
            "followers(first: $n) { nodes { # } }",
            "timeline(first: 100) { nodes { author { # } } }",
            "... on Node { ... on User { # } }",
            "... @include(if: $b) { # }",
        ]);
        (wrapper, prop::collection::vec(inner, 1..4))
            .prop_map(|(wrapper, items)| wrapper.replace('#', &items.join(" ")))
    });
    (set.clone(), set, "[\\[\\]{}()\"#$:!@.a ]{0,3}", any::<prop::sample::Index>(), any::<bool>()).prop_map(
        |(root, fragment, noise, at, damage)| {
            let mut document = format!(
                "query($b: Boolean = true, $n: Int) {{ viewer {{ {root} ...F following(first: $n) @skip(if: $b) {{ __typename }} }} }} \
                 fragment F on User {{ ...G {} }} fragment G on User {{ bio }}",
                fragment.replace("...F", "uid")
            );
            if damage {
                document.insert_str(at.index(document.len()), &noise);
            }
            document
        },
    )
}

#[test]
fn whatever_is_admitted_is_within_the_limits() {
    let admitted = std::cell::Cell::new(0);
    let property = |document: String| {
        admitted.set(admitted.get() + u32::from(properties::admission(&document)));
        Ok(())
    };
    seeded().run(&documents(), property).unwrap();
    assert!(admitted.get() > 50, "only {} documents were admitted", admitted.get());
}

#[test]
fn a_plan_is_shared_only_by_requests_that_measure_the_same() {
    let query = "query($size: Int, $after: String, $ids: Boolean!) {
        publicTimeline(first: $size, after: $after) { nodes { tid id @include(if: $ids) } } }";
    let plan = |size: u64, after: &str, ids: bool| {
        admit(query, serde_json::json!({ "size": size, "after": after, "ids": ids })).unwrap().plan
    };

    assert!(Arc::ptr_eq(&plan(10, "a", true), &plan(10, "b", true)));
    let long = "a".repeat(640);
    let plans =
        [plan(10, "a", true), plan(20, "a", true), plan(10, "a", false), plan(10, &long, true)];
    assert_eq!(plans.map(|plan| plan.cost), [51 + 20, 51 + 40, 51 + 10, 51 + 20 + 10]);
}
