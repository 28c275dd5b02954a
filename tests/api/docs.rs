//! The manual says what the server does.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Process, TestApp, eventually, tidings};

/// The GraphQL blocks of the READMEs and of docs/.
fn examples() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root, &root.join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let mut examples = Vec::new();
    for path in files.into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "md") {
            let page = fs::read_to_string(path).unwrap();
            let blocks = page.split("```graphql\n").skip(1);
            examples.extend(blocks.map(|rest| rest.split_once("```").unwrap().0.to_owned()));
        }
    }
    examples
}

#[tokio::test]
async fn every_graphql_example_runs_on_the_demo() {
    let app = TestApp::empty(&["--demo"]).await;
    app.db.run(&["admin", "grant", "demo"]).await.succeeds();
    let [demo] = app.actors(["demo"]).await;
    eventually("the role arrives", async || demo.own("isAdmin").await["isAdmin"] == true).await;
    let examples = examples();
    assert!(examples.len() >= 10, "only {} examples were found", examples.len());

    for example in examples {
        println!("{example}");
        let data = if example.starts_with("subscription") {
            let mut socket = demo.socket().await;
            socket.subscribe("example", &example).await;
            socket.data().await
        } else {
            demo.query(&example).await
        };
        for field in data.as_object().unwrap().values() {
            assert_ne!(*field, Value::Null);
            assert!(field.get("userErrors").is_none_or(|errors| *errors == json!([])), "{field}");
        }
    }
}

#[tokio::test]
async fn the_manual_has_every_flag_of_serve_with_its_default() {
    let help = Process::run(&mut tidings(&["serve", "--help"])).await.succeeds();
    let help = help.split_whitespace().collect::<Vec<_>>().join(" ");
    let manual = include_str!("../../docs/configuration.md");
    let flags: Vec<_> =
        help.split(" --").filter(|entry| entry.contains("[env: TIDINGS_")).collect();
    assert_eq!(flags.len(), manual.matches("\n| `--").count());
    for entry in flags {
        let flag = entry.split(' ').next().unwrap();
        let default = entry.split_once("[default: ").and_then(|(_, rest)| rest.split_once(']'));
        let names_it =
            |row: &&str| [" ", "`"].iter().any(|end| row.starts_with(&format!("| `--{flag}{end}")));
        let row = manual
            .lines()
            .find(names_it)
            .unwrap_or_else(|| panic!("--{flag} is not in the manual"));
        assert!(row.contains(&format!("` | {} |", default.unwrap_or_default().0)), "{row}");
    }
}
