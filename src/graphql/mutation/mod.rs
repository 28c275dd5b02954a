//! Mutations, each beside its input and payload.

mod account;
mod moderation;
mod payload;
mod post;
mod relation;

use async_graphql::MergedObject;

/// Writes. What the person can fix comes back in the payload's `userErrors`, and changes nothing.
#[derive(MergedObject, Default)]
pub struct Mutation(
    account::AccountMutation,
    post::PostMutation,
    relation::RelationMutation,
    moderation::ModerationMutation,
);
