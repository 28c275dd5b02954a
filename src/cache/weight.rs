//! How much memory each cached key and value holds beyond its own size.

use std::sync::Arc;

use super::Window;
use crate::model::{
    Attachment, Comment, CommentId, Data, Group, ListId, Markers, NameKey, Notification,
    NotificationId, Pair, Picture, PictureKey, Post, PostId, Relation, ServiceKey, Span, Subject,
    Token, TokenHash, Topic, TopicId, User, UserId, UserSet,
};

pub trait Weigh {
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// Allocators round sizes up, and an `Arc` adds its two counts.
fn allocation(bytes: usize) -> usize {
    bytes + bytes / 8 + 16
}

impl Weigh for () {}
impl Weigh for bool {}
impl Weigh for CommentId {}
impl Weigh for NotificationId {}
impl Weigh for Notification {}
impl Weigh for Markers {}
impl Weigh for Pair {}
impl Weigh for PictureKey {}
impl Weigh for Subject {}
impl Weigh for ListId {}
impl Weigh for PostId {}
impl Weigh for UserId {}
impl Weigh for TopicId {}
impl Weigh for Token {}
impl Weigh for TokenHash {}
impl Weigh for (Relation, UserId) {}

impl Weigh for NameKey {
    fn heap_bytes(&self) -> usize {
        allocation(self.len())
    }
}

impl Weigh for Window {
    fn heap_bytes(&self) -> usize {
        allocation(size_of_val(self.within(Span::ALL)))
    }
}

impl Weigh for UserSet {
    fn heap_bytes(&self) -> usize {
        allocation(size_of_val(self.as_slice()))
    }
}

impl Weigh for Arc<Post> {
    fn heap_bytes(&self) -> usize {
        let attachment = |it: &Attachment| {
            let preview = it.preview.as_ref().map_or(0, |it| {
                allocation(size_of_val(&**it) + it.thumbnail_url.len() + it.blurhash.len())
            });
            size_of_val(it) + allocation(it.url.len() + it.alt.len()) + preview
        };
        allocation(size_of::<Post>())
            + self.attachments.iter().map(attachment).sum::<usize>()
            + allocation(self.content.len())
            + self.kind.as_ref().map_or(0, |kind| allocation(kind.len()))
            + self.data.heap_bytes()
            + allocation(size_of_val(&self.links[..]))
    }
}

impl Weigh for Arc<Comment> {
    fn heap_bytes(&self) -> usize {
        allocation(size_of::<Comment>())
            + allocation(self.content.len() + size_of_val(&self.links[..]))
    }
}

impl Weigh for Arc<User> {
    fn heap_bytes(&self) -> usize {
        let texts = [&self.name, &self.display_name, &self.bio];
        allocation(size_of::<User>())
            + self.data.heap_bytes()
            + texts
                .into_iter()
                .chain(&self.avatar_url)
                .chain(&self.external_id)
                .map(|text| allocation(text.len()))
                .sum::<usize>()
    }
}

impl Weigh for Arc<Topic> {
    fn heap_bytes(&self) -> usize {
        allocation(size_of::<Topic>()) + allocation(self.title.len())
    }
}

impl Weigh for Arc<[ServiceKey]> {
    fn heap_bytes(&self) -> usize {
        self.iter().map(|key| size_of_val(key) + allocation(key.name.len())).sum()
    }
}

impl Weigh for Arc<[Group]> {
    fn heap_bytes(&self) -> usize {
        self.iter().map(|group| size_of_val(group) + allocation(group.name.len())).sum()
    }
}

impl Weigh for Option<Data> {
    fn heap_bytes(&self) -> usize {
        self.as_ref().map_or(0, |data| allocation(data.as_json().len()))
    }
}

impl Weigh for Arc<Picture> {
    fn heap_bytes(&self) -> usize {
        allocation(size_of::<Picture>()) + allocation(self.blurhash.len() + self.digest.len())
    }
}
