//! What the tools weibo-crawler and weibo-search save.

mod crawler;
mod json;
mod post;
mod search;
mod text;
mod versions;

pub use json::read as read_json;
pub use text::has_markup;

use super::table::Layout;

pub const LAYOUTS: [Layout; 3] = [crawler::POSTS, search::POSTS, crawler::USERS];
