use std::sync::Arc;

use async_graphql::{Context, ID, Subscription as subscription};
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};

use super::types::{FeedEvent, Post, PostFilter, User};
use crate::engine::{Scope, caller, scope};
use crate::live;
use crate::model::{Cursor, Error, GroupId, Id, ListId, PostId, Result, TopicId};
use crate::service::Sources;

const MAX_WATCHED_POSTS: usize = 200;

#[derive(Default)]
pub struct Subscription;

/// Live streams. A feed replays what followed `since`, sends `CaughtUp` and stays live. With no
/// `since` it starts from now. Keep each event's `syncCursor` for the next `since`.
#[subscription]
impl Subscription {
    /// Changes to the viewer's home timeline.
    async fn timeline_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A `syncCursor` or a post's cursor.")] since: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<impl Stream<Item = Result<FeedEvent>> + use<>> {
        feed(ctx, Sources::Home(caller(ctx).signed_in()?.user), since, filter)
    }

    /// Changes to the posts that mention the viewer.
    async fn mentions_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A `syncCursor` or a post's cursor.")] since: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<impl Stream<Item = Result<FeedEvent>> + use<>> {
        feed(ctx, Sources::List(ListId::Mentions(caller(ctx).signed_in()?.user)), since, filter)
    }

    /// Changes to a topic's timeline.
    async fn topic_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The topic's `id` or `kid`.")] topic_id: ID,
        #[graphql(desc = "A `syncCursor` or a post's cursor.")] since: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<impl Stream<Item = Result<FeedEvent>> + use<>> {
        let topic = TopicId::parse(&topic_id)?;
        caller(ctx).topic_must_exist(topic).await?;
        feed(ctx, Sources::List(ListId::Topic(topic)), since, filter)
    }

    /// Changes to the timeline of one of the viewer's lists. It ends with an error when the list is deleted.
    async fn list_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The list's `id`.")] list_id: ID,
        #[graphql(desc = "A `syncCursor` or a post's cursor.")] since: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<impl Stream<Item = Result<FeedEvent>> + use<>> {
        let group = caller(ctx).own_group(GroupId::parse(&list_id)?).await?;
        feed(ctx, Sources::Group(group.id), since, filter)
    }

    /// The viewer, at the start and whenever their notifications or read markers change. Select
    /// `notifications` and `unread`. Changes that come close together are sent as one.
    async fn notifications_changed(
        &self,
        ctx: &Context<'_>,
    ) -> Result<impl Stream<Item = Result<User>> + use<>> {
        let viewer = caller(ctx).signed_in()?.user;
        Ok(events(ctx, move |scope| {
            let changes = live::inbox(&scope.hub, &scope.caller, viewer);
            changes.try_filter_map(move |()| scope.caller.user(viewer)).boxed()
        }))
    }

    /// Each of these posts, whenever it is edited, its counts or its audience change, or the viewer
    /// loses or regains it. Changes that come close together are sent as one.
    async fn post_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The `id` or `tid` of up to 200 posts.")] ids: Vec<ID>,
        #[graphql(desc = "A `syncCursor`. With one, every post is sent once at the start.")]
        since: Option<String>,
    ) -> Result<impl Stream<Item = Result<Post>> + use<>> {
        if ids.len() > MAX_WATCHED_POSTS {
            return Err(Error::bad_input(format!(
                "`ids` has {} items; the limit is {MAX_WATCHED_POSTS}",
                ids.len()
            )));
        }
        let ids = ids.iter().map(|id| PostId::parse(id)).collect::<Result<_>>()?;
        let resumes = Cursor::parse("since", since.as_deref())?.is_some();
        Ok(events(ctx, move |scope| live::posts(&scope.hub, &scope.caller, ids, resumes).boxed()))
    }
}

fn feed(
    ctx: &Context<'_>,
    sources: Sources,
    since: Option<String>,
    filter: Option<PostFilter>,
) -> Result<BoxStream<'static, Result<FeedEvent>>> {
    let (since, options) = (Cursor::parse("since", since.as_deref())?, PostFilter::options(filter));
    Ok(events(ctx, move |scope| {
        live::feed(&scope.hub, &scope.caller, sources, options, since).boxed()
    }))
}

/// A subscription keeps one scope for life, so each event gets a fresh mark in it.
fn events<T: Send + 'static, U: From<T> + Send + 'static>(
    ctx: &Context<'_>,
    open: impl FnOnce(&Scope) -> BoxStream<'_, Result<T>> + Send + 'static,
) -> BoxStream<'static, Result<U>> {
    let scope: Arc<Scope> = scope(ctx).clone();
    Box::pin(async_stream::stream! {
        for await event in open(&scope) {
            scope.caller.advance();
            yield event.map(U::from);
        }
    })
}
