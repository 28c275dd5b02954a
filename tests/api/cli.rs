//! The command line, and how it fails.

use std::net::TcpListener;

use crate::support::{Actor, Community, Process, TestApp, TestDatabase, tidings};

#[tokio::test]
async fn migrating_twice_is_harmless() {
    let db = TestDatabase::new().await;
    db.run(&["migrate"]).await.succeeds();
    assert_eq!(db.count("head").await, 1);
    db.import(&Community::of(&["ann"])).await.succeeds();
    let before = db.dump().await;

    db.run(&["migrate"]).await.succeeds();

    assert_eq!(db.dump().await, before);
}

#[tokio::test]
async fn token_issue_prints_one_token_a_line_in_order() {
    let app = TestApp::with(&Community::of(&["ann", "张三"]), &[]).await;

    let stdout = app.db.run(&["token", "issue", "张三", "ANN", "张三"]).await.succeeds();

    let mut names = Vec::new();
    for token in stdout.lines() {
        let mut data = Actor::bearing(&app.node, token).query("{ viewer { name } }").await;
        names.push(data["viewer"]["name"].take());
    }
    assert_eq!(names, ["张三", "ann", "张三"]);
}

#[tokio::test]
async fn token_issue_makes_no_token_if_one_name_is_unknown() {
    let db = TestDatabase::with(&Community::of(&["ann"])).await;

    let outcome = db.run(&["token", "issue", "ann", "nobody"]).await;

    assert_eq!(outcome.stdout, "");
    outcome.fails_with("nobody");
    assert_eq!(db.count("tokens").await, 0);
}

#[tokio::test]
async fn settings_can_come_from_the_environment() {
    let db = TestDatabase::with(&Community::of(&["ann"])).await;

    for variable in ["TIDINGS_DATABASE_URL", "DATABASE_URL"] {
        let mut command = tidings(&["token", "issue", "ann"]);
        command.env(variable, &db.url).env("TIDINGS_TOKEN_LIFETIME", "1h");
        Process::run(&mut command).await.succeeds();
    }

    assert_eq!(db.ints("SELECT expires_at - created_at FROM tokens").await, [3_600_000; 2]);
}

#[tokio::test]
async fn a_busy_port_is_named() {
    let db = TestDatabase::new().await;
    let occupant = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = occupant.local_addr().unwrap().to_string();

    db.run(&["serve", "--listen", &address]).await.fails_with(&address);
}

#[tokio::test]
async fn an_unwritable_database_is_named() {
    // Permissions do not stop root, but nothing can be created beneath a file.
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = format!("{}/tidings.db", file.path().display());
    let url = format!("sqlite://{path}");

    for subcommand in [&["migrate"][..], &["serve", "--listen", "127.0.0.1:0"]] {
        Process::run(tidings(subcommand).args(["--database-url", &url])).await.fails_with(&path);
    }
}

#[tokio::test]
async fn an_unknown_kind_of_database_is_refused_without_showing_its_password() {
    let mut command = tidings(&["migrate", "--database-url", "oracle://ann:hunter2@127.0.0.1/db"]);

    let outcome = Process::run(&mut command).await;

    assert!(!outcome.stderr.contains("hunter2"), "{outcome:#?}");
    outcome.fails_with("postgres://");
}

#[tokio::test]
async fn a_bad_setting_is_named() {
    let db = TestDatabase::new().await;

    for (flag, value) in
        [("--cache-memory", "lots"), ("--window-size", "0"), ("--token-lifetime", "soon")]
    {
        db.run(&["serve", "--listen", "127.0.0.1:0", flag, value]).await.fails_with(flag);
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
