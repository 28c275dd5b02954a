//! What must hold for any input at all. The property tests and the fuzz targets share these.

use std::sync::LazyLock;

use clap::{Args, Command, FromArgMatches};

use crate::config::QueryLimits;
use crate::engine::{Admission, Params};
use crate::model::Cursor;
use crate::service::Segment;

static LIMITS: LazyLock<QueryLimits> = LazyLock::new(|| {
    let defaults = QueryLimits::augment_args(Command::new("")).get_matches_from([""]);
    QueryLimits::from_arg_matches(&defaults).unwrap()
});
pub(crate) static ADMISSION: LazyLock<Admission> =
    LazyLock::new(|| Admission::new(crate::graphql::schema().types, LIMITS.clone()));

pub fn text(input: &str) {
    let mut done = 0;
    for token in crate::text::scan(input) {
        assert!(
            token.span.start >= done
                && input.get(token.span.clone()).is_some_and(|text| !text.is_empty())
        );
        done = token.span.end;
    }
    assert_eq!(
        Segment::split(input, &[]).iter().map(|segment| segment.text).collect::<String>(),
        input
    );
    assert!(crate::text::key(input).len() <= 255);
}

pub fn cursor(input: &str) {
    if let Ok(Some(cursor)) = Cursor::parse("after", Some(input)) {
        assert_eq!(cursor.encode(), input);
        assert!(cursor.key_below() <= cursor.key());
    }
}

/// Returns whether the query was admitted.
pub fn admission(query: &str) -> bool {
    let Ok(operation) = ADMISSION.admit(Params { query: Some(query.into()), ..Params::default() })
    else {
        return false;
    };
    assert!(operation.plan.cost <= LIMITS.max_cost);
    true
}

#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{Position, SortKey};

    #[test]
    fn any_text_is_split_without_loss() {
        let property = |input: String| {
            text(&input);
            Ok(())
        };
        seeded().run(&"(#|＃|@|https://|a\\.cn| |\n|张三|\\PC){0,30}", property).unwrap();
    }

    #[test]
    fn a_cursor_survives_encoding_and_damage_is_never_misread() {
        let cases = (
            any::<i64>(),
            0..i64::MAX,
            any::<Option<i64>>(),
            any::<prop::sample::Index>(),
            "\\PC{0,2}",
        );
        let property =
            |(time, id, position, at, noise): (_, _, Option<i64>, prop::sample::Index, String)| {
                let newest = SortKey::new(time, id);
                let made = position.map_or(Cursor::Item(newest), |position| Cursor::Sync {
                    newest,
                    position: Position(position),
                });
                let mut encoded = made.encode();
                assert_eq!(Cursor::parse("after", Some(&encoded)).unwrap(), Some(made));
                let at = at.index(encoded.len());
                encoded.replace_range(at..=at, &noise);
                cursor(&encoded);
                Ok(())
            };
        seeded().run(&cases, property).unwrap();
    }
}
