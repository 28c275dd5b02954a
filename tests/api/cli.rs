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
async fn a_mistyped_database_is_not_created_by_a_command_that_needs_its_contents() {
    let folder = tempfile::TempDir::new().unwrap();
    let url = format!("--database-url=sqlite://{}/typo.db", folder.path().display());

    for args in [
        &["check"][..],
        &["export", "backup"],
        &["token", "issue", "ann"],
        &["admin", "grant", "ann"],
    ] {
        Process::run(tidings(args).arg(&url)).await.fails_with("there is no database");
    }

    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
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
async fn a_password_in_the_wrong_place_is_not_repeated() {
    let url = "postgres://ann:hunter2@127.0.0.1:1/db";
    for (args, cause) in [
        (&["serve", url][..], "postgres://ann:***@127.0.0.1:1/db"),
        (&[url], "unrecognized subcommand"),
        (&["serve", "--listen", url], "--listen"),
        (&["serve", "--memcached", "ann:hunter2@127.0.0.1"], "--memcached"),
        (&["serve", "--jwks-url", "ftp://ann:a hunter2/'@127.0.0.1/keys"], "--jwks-url"),
        (&["serve", "postgres://127.0.0.1:1/db?password=hunter2"], "password=***"),
        (&["import", url], "127.0.0.1:1/db"),
        (&["migrate", "--database-url", "postgres://ann:hunter2/@127.0.0.1:1/db"], "malformed"),
    ] {
        let outcome = Process::run(&mut tidings(args)).await;

        assert!(!outcome.stderr.contains("hunter2"), "{outcome:#?}");
        outcome.fails_with(cause);
    }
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
