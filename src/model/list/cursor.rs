//! Opaque cursors. Clients store them, so their bytes are a format that must not change.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;

use crate::model::error::quote;
use crate::model::{Error, Position, Result, SortKey, Watermark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// On one item of a list.
    Item(SortKey),
    /// A moment: just above every post up to `newest`, and just after the change at `position`.
    Sync { newest: SortKey, position: Position },
}

const ITEM: u8 = 1;
const SYNC: u8 = 2;

impl Cursor {
    /// The note on the cursor of a post that a mutation has just made.
    pub const JUST_MADE: &str = "new";

    /// Null and "" are both absent.
    pub fn parse(argument: &str, text: Option<&str>) -> Result<Option<Self>> {
        let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(None) };
        let made = text.strip_suffix(Self::JUST_MADE).and_then(|it| it.strip_suffix('.'));
        if made.is_some() && ["before", "since"].contains(&argument) {
            return Err(Error::bad_input(format!(
                "`{argument}` is the cursor of your own new post, and others may have posted just before it; resume from a page's `syncCursor`"
            )));
        }
        Self::decode(made.unwrap_or(text)).map(Some).ok_or_else(|| Self::foreign(argument, text))
    }

    /// Takes off the note that `encode_with` added. `read` gives None for one that makes no sense.
    pub fn split_note<T>(
        after: Option<String>,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Result<(Option<String>, Option<T>)> {
        let Some(text) = after.filter(|text| !text.is_empty()) else { return Ok((None, None)) };
        let parts =
            text.split_once('.').and_then(|(cursor, note)| Some((cursor.to_owned(), read(note)?)));
        Ok(Some(parts.ok_or_else(|| Self::foreign("after", &text))?).unzip())
    }

    fn foreign(argument: &str, text: &str) -> Error {
        Error::bad_input(format!(
            "`{argument}` is not a cursor from this server for this field: {}",
            quote(text)
        ))
    }

    pub fn decode(text: &str) -> Option<Self> {
        let bytes = BASE64.decode(text).ok()?;
        let (&tag, rest) = bytes.split_first()?;
        let number = |bytes: &[u8; 8]| i64::from_be_bytes(*bytes);
        let key = |time, id| Some(SortKey::new(number(time), number(id))).filter(|key| key.id >= 0);
        match (tag, rest.as_chunks::<8>()) {
            (ITEM, ([time, id], [])) => key(time, id).map(Self::Item),
            (SYNC, ([time, id, position], [])) => {
                Some(Self::Sync { newest: key(time, id)?, position: Position(number(position)) })
            }
            _ => None,
        }
    }

    pub fn encode(self) -> String {
        let mut text = Vec::new();
        self.write(&mut text);
        text.into_iter().map(char::from).collect()
    }

    pub fn write(self, text: &mut Vec<u8>) {
        let (key, mut bytes, mut encoded) = (self.key(), [ITEM; 25], [0; 34]);
        bytes[1..9].copy_from_slice(&key.time.0.to_be_bytes());
        bytes[9..17].copy_from_slice(&key.id.to_be_bytes());
        let length = match self {
            Self::Item(_) => BASE64.encode_slice(&bytes[..17], &mut encoded),
            Self::Sync { position, .. } => {
                bytes[0] = SYNC;
                bytes[17..].copy_from_slice(&position.0.to_be_bytes());
                BASE64.encode_slice(bytes, &mut encoded)
            }
        };
        text.extend_from_slice(&encoded[..length.unwrap_or(0)]);
    }

    /// A note says what a key alone cannot, so that any node can go on from it.
    pub fn encode_with(self, note: Option<&str>) -> String {
        note.into_iter().fold(self.encode(), |cursor, note| cursor + "." + note)
    }

    /// Everything above this key is newer than the cursor.
    pub fn key(self) -> SortKey {
        match self {
            Self::Item(key) | Self::Sync { newest: key, .. } => key,
        }
    }

    /// The greatest key that is older than the cursor.
    pub fn key_below(self) -> SortKey {
        match self {
            Self::Item(key) => key.previous(),
            Self::Sync { newest, .. } => newest,
        }
    }
}

impl From<Watermark> for Cursor {
    fn from(watermark: Watermark) -> Self {
        Self::Sync { newest: watermark.newest, position: watermark.position }
    }
}
