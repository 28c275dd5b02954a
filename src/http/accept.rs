//! What a client's `Accept` and `Accept-Encoding` headers let us send.

use axum::http::{HeaderMap, header};

use super::compression::Coding;

/// How one answer is sent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Media {
    /// Its clients read errors only from a 200.
    Json,
    GraphqlResponse,
    /// A stream of one event, for a client that takes nothing else.
    EventStream,
}

/// How a subscription is sent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framing {
    EventStream,
    Multipart,
}

#[derive(Clone, Copy)]
pub(super) struct Accept {
    pub media: Media,
    pub framing: Option<Framing>,
    pub coding: Option<Coding>,
}

impl Accept {
    /// None if the client accepts nothing that we send.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let accept = headers.get(header::ACCEPT).map_or(Some(""), |it| it.to_str().ok())?;
        let media = best(accept, |name| match name {
            "application/graphql-response+json" => Some(Media::GraphqlResponse),
            "application/json" | "application/*" | "*/*" | "" => Some(Media::Json),
            _ => None,
        });
        let framing = best(accept, |name| match name {
            "text/event-stream" => Some(Framing::EventStream),
            "multipart/mixed" => Some(Framing::Multipart),
            _ => None,
        });
        let fallback = framing.map(|framing| match framing {
            Framing::EventStream => Media::EventStream,
            Framing::Multipart => Media::Json,
        });
        Some(Self { media: media.or(fallback)?, framing, coding: coding(headers) })
    }
}

/// By quality, then a name before a wildcard, then the first.
fn best<T>(accept: &str, offer: impl Fn(&str) -> Option<T>) -> Option<T> {
    let offers = ranges(accept).rev().filter_map(|(name, quality)| {
        let is_named = !name.is_empty() && !name.ends_with('*');
        Some(((quality, is_named), offer(&name)?))
    });
    offers.max_by_key(|&(preference, _)| preference).map(|(_, offered)| offered)
}

/// By quality, then the faster.
fn coding(headers: &HeaderMap) -> Option<Coding> {
    let ranges = ranges(headers.get(header::ACCEPT_ENCODING)?.to_str().ok()?);
    let offers = ranges.filter_map(|(name, quality)| Some((quality, name.parse().ok()?)));
    offers.max().map(|(_, coding)| coding)
}

/// What a header accepts, with its quality in thousandths.
fn ranges(header: &str) -> impl DoubleEndedIterator<Item = (String, u32)> {
    header.split(',').filter_map(|range| {
        let mut parts = range.split(';').map(str::trim);
        let name = parts.next()?.to_ascii_lowercase();
        let quality =
            parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
        (quality > 0.0).then_some((name, (quality * 1000.0) as u32))
    })
}
