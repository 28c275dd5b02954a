//! The graphql-sse protocol's distinct connections.

use std::io;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::Response;
use futures_util::StreamExt;

use crate::engine::Events;
use crate::http::reply::{COMPLETE, EVENT_STREAM, labelled, next_event};

const PING: &str = ":\n\n";

pub(super) fn respond(mut events: Events, ping_interval: Duration) -> Response {
    let frames = async_stream::try_stream! {
        yield Bytes::from(PING);
        loop {
            match tokio::time::timeout(ping_interval, events.next()).await {
                Err(_quiet) => yield PING.into(),
                // A client whose connection is cut tries again by itself. After a clean end with no
                // `complete`, graphql-sse in a browser may wait for ever.
                Ok(Some(Err(refusal))) if refusal.is_transient() => {
                    Err(io::Error::from(io::ErrorKind::Interrupted))?;
                }
                Ok(Some(event)) => yield next_event(event),
                Ok(None) => break,
            }
        }
        yield COMPLETE.into();
    };
    labelled(EVENT_STREAM, Body::from_stream(frames.map(|frame: io::Result<Bytes>| frame)))
}
