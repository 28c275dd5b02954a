//! Reporting, which anyone who is signed in may do. The mutations differ only in name.

use async_graphql::{Context, ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::{Nullable, caller};
use crate::model::{Accused, Id};

macro_rules! report_mutations {
    ($($(#[$doc:meta])* $name:ident($input:ident { $id:ident }) -> $payload:ident = $accused:path;)*) => {
        $(
            /// A complaint.
            #[derive(InputObject)]
            struct $input {
                /// Its `id`, or its row number.
                $id: ID,
                /// What is wrong, in at most 1,000 characters.
                reason: String,
            }

            payloads! {
                /// The outcome of a report.
                $payload {}
            }
        )*

        #[derive(Default)]
        pub struct ReportMutation;

        #[Object(crate = "crate::engine::bridge")]
        impl ReportMutation {$(
            $(#[$doc])*
            /// Doing it again, in the same words, changes nothing while the report is open.
            async fn $name(&self, ctx: &Context<'_>, #[graphql(desc = "The arguments.")] input: $input) -> Nullable<$payload> {
                respond(async {
                    caller(ctx).file_report($accused(Id::parse(&input.$id)?), &input.reason).await?;
                    Ok($payload::new())
                })
                .await
            }
        )*}
    };
}

report_mutations! {
    /// Asks the admins to look at a post.
    report_post(ReportPostInput { post_id }) -> ReportPostPayload = Accused::Post;
    /// Asks the admins to look at a comment.
    report_comment(ReportCommentInput { comment_id }) -> ReportCommentPayload = Accused::Comment;
    /// Asks the admins to look at a user.
    report_user(ReportUserInput { user_id }) -> ReportUserPayload = Accused::User;
}
