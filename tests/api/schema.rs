//! The published schema.

use serde_json::Value;

use crate::support::{Process, TestApp, tidings};

#[tokio::test]
async fn schema_graphql_is_up_to_date() {
    let generated = Process::run(&mut tidings(&["schema"])).await.succeeds();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schema.graphql");
    let committed = std::fs::read_to_string(path).unwrap_or_default();

    let same_lines = generated.lines().zip(committed.lines()).take_while(|(a, b)| a == b).count();
    assert!(
        generated == committed,
        "schema.graphql differs from the code at line {}: run `cargo run -- schema > schema.graphql`",
        same_lines + 1,
    );
}

#[tokio::test]
async fn every_type_field_and_argument_has_a_description() {
    let app = TestApp::empty(&[]).await;
    let data = app
        .anonymous()
        .query(
            "{ __schema { types {
        name description
        fields(includeDeprecated: true) { name description args { name description } }
        inputFields { name description }
        enumValues(includeDeprecated: true) { name description }
    } } }",
        )
        .await;

    let types = data["__schema"]["types"].as_array().unwrap();
    assert!(types.iter().any(|item| item["name"] == "Post"));
    let mut missing = Vec::new();
    for item in types.iter().filter(|item| !is_built_in(item["name"].as_str().unwrap())) {
        find_undescribed(item, "", &mut missing);
    }
    assert!(missing.is_empty(), "these need a description: {missing:#?}");
}

fn is_built_in(name: &str) -> bool {
    name.starts_with("__") || ["Boolean", "Float", "ID", "Int", "String"].contains(&name)
}

fn find_undescribed(item: &Value, parent: &str, missing: &mut Vec<String>) {
    let path = format!("{parent}{}", item["name"].as_str().unwrap());
    if item["description"].as_str().is_none_or(|text| text.trim().is_empty()) {
        missing.push(path.clone());
    }
    for members in ["fields", "args", "inputFields", "enumValues"] {
        for member in item[members].as_array().into_iter().flatten() {
            find_undescribed(member, &format!("{path}."), missing);
        }
    }
}
