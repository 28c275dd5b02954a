//! The reactions and the votes that a post's row counts.

use serde::{Deserialize, Serialize};

use crate::model::{EdgeKind, Mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Counted {
    /// Never the plain one: that is what is left of the post's likes, so old rows need no tally.
    Reaction(Mark),
    Voters,
    /// By its place, from zero.
    Option(usize),
}

/// Sorted, and with no zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tallies(Vec<(Counted, i64)>);

impl Tallies {
    pub fn all(&self) -> &[(Counted, i64)] {
        &self.0
    }

    pub fn of(&self, counted: Counted) -> i64 {
        self.0.iter().find(|it| it.0 == counted).map_or(0, |it| it.1)
    }

    /// For `step` more edges with this mark.
    pub fn count(&mut self, kind: EdgeKind, mark: Mark, step: i64) {
        match kind {
            EdgeKind::Like if mark != Mark::PLAIN => self.add(Counted::Reaction(mark), step),
            EdgeKind::Vote => {
                self.add(Counted::Voters, step);
                mark.options().for_each(|place| self.add(Counted::Option(place), step));
            }
            _ => {}
        }
    }

    /// Those that anyone gave, out of this many likes.
    pub fn reactions(&self, likes: i64) -> impl Iterator<Item = (Mark, i64)> {
        let others = self.0.iter().filter_map(|&(counted, count)| match counted {
            Counted::Reaction(mark) => Some((mark, count)),
            _ => None,
        });
        let plain = likes - others.clone().map(|it| it.1).sum::<i64>();
        [(Mark::PLAIN, plain)].into_iter().chain(others).filter(|it| it.1 > 0)
    }

    fn add(&mut self, counted: Counted, step: i64) {
        match self.0.binary_search_by_key(&counted, |it| it.0) {
            Ok(at) => self.0[at].1 += step,
            Err(at) => self.0.insert(at, (counted, step)),
        }
        self.0.retain(|it| it.1 != 0);
    }
}
