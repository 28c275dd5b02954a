//! A WebSocket that notices a dead or stalled peer.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use tokio::time::{Instant, timeout, timeout_at};
use tungstenite::error::{CapacityError, Error as WebSocketError};

use super::protocol::{BAD_REQUEST, End, Incoming, Outgoing, TOO_LARGE};
use crate::engine::{Answer, Lease};

const GOODBYE: Duration = Duration::from_secs(1);

pub struct Wire {
    socket: WebSocket,
    patience: Duration,
    next_ping: Instant,
    /// Whether the peer has been heard from since the last ping.
    heard: bool,
    /// The library's buffer never shrinks, so the largest answer stays charged for.
    buffer: Option<Lease>,
}

impl Wire {
    pub fn new(socket: WebSocket, ping_interval: Duration) -> Self {
        Self {
            socket,
            patience: ping_interval,
            next_ping: Instant::now() + ping_interval,
            heard: true,
            buffer: None,
        }
    }

    /// Safe to cancel. None when it is time to `ping`.
    pub async fn receive(&mut self) -> Result<Option<Incoming>, End> {
        loop {
            let Ok(received) = timeout_at(self.next_ping, self.socket.recv()).await else {
                return Ok(None);
            };
            self.heard = true;
            let json = match received.ok_or(End::Dropped)?.map_err(failure)? {
                message @ (Message::Text(_) | Message::Binary(_)) => message.into_data(),
                // The library answers pings and close frames by itself, as long as it is read.
                _ => continue,
            };
            let malformed =
                |_| End::close(BAD_REQUEST, "that is not a graphql-transport-ws message");
            return serde_json::from_slice(&json).map(Some).map_err(malformed);
        }
    }

    pub async fn ping(&mut self) -> Result<(), End> {
        if !std::mem::take(&mut self.heard) {
            return Err(End::Dropped);
        }
        self.next_ping = Instant::now() + self.patience;
        self.transmit(Message::Ping(Default::default())).await
    }

    pub async fn send(&mut self, message: Outgoing<'_>) -> Result<(), End> {
        self.transmit(Message::text(serde_json::to_string(&message).map_err(|_| End::Dropped)?))
            .await
    }

    pub async fn send_answer(&mut self, message: Answer) -> Result<(), End> {
        let (text, lease) = message.into_text();
        self.transmit(Message::text(text)).await?;
        if lease.is_large() && self.buffer.as_ref().is_none_or(|it| it.bytes() < lease.bytes()) {
            self.buffer = Some(lease);
        }
        Ok(())
    }

    async fn transmit(&mut self, message: Message) -> Result<(), End> {
        timeout(self.patience, self.socket.send(message))
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or(End::Dropped)
    }

    pub async fn end(mut self, end: End) {
        let End::Close(code, reason) = end else { return };
        let goodbye = async {
            self.socket
                .send(Message::Close(Some(CloseFrame { code, reason: reason.into() })))
                .await
                .ok();
            // Closing with unread input would reset the connection, and lose the reason.
            while let Some(Ok(_)) = self.socket.recv().await {}
        };
        timeout(GOODBYE, goodbye).await.ok();
    }
}

fn failure(error: axum::Error) -> End {
    match error.into_inner().downcast_ref() {
        Some(WebSocketError::Capacity(CapacityError::MessageTooLong { size, max_size })) => {
            End::close(
                TOO_LARGE,
                format!(
                    "the message's size in bytes is {size}; the limit is {max_size} (--max-body-size)"
                ),
            )
        }
        _ => End::Dropped,
    }
}
