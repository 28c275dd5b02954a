//! What can be searched. Each has an inverted index of its back end's own, over `text::Terms`.

use sea_orm::DbBackend;

/// The era of users and topics, which are not cut into several.
pub(super) const ONLY_ERA: i64 = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Corpus {
    Posts,
    Users,
    Topics,
}

impl Corpus {
    pub fn noun(self) -> &'static str {
        self.terms_table().trim_end_matches("_terms")
    }

    pub(super) fn terms_table(self) -> &'static str {
        match self {
            Self::Posts => "post_terms",
            Self::Users => "user_terms",
            Self::Topics => "topic_terms",
        }
    }

    /// The table searched, and the two columns that order it.
    pub(super) fn rows(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Posts => ("posts", "timeline", "tid"),
            Self::Users => ("users", "created_at", "uid"),
            Self::Topics => ("topics", "lastupdatime", "kid"),
        }
    }
}

/// The column of a table of terms that has the id of their row.
pub(super) fn terms_id(backend: DbBackend) -> &'static str {
    if backend == DbBackend::Sqlite { "rowid" } else { "id" }
}
