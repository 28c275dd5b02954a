//! The steps that commands share, as methods of `Batch`.

pub(super) mod action;
mod edge;
pub mod event;
mod link;
mod listing;
pub mod names;
mod notification;
pub mod picture_use;
mod purge;
pub mod receipt;
mod search;
pub(super) mod seat;
pub mod sight;
mod submission;
