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
