//! Reacting to a post, and voting in its poll.

use async_graphql::{ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{Post, User};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{PollOptionId, Result};

/// What to like, and how.
#[derive(InputObject)]
struct LikePostInput {
    /// The post's `id` or `tid`.
    post_id: ID,
    /// One of `instance.reactions`. Without it, a new like has the first of those, and an old one stays as it is.
    emoji: Option<String>,
}

/// The viewer's choice.
#[derive(InputObject)]
struct VoteInput {
    /// The `id` or `tid` of the post that has the poll.
    post_id: ID,
    /// From one to the poll's `maxChoices`.
    option_ids: Vec<ID>,
}

payloads! {
    /// The two ends, as they are now.
    LikePostPayload {
        /// What was acted on.
        post: Nullable<Post>,
        /// The viewer.
        viewer: Nullable<User>,
    }

    /// The outcome of `vote`.
    VotePayload {
        /// The post, whose `poll` now shows the viewer its counts.
        post: Nullable<Post>,
    }
}

#[derive(Default)]
pub struct ResponseMutation;

#[Object(crate = "crate::engine::bridge")]
impl ResponseMutation {
    /// Likes a post, or changes the emoji of the viewer's like, which notifies no one again. Doing it
    /// twice changes nothing.
    async fn like_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: LikePostInput,
    ) -> Nullable<LikePostPayload> {
        respond(async {
            let post = caller(ctx).post_meant(&input.post_id).await?;
            caller(ctx).react(post, input.emoji.as_deref()).await?;
            Ok(LikePostPayload::new(Post::asked(ctx, post).await, User::viewer(ctx).await))
        })
        .await
    }

    /// Votes in a poll, once and for good. No one is told. The same vote twice changes nothing.
    async fn vote(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: VoteInput,
    ) -> Nullable<VotePayload> {
        respond(async {
            let post = caller(ctx).post_meant(&input.post_id).await?;
            let options = input.option_ids.iter().map(|id| PollOptionId::parse(id));
            caller(ctx).vote(post, options.collect::<Result<_>>()?).await?;
            Ok(VotePayload::new(Post::asked(ctx, post).await))
        })
        .await
    }
}
