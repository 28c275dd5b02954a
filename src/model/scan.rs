use super::{Direction, Entry, Span};

/// The first `limit` entries of `span`, walking in `direction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    pub span: Span,
    pub direction: Direction,
    pub limit: usize,
}

impl Scan {
    pub fn newest(limit: usize) -> Self {
        Self { span: Span::ALL, direction: Direction::Older, limit }
    }

    /// Into the order walked.
    pub fn sort(&self, entries: &mut [Entry]) {
        entries.sort_unstable_by_key(|entry| entry.key);
        if self.direction == Direction::Older {
            entries.reverse();
        }
    }
}
