//! What must hold for any input at all. The property tests and the fuzz targets share these.

use std::sync::LazyLock;

use clap::{Args, Command, FromArgMatches};

use crate::config::{QueryLimits, TopicStyle};
use crate::engine::{Admission, Params};
use crate::model::{Cursor, Link, LinkTarget, TopicId};
use crate::service::{Segment, SegmentKind};
use crate::text::{self, Token, TokenKind};

static LIMITS: LazyLock<QueryLimits> = LazyLock::new(|| {
    let defaults = QueryLimits::augment_args(Command::new("")).get_matches_from([""]);
    QueryLimits::from_arg_matches(&defaults).unwrap()
});
pub(crate) static ADMISSION: LazyLock<Admission> =
    LazyLock::new(|| Admission::new(crate::graphql::schema().types, LIMITS.clone()));

pub fn text(input: &str) {
    for style in [TopicStyle::Paired, TopicStyle::Hashtag, TopicStyle::Both] {
        let (mut done, mut links) = (0, Vec::new());
        for Token { span, kind } in text::scan(input, style) {
            assert!(span.start >= done && !span.is_empty());
            done = span.end;
            match kind {
                TokenKind::Link => continue,
                TokenKind::Topic => {
                    assert!(!text::key(text::title(&input[span.clone()])).is_empty())
                }
                TokenKind::Mention => assert!(text::names(&input[span.clone()]).next().is_some()),
            }
            let target = LinkTarget::Topic(TopicId(1));
            links.push(Link { start: span.start, end: span.end, target, is_quiet: false });
        }
        let segments = Segment::split(input, &links);
        assert_eq!(segments.iter().map(|segment| segment.text).collect::<String>(), input);
        let linked = segments.iter().filter(|it| matches!(it.kind, SegmentKind::Link(_)));
        assert_eq!(linked.count(), links.len());
    }
    let key = text::key(input);
    assert!(key.len() <= 255 && text::likeness(input).len() <= 255);
    assert_eq!(text::key(&format!("\u{200B}{input}\u{FE0F}")), key);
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
        seeded()
            .run(
                &"(#|＃|@|https://|a\\.cn|张三|👩|[ \n/=.é_\u{200D}\u{FE0F}\u{20E3}]|\\PC){0,30}",
                property,
            )
            .unwrap();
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
