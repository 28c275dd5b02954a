use std::fmt;
use std::str::FromStr;

use sea_orm::DbBackend;
use sqlx::sqlite::SqliteConnectOptions;
use url::Url;

/// A database URL, which never prints its password.
#[derive(Clone)]
pub struct DatabaseUrl {
    pub(super) backend: DbBackend,
    pub(super) url: String,
    shown: String,
}

impl FromStr for DatabaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (backend, url) = match text.split_once(':') {
            Some(("sqlite", path)) if path.contains(":memory:") || path.contains("mode=memory") => {
                return Err("an in-memory SQLite database cannot be durable; name a file");
            }
            Some(("sqlite", "" | "//")) => return Err("the database URL names no file"),
            Some(("sqlite", _)) => {
                return Ok(Self {
                    backend: DbBackend::Sqlite,
                    url: text.into(),
                    shown: text.into(),
                });
            }
            Some(("postgres" | "postgresql", _)) => (DbBackend::Postgres, text.to_owned()),
            Some(("mysql" | "mariadb", rest)) => (DbBackend::MySql, format!("mysql:{rest}")),
            _ => {
                return Err(
                    "the database URL must start with sqlite://, postgres://, mysql:// or mariadb://",
                );
            }
        };
        let parsed = Url::parse(text)
            .ok()
            .filter(|url| {
                url.fragment().is_none() && !url.path().contains('@') && !url.cannot_be_a_base()
            })
            .ok_or(
                "the database URL is malformed; percent-encode any / ? # or @ in its password",
            )?;
        let host = &parsed[url::Position::BeforeHost..url::Position::AfterPath];
        Ok(Self { backend, url, shown: format!("{}://{host}", parsed.scheme()) })
    }
}

impl DatabaseUrl {
    /// Whether opening it would create a file.
    pub fn is_missing_file(&self) -> bool {
        self.backend == DbBackend::Sqlite
            && self
                .url
                .parse::<SqliteConnectOptions>()
                .is_ok_and(|options| !options.get_filename().exists())
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}
