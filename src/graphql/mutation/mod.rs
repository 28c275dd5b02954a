//! Mutations, each beside its input and payload.

mod account;
mod comment;
mod community;
mod edge;
mod external;
mod moderation;
mod payload;
mod picture;
mod post;
mod reader;
mod relation;
mod report;
mod response;
mod review;
mod user_list;

use async_graphql::MergedObject;

/// Writes. What the person can fix comes back in the payload's `userErrors`, and changes nothing.
#[derive(MergedObject, Default)]
#[graphql(crate = "crate::engine::bridge")]
pub struct Mutation(
    account::AccountMutation,
    post::PostMutation,
    picture::PictureMutation,
    response::ResponseMutation,
    edge::EdgeMutation,
    user_list::UserListMutation,
    comment::CommentMutation,
    community::CommunityMutation,
    reader::ReaderMutation,
    relation::RelationMutation,
    report::ReportMutation,
    moderation::ModerationMutation,
    review::ReviewMutation,
    external::ExternalMutation,
);
