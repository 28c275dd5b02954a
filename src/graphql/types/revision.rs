use std::sync::Arc;

use async_graphql::Object;

use super::{Attachment, DateTime};
use crate::model;
use crate::service::Viewers;

/// One of a post's, by its place among them, so that a post which is shown many times is read once.
pub struct Revision(Arc<[model::Revision]>, usize);

impl Revision {
    pub fn list(all: &Arc<[model::Revision]>) -> Vec<Self> {
        (0..all.len()).map(|at| Self(all.clone(), at)).collect()
    }
}

/// An earlier version of a post. Whoever sees the post sees it.
#[Object(crate = "crate::engine::bridge")]
impl Revision {
    /// Plain text.
    fn content(&self) -> &str {
        &self.0[self.1].content
    }

    /// As they were.
    fn attachments(&self) -> Vec<Attachment<'_>> {
        Attachment::list(&self.0[self.1].attachments, Viewers::Anyone)
    }

    /// When this version was written.
    fn created_at(&self) -> DateTime {
        DateTime(self.0[self.1].created_at)
    }
}
