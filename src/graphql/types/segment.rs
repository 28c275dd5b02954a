use async_graphql::{Context, Enum, Object};

use super::{Topic, User};
use crate::graphql::Nullable;
use crate::graphql::scope::spend;
use crate::graphql::shortcut::Shortcuts;
use crate::model::{Link, LinkTarget, Result};
use crate::service::{self, SegmentKind as Kind};

pub struct Segment<'a>(service::Segment<'a>);

impl<'a> Segment<'a> {
    pub fn split(ctx: &Context<'_>, content: &'a str, links: &[Link]) -> Result<Vec<Self>> {
        spend(ctx, 0, content.len())?;
        let segments = service::Segment::split(content, links);
        spend(ctx, segments.len(), 0)?;
        Ok(segments.into_iter().map(Self).collect())
    }
}

/// How to render a segment. More values may be added; show an unknown one as text.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum SegmentKind {
    /// Plain text.
    Text,
    /// A topic with its marks.
    Topic,
    /// `@` and a user's name.
    Mention,
    /// An http or https address.
    Link,
}

/// A run of a text that is rendered in one way.
#[Object(crate = "crate::graphql::direct")]
impl Segment<'_> {
    /// How to render it.
    async fn kind(&self) -> SegmentKind {
        match self.0.kind {
            Kind::Text => SegmentKind::Text,
            Kind::Url => SegmentKind::Link,
            Kind::Link(LinkTarget::Topic(_)) => SegmentKind::Topic,
            Kind::Link(LinkTarget::User(_)) => SegmentKind::Mention,
        }
    }

    /// Exactly as it was typed.
    async fn text(&self, ctx: &Context<'_>) -> Result<&str> {
        spend(ctx, 0, self.0.text.len())?;
        Ok(self.0.text)
    }

    /// Set on a `TOPIC`.
    async fn topic(&self, ctx: &Context<'_>) -> Nullable<Topic> {
        let Kind::Link(LinkTarget::Topic(topic)) = self.0.kind else { return None };
        Topic::load(ctx, topic).await
    }

    /// Set on a `MENTION`, while the account exists.
    async fn user(&self, ctx: &Context<'_>) -> Nullable<User> {
        let Kind::Link(LinkTarget::User(user)) = self.0.kind else { return None };
        User::load(ctx, user).await
    }

    /// Set on a `LINK`.
    async fn url(&self, ctx: &Context<'_>) -> Nullable<&str> {
        (self.0.kind == Kind::Url).then(|| spend(ctx, 0, self.0.text.len()).map(|()| self.0.text))
    }
}

impl Shortcuts for Segment<'_> {}
