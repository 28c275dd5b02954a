use url::Url;

use super::{EventKinds, Position, Timestamp};

/// It has no `Debug`, so that its secret cannot be logged.
#[derive(Clone)]
pub struct Webhook {
    pub id: i64,
    pub url: Url,
    pub secret: Vec<u8>,
    pub kinds: EventKinds,
    pub progress: Progress,
    /// The node that is sending, if one is.
    pub sender: Option<i64>,
    /// Until then no other node may send.
    pub held_until: Timestamp,
}

#[derive(Clone, Default, PartialEq)]
pub struct Progress {
    pub delivered: Position,
    /// How often in a row the next event has failed, and why it last did.
    pub failures: i64,
    pub last_failure: String,
}
