//! What anyone may ask for.

use async_graphql::{Context, ID, Object};

use crate::graphql::types::{Instance, Node, Post, PostConnection, Topic, TopicConnection, User};
use crate::graphql::{Nullable, caller, then_load};
use crate::model::{Error, Id, ListId, PageRequest, PostId, Result, TopicId, UserId};
use crate::service::Sources;

#[derive(Default)]
pub struct PublicQuery;

#[Object(crate = "crate::engine::bridge")]
impl PublicQuery {
    /// What a client must know about this server.
    fn instance(&self, ctx: &Context<'_>) -> Instance {
        caller(ctx).policy().into()
    }

    /// The signed-in user, or null if the request has no token.
    async fn viewer(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::viewer(ctx).await
    }

    /// Any object, by its global id.
    async fn node(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The object's `id`.")] id: ID,
    ) -> Nullable<Node> {
        Node::load(ctx, &id).await
    }

    /// A user, by exactly one of `id`, `name` and `externalId`.
    async fn user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The user's `id` or `uid`.")] id: Option<ID>,
        #[graphql(desc = "The user's name, in any case or width.")] name: Option<String>,
        #[graphql(desc = "The app's own id for the user, exactly.")] external_id: Option<String>,
    ) -> Nullable<User> {
        let id = match (id, name, external_id) {
            (Some(id), None, None) => UserId::parse(&id),
            (None, Some(name), None) => caller(ctx).user_named(&name).await.transpose()?,
            (None, None, Some(id)) => caller(ctx).user_known_as(&id).await.transpose()?,
            _ => Err(Error::bad_input("give exactly one of `id`, `name` and `externalId`")),
        };
        then_load(id, |id| User::load(ctx, id)).await
    }

    /// A post. One that was deleted is a tombstone; one whose audience the viewer is not in is null.
    async fn post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The post's `id` or `tid`.")] id: ID,
    ) -> Nullable<Post> {
        then_load(PostId::parse(&id), |id| Post::asked(ctx, id)).await
    }

    /// A topic, by exactly one of `id` and `title`.
    async fn topic(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The topic's `id` or `kid`.")] id: Option<ID>,
        #[graphql(desc = "The title without its `#` marks, in any case or width.")] title: Option<
            String,
        >,
    ) -> Nullable<Topic> {
        let id = match (id, title) {
            (Some(id), None) => TopicId::parse(&id),
            (None, Some(title)) => caller(ctx).topic_titled(&title).await.transpose()?,
            _ => Err(Error::bad_input("give exactly one of `id` and `title`")),
        };
        then_load(id, |id| Topic::load(ctx, id)).await
    }

    /// The topics that have posts, the one with the latest post first.
    async fn topics(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Result<TopicConnection> {
        Ok(Box::pin(caller(ctx).active_topics(PageRequest::forward(first, after)?)).await?.into())
    }

    /// Everyone's public posts, newest first.
    async fn public_timeline(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
    ) -> Result<PostConnection> {
        PostConnection::load(
            ctx,
            Sources::List(ListId::Public),
            None,
            PageRequest::new(first, after, last, before)?,
        )
        .await
    }
}
