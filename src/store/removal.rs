//! What was removed from each list, and when. Unlike the log this is indexed by list and never
//! pruned, so a stream resumes at the same cost however much happened elsewhere.

use entity::removal;

use super::Transaction;
use super::list::owner;
use crate::model::{ListId, Position, PostId, Result};

#[derive(Clone, Copy, Debug)]
pub struct Removal {
    pub list: ListId,
    pub position: Position,
    pub post: PostId,
}

/// None for the lists that have no stream.
fn kind(list: ListId) -> Option<i16> {
    match list {
        ListId::Authored(_) => Some(1),
        ListId::Topic(_) => Some(2),
        ListId::Mentions(_) => Some(3),
        _ => None,
    }
}

impl Transaction {
    pub async fn insert_removals(&self, removals: &[Removal]) -> Result<()> {
        let row = |&Removal { list, position, post }: &Removal| {
            Some(removal::Model {
                list: kind(list)?,
                owner: owner(list),
                position: position.0,
                tid: post.0,
            })
        };
        self.insert(removals.iter().filter_map(row).collect::<Vec<_>>()).await
    }
}
