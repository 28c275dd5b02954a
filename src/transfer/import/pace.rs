//! Writes beside servers, in pieces small enough not to keep them waiting.

use std::time::Duration;

use super::step::Step;
use crate::model::Result;
use crate::writer::Writer;

/// Half of what a piece may take, since the next one's rows may be dearer.
const AIM: Duration = Duration::from_millis(25);
const FEWEST_ROWS: usize = 32;
const MOST_ROWS: usize = 512;

pub(super) async fn write_in_pieces(mut step: Step, writer: &Writer) -> Result<()> {
    let (mut rows, mut quickest) = (FEWEST_ROWS, Duration::MAX);
    while let Some(piece) = step.split_first(rows) {
        let ((), took) = writer.step(piece).await?;
        quickest = quickest.min(took);
        rows = resized(rows, took, quickest);
    }
    writer.step(step).await.map(drop)
}

/// The cost of a row depends on its text and on the database, so the last piece is the guide.
/// Where even the quickest is slow, as over a long link, small pieces would be nearly all overhead.
fn resized(rows: usize, took: Duration, quickest: Duration) -> usize {
    let fitting = rows as u128 * AIM.max(quickest * 3 / 2).as_micros() / took.as_micros().max(1);
    (fitting.min(2 * rows as u128) as usize).clamp(FEWEST_ROWS, MOST_ROWS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_shrinks_to_fit_and_at_most_doubles() {
        for (rows, millis, next) in
            [(100, 50, 50), (100, 20, 125), (100, 0, 200), (400, 1, 512), (100, 9_000, 32)]
        {
            assert_eq!(resized(rows, Duration::from_millis(millis), Duration::ZERO), next);
        }
    }

    #[test]
    fn pieces_grow_where_every_commit_is_slow() {
        let commit = Duration::from_millis(60);
        assert_eq!(resized(FEWEST_ROWS, commit, commit), FEWEST_ROWS * 3 / 2);
    }
}
