//! A database for one test, and the commands and SQL that reach it without a server.

use sea_orm::{
    ConnectOptions, ConnectionTrait, Database, DatabaseConnection, DbBackend, QueryResult,
    Statement,
};
use tempfile::TempDir;
use url::Url;

use super::process::Outcome;
use super::{Community, Process, tidings};

const SERVER_VARIABLE: &str = "TIDINGS_TEST_DATABASE_URL";
/// A bucket, whose keys and endpoint are in the `AWS_*` variables.
const BUCKET_VARIABLE: &str = "TIDINGS_TEST_MEDIA_URL";

/// Every table that holds what people made, as opposed to the log of it.
const CONTENT_TABLES: [&str; 23] = [
    "posts",
    "topics",
    "post_topics",
    "mentions",
    "likes",
    "comments",
    "notifications",
    "read_markers",
    "follows",
    "follow_requests",
    "purges",
    "blocks",
    "mutes",
    "reports",
    "moderation_actions",
    "identities",
    "users",
    "passwords",
    "tokens",
    "idempotency_keys",
    "revisions",
    "pictures",
    "picture_uses",
];

pub struct TestDatabase {
    pub url: String,
    pub media_url: String,
    _pictures: TempDir,
    connection: DatabaseConnection,
    home: Home,
}

enum Home {
    File { _folder: TempDir },
    Server { url: String, name: String },
}

impl TestDatabase {
    /// An empty database, without tables.
    pub async fn new() -> Self {
        let Ok(server) = std::env::var(SERVER_VARIABLE) else {
            return Self::on_sqlite().await;
        };
        let name = format!("tidings_test_{:016x}", rand::random::<u64>());
        administer(&server, &format!("CREATE DATABASE {name}")).await;
        let mut url = Url::parse(&server).expect("the server's address is a URL");
        url.set_path(&name);
        let (url, home) = (String::from(url), Home::Server { url: server, name });
        Self::at(url, home).await
    }

    pub async fn on_sqlite() -> Self {
        Self::in_folder(TempDir::new().unwrap()).await
    }

    /// Always on SQLite.
    pub async fn copy_of(file: &str) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::copy(file, folder.path().join("tidings.db")).unwrap();
        Self::in_folder(folder).await
    }

    async fn in_folder(folder: TempDir) -> Self {
        let url = format!("sqlite://{}/tidings.db", folder.path().display());
        Self::at(url, Home::File { _folder: folder }).await
    }

    async fn at(url: String, home: Home) -> Self {
        let pictures = TempDir::new().unwrap();
        let media_url = match std::env::var(BUCKET_VARIABLE) {
            Ok(bucket) => format!("{bucket}/{:016x}", rand::random::<u64>()),
            Err(_) => pictures.path().display().to_string(),
        };
        Self { connection: connect(&url).await, url, media_url, _pictures: pictures, home }
    }

    pub async fn with(community: &Community) -> Self {
        let db = Self::new().await;
        db.import(community).await.succeeds();
        db
    }

    /// Runs a subcommand on this database.
    pub async fn run(&self, args: &[&str]) -> Outcome {
        Process::run(
            tidings(args)
                .args(["--database-url", &self.url])
                .env("TIDINGS_MEDIA_URL", &self.media_url),
        )
        .await
    }

    pub async fn set_password(&self, name: &str, password: &str) -> Outcome {
        let mut command = tidings(&["password", "set", name, "--database-url", &self.url]);
        Process::reading(&mut command, &format!("{password}\n")).finish().await
    }

    pub async fn import(&self, community: &Community) -> Outcome {
        let folder = community.to_csv();
        self.run(&["import", folder.path().to_str().unwrap()]).await
    }

    pub async fn execute(&self, sql: &str) {
        let result = self.connection.execute_unprepared(sql).await;
        result.unwrap_or_else(|error| panic!("{sql}: {error}"));
    }

    pub async fn rows(&self, sql: &str) -> Vec<QueryResult> {
        let statement = Statement::from_string(self.connection.get_database_backend(), sql);
        let result = self.connection.query_all_raw(statement).await;
        result.unwrap_or_else(|error| panic!("{sql}: {error}"))
    }

    /// The first column of every row.
    pub async fn ints(&self, sql: &str) -> Vec<i64> {
        let rows = self.rows(sql).await;
        rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    pub async fn int(&self, sql: &str) -> i64 {
        self.ints(sql).await[0]
    }

    /// Counts the rows of `from`: a table, and perhaps a `WHERE` clause.
    pub async fn count(&self, from: &str) -> i64 {
        self.int(&format!("SELECT COUNT(*) FROM {from}")).await
    }

    /// Every stored row as a line, to show that something changed nothing.
    pub async fn dump(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for table in CONTENT_TABLES {
            for row in self.rows(&format!("SELECT * FROM {table}")).await {
                let cells: Vec<_> =
                    (0..row.column_names().len()).map(|at| cell(&row, at)).collect();
                lines.push(format!("{table}: {}", cells.join(", ")));
            }
        }
        lines.sort();
        lines
    }

    /// Puts the head's clock an hour ahead, as if the database's had jumped back. Every later
    /// post then has the same time.
    pub async fn freeze_clock(&self) {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis();
        self.execute(&format!("UPDATE head SET clock = {}", now + 3_600_000)).await;
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        let Home::Server { url, name } = &self.home else { return };
        let sql = match self.connection.get_database_backend() {
            DbBackend::Postgres => format!("DROP DATABASE {name} WITH (FORCE)"),
            _ => format!("DROP DATABASE {name}"),
        };
        let url = url.clone();
        // The test's own runtime cannot be entered from `drop`.
        let _ = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(administer(&url, &sql));
        })
        .join();
    }
}

async fn connect(url: &str) -> DatabaseConnection {
    let mut options = ConnectOptions::new(url.replacen("mariadb://", "mysql://", 1));
    options.max_connections(1).test_before_acquire(false).sqlx_logging(false);
    options.map_sqlx_sqlite_opts(|sqlite| sqlite.create_if_missing(true));
    Database::connect(options).await.unwrap()
}

async fn administer(server: &str, sql: &str) {
    let connection = connect(server).await;
    let result = connection.execute_unprepared(sql).await;
    result.unwrap_or_else(|error| panic!("{sql} on {SERVER_VARIABLE}: {error}"));
    connection.close().await.unwrap();
}

fn cell(row: &QueryResult, at: usize) -> String {
    row.try_get_by_index::<Option<i64>>(at)
        .map(|value| format!("{value:?}"))
        .or_else(|_| row.try_get_by_index::<i16>(at).map(|value| value.to_string()))
        .or_else(|_| row.try_get_by_index::<String>(at))
        .or_else(|_| {
            row.try_get_by_index(at).map(|bytes: Vec<u8>| bytes.escape_ascii().to_string())
        })
        .unwrap()
}
