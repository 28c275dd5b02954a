//! What an import has to tell.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::model::{EdgeKind, Relation};

/// A line of one of the files being imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: u32,
    pub line: u32,
}

/// A cell that cannot be used, and why.
pub struct Fault {
    pub column: String,
    pub cause: String,
}

impl Fault {
    pub fn new(column: &str, cause: impl fmt::Display) -> Self {
        Self { column: column.to_owned(), cause: cause.to_string() }
    }
}

const SHOWN: usize = 50;
pub const PASSED_OVER: &str = "Some files were not imported:";

/// Counts every remark, and keeps the first few unless told to keep them all.
#[derive(Default)]
pub struct Remarks {
    shown: Vec<String>,
    count: usize,
    pub keeps_all: bool,
}

impl Remarks {
    pub fn add(&mut self, remark: impl fmt::Display) {
        self.count += 1;
        if self.keeps_all || self.shown.len() < SHOWN {
            self.shown.push(remark.to_string());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// As lines to follow others, or nothing if there are none.
    pub fn under(&self, heading: &str) -> String {
        if self.is_empty() { String::new() } else { format!("\n{heading}\n{self}") }
    }
}

impl fmt::Display for Remarks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "  {}", self.shown.join("\n  "))?;
        match self.count - self.shown.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub added: usize,
    pub present: usize,
    pub updated: usize,
    pub deleted: usize,
    /// Rows that differ from what is stored, in an import that is no update.
    pub differing: usize,
    /// Rows that are older than what has been done here.
    pub outdated: usize,
    /// Rows that a block, a deleted post or a deleted account rules out.
    pub ruled_out: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} added, {} already present", self.added, self.present)?;
        let others = [
            (self.updated, "updated"),
            (self.deleted, "deleted"),
            (self.differing, "that --update would change"),
            (self.outdated, "changed here since, and kept so"),
            (self.ruled_out, "ruled out by a block or a deletion"),
        ];
        others
            .iter()
            .filter(|it| it.0 > 0)
            .try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}

/// In the order in which they are reported. The first three always are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Table {
    Users,
    Follows,
    Posts,
    #[strum(to_string = "Scheduled posts")]
    Scheduled,
    Communities,
    Members,
    Comments,
    Likes,
    Votes,
    Bookmarks,
    Blocks,
    Mutes,
    Pins,
    #[strum(to_string = "Likes of comments")]
    CommentLikes,
    #[strum(to_string = "Followed topics")]
    TopicFollows,
}

impl Table {
    pub fn of(kind: EdgeKind) -> Self {
        match kind {
            EdgeKind::Tie(Relation::Block) => Self::Blocks,
            EdgeKind::Tie(Relation::Mute) => Self::Mutes,
            EdgeKind::Like => Self::Likes,
            EdgeKind::Vote => Self::Votes,
            EdgeKind::Bookmark => Self::Bookmarks,
            EdgeKind::Pin => Self::Pins,
            EdgeKind::CommentLike => Self::CommentLikes,
            EdgeKind::TopicFollow => Self::TopicFollows,
            EdgeKind::Tie(Relation::Follow | Relation::Request) => Self::Follows,
            EdgeKind::Comment | EdgeKind::Reply | EdgeKind::InThread | EdgeKind::Thread => {
                Self::Comments
            }
            EdgeKind::Member | EdgeKind::On(_) => Self::Members,
        }
    }
}

#[derive(Default)]
pub struct Summary {
    pub tallies: BTreeMap<Table, Tally>,
    /// Every name that had to change.
    pub renamed: Remarks,
    pub missing_sources: usize,
    pub skipped: Remarks,
    pub notes: Remarks,
    pub passed_over: Remarks,
    pub is_dry_run: bool,
    /// Known when the search index was built in a pass of its own.
    pub indexing: Option<Duration>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.notes.is_empty() {
            writeln!(f, "Notes:\n{}", self.notes)?;
        }
        if !self.renamed.is_empty() {
            writeln!(f, "Names that had to change: {}\n{}", self.renamed.count, self.renamed)?;
        }
        if !self.skipped.is_empty() {
            writeln!(f, "Rows skipped: {}\n{}", self.skipped.count, self.skipped)?;
        }
        if self.missing_sources > 0 {
            writeln!(
                f,
                "Sources that were not found, and are stored as deleted: {}",
                self.missing_sources
            )?;
        }
        if let Some(indexing) = self.indexing {
            writeln!(f, "The search index took {:.1} s to build.", indexing.as_secs_f64())?;
        }
        if self.is_dry_run {
            writeln!(f, "This was a dry run, and nothing was written. A real one would give:")?;
        }
        let mut tallies = BTreeMap::from(
            [Table::Users, Table::Follows, Table::Posts].map(|it| (it, Tally::default())),
        );
        tallies.extend(&self.tallies);
        let lines =
            Vec::from_iter(tallies.iter().map(|(table, tally)| format!("{table}: {tally}")));
        // Last, where it is seen.
        write!(f, "{}{}", lines.join("\n"), self.passed_over.under(PASSED_OVER))
    }
}
