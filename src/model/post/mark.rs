use serde::{Deserialize, Serialize};

use crate::model::Facets;

/// What an edge says besides its ends: which emoji a like has, or a bit for each option that a vote is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark(pub i16);

impl Mark {
    pub const PLAIN: Self = Self(0);

    pub fn is_plain(&self) -> bool {
        *self == Self::PLAIN
    }

    /// A place that no poll has gives a mark that no poll allows.
    pub fn of_options(places: impl IntoIterator<Item = usize>) -> Self {
        Self(places.into_iter().fold(0, |all, place| all | 1 << place.min(14)))
    }

    pub fn options(self) -> impl Iterator<Item = usize> {
        (0..15).filter(move |place| self.0 & 1 << place != 0)
    }

    /// An entry carries it where a post's carries its kind, so that one filter serves both.
    pub fn facets(self) -> Facets {
        (i64::from(self.0) * 2).into()
    }
}
