//! The manual says what the server does.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Process, TestApp, eventually, tidings};

/// The GraphQL blocks of the READMEs and of docs/, each with who runs it if that is not the demo user.
fn examples() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root, &root.join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let mut examples = Vec::new();
    for path in files.into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "md") {
            let page = fs::read_to_string(path).unwrap();
            let blocks = page.split("```graphql").skip(1);
            let blocks =
                blocks.map(|rest| rest.split_once("```").unwrap().0.split_once('\n').unwrap());
            examples.extend(blocks.map(|(who, text)| (who.trim().to_owned(), text.to_owned())));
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

    let key = app.key(TestApp::ALL_SCOPES).await;

    for (who, example) in examples {
        println!("{example}");
        let actor = match who.strip_prefix("as key") {
            Some(rest) => rest.strip_prefix(" for ").map_or(key.clone(), |id| key.acting(id)),
            None => demo.clone(),
        };
        let data = if example.starts_with("subscription") {
            let mut socket = actor.socket().await;
            socket.subscribe("example", &example).await;
            socket.data().await
        } else {
            actor.query(&example).await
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
