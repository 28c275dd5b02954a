//! Cuts the text of a post or a comment into the runs that a client renders.

use crate::model::{Link, LinkTarget};
use crate::text::{self, TokenKind};

/// A run of a text that is rendered in one way.
pub struct Segment<'a> {
    pub text: &'a str,
    pub kind: SegmentKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SegmentKind {
    Text,
    Url,
    Link(LinkTarget),
}

impl<'a> Segment<'a> {
    /// Topics and mentions come from the stored links, so a name registered later stays text.
    pub fn split(content: &'a str, links: &[Link]) -> Vec<Self> {
        let tokens = if content.contains("://") { text::scan(content) } else { Vec::new() };
        let urls = tokens.into_iter().filter(|token| token.kind == TokenKind::Link);
        let mut marked: Vec<_> = urls.map(|url| (url.span, SegmentKind::Url)).collect();
        marked.extend(
            links.iter().map(|link| (link.start..link.end, SegmentKind::Link(link.target))),
        );
        marked.sort_by_key(|(span, _)| span.start);

        let (mut segments, mut done) = (Vec::new(), 0);
        for (span, kind) in marked {
            if let (Some(before), Some(text)) =
                (content.get(done..span.start), content.get(span.clone()))
            {
                segments
                    .extend([Self { text: before, kind: SegmentKind::Text }, Self { text, kind }]);
                done = span.end;
            }
        }
        segments.push(Self { text: &content[done..], kind: SegmentKind::Text });
        segments.retain(|segment| !segment.text.is_empty());
        segments
    }
}
