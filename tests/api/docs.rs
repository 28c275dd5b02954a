//! The manual says what the server does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::{Match, Regex};

use serde_json::{Value, json};

use crate::support::{Process, TestApp, TestDatabase, drawing, eventually, tidings};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The Markdown files in these folders, in order of name.
fn pages(folders: &[&str]) -> Vec<(PathBuf, String)> {
    let files = folders.iter().flat_map(|it| fs::read_dir(Path::new(ROOT).join(it)).unwrap());
    let mut paths = Vec::from_iter(files.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The blocks in this language, each with the words that follow the language's name.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<(&'a str, &'a str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks = fenced.filter_map(|block| block.strip_prefix(language)?.split_once('\n'));
    blocks.map(|(words, text)| (words.trim(), text)).collect()
}

#[tokio::test]
async fn every_graphql_example_runs_on_the_demo() {
    run_on_the_demo(&pages(&["", "docs"])).await;
}

#[tokio::test]
async fn the_examples_of_earlier_manuals_still_run() {
    run_on_the_demo(&pages(&["tests/released"])).await;
}

/// Each runs in a folder of its own, where `tidings.db` holds the demo.
#[cfg(unix)]
#[tokio::test]
async fn the_shell_examples_for_the_demo_run() {
    let (pages, demo) =
        (pages(&["docs"]), TestApp::on(TestDatabase::on_sqlite().await, &["--demo"]).await);
    let programs = Path::new(env!("CARGO_BIN_EXE_tidings")).parent().unwrap().display();
    let blocks = pages.iter().flat_map(|(_, page)| blocks(page, "sh"));
    let scripts = Vec::from_iter(blocks.filter(|it| it.0 == "on the demo").map(|it| it.1));
    assert!(scripts.len() >= 5, "only {} were found", scripts.len());
    let backup = tempfile::TempDir::new().unwrap();
    demo.db.run(&["export", backup.path().to_str().unwrap()]).await.succeeds();
    let outside = Regex::new(r"https://id\.example\.com|http://localhost:4318").unwrap();
    let photo = backup.path().join("photo.png");
    fs::write(&photo, drawing::png(&drawing::quarters(), None)).unwrap();
    let (address, login) = (demo.node.endpoint.address(), demo.actors(["demo"]).await);
    for script in scripts {
        let script = script
            .replace("127.0.0.1:8000", &address)
            .replace("tidings serve", "exec tidings serve");
        let script = outside.replace_all(&script, format!("http://{address}/absent"));
        let mut shell = Command::new("bash");
        shell
            .args([
                "-euo",
                "pipefail",
                "-c",
                &format!("tidings import \"$DEMO\"; cp \"$DEMO/photo.png\" .\n{script}"),
            ])
            .env_clear();
        shell.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
        shell.env("TIDINGS_LISTEN", "127.0.0.1:0").env("METRICS_TOKEN", "a-token-of-some-length");
        shell.env("DEMO", backup.path()).env("TOKEN", login[0].token.as_ref().unwrap());
        println!("{script}");
        let mut process = Process::spawn(&mut shell);
        match script.contains("tidings serve") {
            true => drop(process.line_after("Tidings is listening on").await),
            false => drop(process.finish().await.succeeds()),
        }
    }
}

#[test]
fn the_manual_is_short_and_its_links_lead_somewhere() {
    let manual = pages(&["", "docs", "client"]);
    let is_counted = |path: &Path| !path.ends_with("CHANGELOG.md");
    let words = |page: &str| page.split_whitespace().count();
    let length: usize = manual.iter().filter(|it| is_counted(&it.0)).map(|it| words(&it.1)).sum();
    assert!(length <= 26_000, "{length} words");
    assert!(words(include_str!("../../docs/performance.md")) < 2_000);

    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|it: char| !it.is_alphanumeric() && it != '-', "")
    };
    for (path, page) in &manual {
        for found in link.captures_iter(page) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |name: Match| {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && anchor(it) == name.as_str())
            };
            assert!(target.exists() && found.get(2).is_none_or(has), "{} in {path:?}", &found[0]);
        }
    }
}

async fn run_on_the_demo(pages: &[(PathBuf, String)]) {
    let app = TestApp::empty(&["--demo"]).await;
    app.db.run(&["admin", "grant", "demo"]).await.succeeds();
    let [demo] = app.actors(["demo"]).await;
    eventually("the role arrives", async || demo.own("isAdmin").await["isAdmin"] == true).await;
    let examples = Vec::from_iter(pages.iter().flat_map(|(_, page)| blocks(page, "graphql")));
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
            socket.subscribe("example", example).await;
            socket.data().await
        } else {
            actor.query(example).await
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
