//! What a client's `Accept` header lets us send.

use axum::http::{HeaderMap, header};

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
        Some(Self { media: media.or(fallback)?, framing })
    }
}

/// By quality, then a name before a wildcard, then the first.
fn best<T>(accept: &str, offer: impl Fn(&str) -> Option<T>) -> Option<T> {
    let offers = accept.rsplit(',').filter_map(|range| {
        let mut parts = range.split(';').map(str::trim);
        let name = parts.next()?.to_ascii_lowercase();
        let offered = offer(&name)?;
        let quality =
            parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
        let is_named = !name.is_empty() && !name.ends_with('*');
        (quality > 0.0).then_some((((quality * 1000.0) as u32, is_named), offered))
    });
    offers.max_by_key(|&(preference, _)| preference).map(|(_, offered)| offered)
}
