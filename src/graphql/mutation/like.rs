use async_graphql::{Context, ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::Post;
use crate::graphql::{Nullable, caller};
use crate::model::{Id, PostId, Result};

/// The post to like.
#[derive(InputObject)]
struct LikePostInput {
    /// Its `id` or `tid`.
    post_id: ID,
}

/// The post to stop liking.
#[derive(InputObject)]
struct UnlikePostInput {
    /// Its `id` or `tid`.
    post_id: ID,
}

payloads! {
    /// The outcome of `likePost`.
    LikePostPayload {
        /// The post.
        post: Nullable<Post>,
    }
    /// The outcome of `unlikePost`.
    UnlikePostPayload {
        /// The post.
        post: Nullable<Post>,
    }
}

#[derive(Default)]
pub struct LikeMutation;

#[Object(crate = "crate::engine::bridge")]
impl LikeMutation {
    /// Likes a post. Doing it twice changes nothing.
    async fn like_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: LikePostInput,
    ) -> Nullable<LikePostPayload> {
        respond(async { set_like(ctx, &input.post_id, true).await.map(LikePostPayload::new) }).await
    }

    /// Takes a like back. Doing it twice changes nothing.
    async fn unlike_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: UnlikePostInput,
    ) -> Nullable<UnlikePostPayload> {
        respond(async { set_like(ctx, &input.post_id, false).await.map(UnlikePostPayload::new) })
            .await
    }
}

async fn set_like(ctx: &Context<'_>, id: &str, present: bool) -> Result<Nullable<Post>> {
    let post = PostId::parse(id)?;
    caller(ctx).set_like(post, present).await?;
    Ok(Post::asked(ctx, post).await)
}
