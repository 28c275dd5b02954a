//! SeaORM entities for the tables of Tidings. Ids are `i64`; times are Unix milliseconds.
//!
//! This crate serves the `tidings` binary and is not a stable interface of its own.

pub mod block;
pub mod bookmark;
pub mod change;
pub mod comment;
pub mod comment_like;
pub mod community;
pub mod emoji;
pub mod erasure;
pub mod errand;
pub mod event;
pub mod evidence;
pub mod follow;
pub mod follow_request;
pub mod head;
pub mod held_name;
pub mod idempotency_key;
pub mod identity;
pub mod installation;
pub mod like;
pub mod list_member;
pub mod membership;
pub mod mention;
pub mod moderation_action;
pub mod mute;
pub mod notification;

pub mod muted_words;
pub mod password;
pub mod picture;
pub mod picture_use;
pub mod pin;
pub mod post;
pub mod post_topic;
pub mod purge;
pub mod read_marker;
pub mod removal;
pub mod report;
pub mod revision;
pub mod search_change;
pub mod search_era;
pub mod search_part;
pub mod service_key;
pub mod set_aside_event;
pub mod submission;
pub mod token;
pub mod topic;
pub mod topic_follow;
pub mod touch;
pub mod user;
pub mod user_list;
pub mod vote;
pub mod webhook;
pub mod word;
