//! Mutations that tie the viewer to a post, a comment or a topic, or untie them.

use async_graphql::{ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{Comment, Post, Topic, User};
use crate::graphql::{Context, Nullable, caller};
use crate::model::EdgeKind;

macro_rules! edge_mutations {
    ($(
        $id:ident: $about:literal, $field:ident: $type:ty = $load:path, $meant:ident {$(
            $(#[$doc:meta])* $name:ident($input:ident) -> $payload:ident = $kind:ident, $present:literal;
        )*}
    )*) => {
        $($(
            /// What to act on.
            #[derive(InputObject)]
            struct $input {
                #[doc = $about]
                $id: ID,
            }

            payloads! {
                /// The two ends, as they are now.
                $payload {
                    /// What was acted on.
                    $field: Nullable<$type>,
                    /// The viewer.
                    viewer: Nullable<User>,
                }
            }
        )*)*

        #[derive(Default)]
        pub struct EdgeMutation;

        #[Object(crate = "crate::engine::bridge")]
        impl EdgeMutation {$($(
            $(#[$doc])*
            /// Doing it twice changes nothing.
            async fn $name(
                &self,
                ctx: &Context<'_>,
                #[graphql(desc = "The arguments.")] input: $input,
            ) -> Nullable<$payload> {
                respond(async {
                    let target = caller(ctx).$meant(&input.$id).await?;
                    caller(ctx).set_edge(EdgeKind::$kind, target, $present).await?;
                    Ok($payload::new($load(ctx, target).await, User::viewer(ctx).await))
                })
                .await
            }
        )*)*}
    };
}

edge_mutations! {
    post_id: "The post's `id` or `tid`.", post: Post = Post::asked, post_meant {

        /// Takes a like back, even of a post that the viewer has lost. `post` is then null.
        unlike_post(UnlikePostInput) -> UnlikePostPayload = Like, false;
        /// Saves a post among the viewer's `bookmarks`. No one is told.
        bookmark_post(BookmarkPostInput) -> BookmarkPostPayload = Bookmark, true;
        /// Takes a post out of the viewer's `bookmarks`, even one that they have lost.
        unbookmark_post(UnbookmarkPostInput) -> UnbookmarkPostPayload = Bookmark, false;
        /// Puts one of the viewer's own posts among their `pinnedPosts`, which hold five at most.
        pin_post(PinPostInput) -> PinPostPayload = Pin, true;
        /// Takes a post out of the viewer's `pinnedPosts`.
        unpin_post(UnpinPostInput) -> UnpinPostPayload = Pin, false;
    }
    comment_id: "The comment's `id`.", comment: Comment = Comment::asked, comment_meant {
        /// Likes a comment, and notifies its author.
        like_comment(LikeCommentInput) -> LikeCommentPayload = CommentLike, true;
        /// Takes the like of a comment back.
        unlike_comment(UnlikeCommentInput) -> UnlikeCommentPayload = CommentLike, false;
    }
    topic_id: "The topic's `id` or `kid`.", topic: Topic = Topic::load, topic_meant {
        /// Adds a topic's posts to the viewer's home timeline. One user follows at most 200 topics.
        follow_topic(FollowTopicInput) -> FollowTopicPayload = TopicFollow, true;
        /// Takes a topic out of the viewer's home timeline.
        unfollow_topic(UnfollowTopicInput) -> UnfollowTopicPayload = TopicFollow, false;
    }
}
