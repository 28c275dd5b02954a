//! The harness. A [`TestApp`] is a [`TestDatabase`] with one [`Node`] on it, and hands out
//! [`Actor`]s.

mod actor;
mod app;
mod audience;
mod communities;
mod community;
mod database;
pub mod drawing;
mod engagement;
mod feed;
mod keeping;
mod media;
mod node;
mod oracle;
pub mod photos;
mod polls;
mod process;
mod reader;
mod response;
mod safety;
mod socket;
mod stream;
mod template;
mod wait;
mod wire;

pub use actor::Actor;
pub use app::TestApp;
pub use community::{Community, csv_folder, rfc3339, second};
pub use database::TestDatabase;
pub use feed::{Feed, List, Page, Paging};
pub use keeping::{global_id, row_of};
pub use media::Upload;
pub use node::Node;
pub use oracle::{MUTED_WORD, PostKey, has_muted_word, in_audience, is_open, muted_for};
pub use polls::from_now;
pub use process::{Process, tidings};
pub use response::{Payload, Response, number, numbers};
pub use socket::Socket;
pub use stream::{Event, Stream};
pub use wait::eventually;
pub use wire::{answer, get_path, persisted, turned_away};
