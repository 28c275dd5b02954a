//! What a reader keeps for themselves: how far they have read, and what they want to be spared.

use crate::model::{NotificationKind, Timestamp};
use serde::{Deserialize, Serialize};

use super::SortKey;

/// A list that has a badge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkedList {
    Home,
    Mentions,
    Notifications,
}

/// For each `MarkedList` in order, the key up to which a user has read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Markers(pub [SortKey; 3]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutedWord {
    /// As it was typed.
    pub text: String,
    /// The writer takes it away then, so no read needs a clock.
    pub until: Option<Timestamp>,
}

/// Whose deeds a user hears of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::FromRepr)]
#[repr(i64)]
pub enum NotifyFrom {
    #[default]
    Everyone = 0,
    Followed = 1,
    Nobody = 2,
}

/// Two bits for each kind of notification.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NotifyPreferences(pub i64);

impl NotifyPreferences {
    pub fn of(self, kind: NotificationKind) -> NotifyFrom {
        NotifyFrom::from_repr(self.0 >> (2 * kind as i64) & 3).unwrap_or_default()
    }

    pub fn with(self, kind: NotificationKind, from: NotifyFrom) -> Self {
        let shift = 2 * kind as i64;
        Self(self.0 & !(3 << shift) | (from as i64) << shift)
    }
}
