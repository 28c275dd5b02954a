//! The memory that each cached key and value holds beyond its own size.

use crate::text::Muting;
use std::sync::Arc;

use super::Window;
use crate::model::{
    Attachment, Circle, Comment, CommentId, Community, CommunityId, Data, Emoji, Exposure,
    ExternalKey, Group, ListId, Mark, Markers, Memberships, NameKey, Notification, NotificationId,
    Pair, PictureKey, Post, PostId, Renderings, ServiceKey, Shared, Subject, Token, TokenHash,
    Topic, TopicId, User, UserId, UserSet, Withheld,
};

pub trait Weigh {
    fn heap_bytes(&self) -> usize {
        0
    }

    /// Reads a little of that memory, so that the processor fetches it. The result means nothing.
    fn touch(&self) -> usize {
        0
    }

    /// The same, for what that memory points to.
    fn touch_deeper(&self) -> usize {
        0
    }
}

/// One byte from each of a text's first lines of memory, with no branch that depends on its length.
fn touch_lines<const LINES: usize>(text: &[u8]) -> usize {
    let byte = |line: usize| text.get((64 * line).min(text.len().wrapping_sub(1)));
    (0..LINES).filter_map(byte).fold(0, |all, &byte| all ^ usize::from(byte))
}

/// Allocators round sizes up, and an `Arc` adds its two counts.
fn allocation(bytes: usize) -> usize {
    bytes + bytes / 8 + 16
}

impl Weigh for () {}
impl Weigh for Option<Mark> {}
impl Weigh for i64 {}
impl Weigh for CommentId {}
impl Weigh for CommunityId {}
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
impl Weigh for (Circle, UserId) {}
/// Every request needs these, so they are kept whatever their size.
impl Weigh for Withheld {}
impl Weigh for Emoji {}

impl Weigh for NameKey {
    fn heap_bytes(&self) -> usize {
        allocation(self.len())
    }
}

impl Weigh for Window {
    fn heap_bytes(&self) -> usize {
        allocation(size_of_val(self.entries()))
    }

    fn touch(&self) -> usize {
        self.entries().iter().take(3).fold(0, |all, entry| all ^ entry.key.id as usize)
    }
}

impl Weigh for UserSet {
    fn heap_bytes(&self) -> usize {
        allocation(size_of_val(self.as_slice()))
    }

    fn touch(&self) -> usize {
        self.as_slice().iter().step_by(8).take(16).fold(0, |all, user| all ^ user.0 as usize)
    }
}

impl<T: Weigh> Weigh for Shared<T> {
    fn heap_bytes(&self) -> usize {
        allocation(size_of::<(Renderings, T)>())
            + self.renderings().iter().map(|it| allocation(it.len())).sum::<usize>()
            + T::heap_bytes(self)
    }

    fn touch(&self) -> usize {
        self.holders() ^ T::touch(self)
    }

    fn touch_deeper(&self) -> usize {
        let renderings = self.renderings().iter().map(touch_lines::<3>);
        renderings.fold(T::touch_deeper(self), |all, touched| all ^ touched)
    }
}

impl Weigh for Post {
    fn heap_bytes(&self) -> usize {
        let attachment = |it: &Attachment| {
            let preview = it.preview.as_ref().map_or(0, |it| {
                allocation(size_of_val(&**it) + it.thumbnail_url.len() + it.blurhash.len())
            });
            size_of_val(it) + allocation(it.url.len() + it.alt.len()) + preview
        };
        self.attachments.iter().map(attachment).sum::<usize>()
            + allocation(self.content.len())
            + self.kind.as_ref().map_or(0, |kind| allocation(kind.len()))
            + self.external_id.as_ref().map_or(0, |id| allocation(id.len()))
            + self.data.heap_bytes()
            + allocation(size_of_val(&self.links[..]))
            + size_of_val(self.tallies.all())
            + self.poll.as_deref().map_or(0, |poll| {
                let option = |it: &String| size_of_val(it) + allocation(it.len());
                allocation(size_of_val(poll)) + poll.options.iter().map(option).sum::<usize>()
            })
    }

    fn touch(&self) -> usize {
        self.attachments.len()
            ^ self.content.len()
            ^ usize::from(self.source.is_some())
            ^ usize::from(self.edits.is_some())
            ^ self.counts.likes as usize
            ^ self.state as usize
    }

    fn touch_deeper(&self) -> usize {
        touch_lines::<3>(self.content.as_bytes()) ^ self.links.first().map_or(0, |link| link.start)
    }
}

impl Weigh for Comment {
    fn heap_bytes(&self) -> usize {
        allocation(self.content.len() + size_of_val(&self.links[..]))
            + self.data.heap_bytes()
            + self.external_id.as_ref().map_or(0, |id| allocation(id.len()))
    }
}

impl Weigh for ExternalKey {
    fn heap_bytes(&self) -> usize {
        let (Self::Post(id) | Self::Comment(id) | Self::Community(id)) = self;
        allocation(id.len())
    }
}

impl Weigh for User {
    fn heap_bytes(&self) -> usize {
        let texts = [&self.name, &self.display_name, &self.bio];
        self.data.heap_bytes()
            + self.suspension_reason.len()
            + texts
                .into_iter()
                .chain(&self.avatar_url)
                .chain(&self.external_id)
                .map(|text| allocation(text.len()))
                .sum::<usize>()
    }

    fn touch(&self) -> usize {
        self.name.len()
            ^ usize::from(self.avatar_url.is_some())
            ^ self.id.0 as usize
            ^ self.status as usize
    }

    fn touch_deeper(&self) -> usize {
        touch_lines::<1>(self.name.as_bytes())
    }
}

impl Weigh for Community {
    fn heap_bytes(&self) -> usize {
        let optional = [self.picture_url.as_deref(), self.external_id.as_deref()];
        let texts = optional.into_iter().flatten().chain([&*self.name, &self.description]);
        texts.map(|text| allocation(text.len())).sum::<usize>() + size_of_val(&self.pins[..])
    }
}

impl Weigh for Memberships {
    fn heap_bytes(&self) -> usize {
        allocation(size_of_val(self.all()))
    }
}

impl Weigh for Topic {
    fn heap_bytes(&self) -> usize {
        allocation(self.title.len())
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

impl Weigh for Arc<Exposure> {
    fn heap_bytes(&self) -> usize {
        allocation(size_of::<Exposure>()) + allocation(self.blurhash.len() + self.digest.len())
    }
}

impl Weigh for Arc<Muting> {
    fn heap_bytes(&self) -> usize {
        allocation(self.bytes())
    }
}
