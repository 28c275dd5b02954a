//! Deciding on what is held, withdrawing it, and keeping the word list.

use async_graphql::{ID, InputObject, Object};

use super::payload::{UserError, payloads, respond};
use crate::graphql::types::{Submission, Word, WordAction};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{Id, SubmissionId, SubmissionStatus};

/// What to approve, and why.
#[derive(InputObject)]
struct ApproveSubmissionInput {
    /// Its `id`.
    submission_id: ID,
    /// For its author and the moderation log, in at most 1,000 characters.
    note: Option<String>,
}

/// What to reject, and why.
#[derive(InputObject)]
struct RejectSubmissionInput {
    /// Its `id`.
    submission_id: ID,
    /// For its author and the moderation log, in at most 1,000 characters.
    note: Option<String>,
}

/// What to take back.
#[derive(InputObject)]
struct WithdrawSubmissionInput {
    /// Its `id`.
    submission_id: ID,
}

/// Entries for the word list.
#[derive(InputObject)]
struct AddWordsInput {
    /// Up to 10,000, each of at most 80 characters.
    words: Vec<String>,
    /// An entry that is there already takes this too.
    action: WordAction,
    /// Must be true to turn an entry that is refused into one that is held.
    weaken: Option<bool>,
}

/// Entries to take off the word list.
#[derive(InputObject)]
struct RemoveWordsInput {
    /// In any case or width.
    words: Vec<String>,
}

payloads! {
    /// The outcome of `approveSubmission`.
    ApproveSubmissionPayload {
        /// The submission, with the `post` or `comment` that it made.
        submission: Option<Submission>,
    }
    /// The outcome of `rejectSubmission`.
    RejectSubmissionPayload {
        /// The submission.
        submission: Option<Submission>,
    }
    /// The outcome of `withdrawSubmission`.
    WithdrawSubmissionPayload {
        /// The submission, without its text.
        submission: Option<Submission>,
    }

    /// The outcome of `addWords`.
    AddWordsPayload {
        /// The entries.
        words: Option<Vec<Word>>,
    }
    /// The outcome of `removeWords`.
    RemoveWordsPayload {
        /// The entries that were on the list, and now are not.
        words: Option<Vec<Word>>,
    }
}

#[derive(Default)]
pub struct ReviewMutation;

#[Object(crate = "crate::engine::bridge")]
impl ReviewMutation {
    /// For moderators: publishes what is held, with a new id and time. Doing it twice publishes it once.
    /// What could never be published is rejected instead, with `NOT_ALLOWED` beside the `submission`.
    async fn approve_submission(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: ApproveSubmissionInput,
    ) -> Nullable<ApproveSubmissionPayload> {
        respond(async {
            let id = SubmissionId::parse(&input.submission_id)?;
            let submission = caller(ctx).review(id, true, input.note.as_deref()).await?;
            let lapse = (submission.status == SubmissionStatus::Rejected)
                .then(|| UserError::lapsed(&submission.note));
            Ok(ApproveSubmissionPayload {
                user_errors: Vec::from_iter(lapse),
                ..ApproveSubmissionPayload::new(Some(submission.into()))
            })
        })
        .await
    }

    /// For moderators: turns down what is held. Doing it twice changes nothing.
    async fn reject_submission(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RejectSubmissionInput,
    ) -> Nullable<RejectSubmissionPayload> {
        respond(async {
            let id = SubmissionId::parse(&input.submission_id)?;
            let submission = caller(ctx).review(id, false, input.note.as_deref()).await?;
            Ok(RejectSubmissionPayload::new(Some(submission.into())))
        })
        .await
    }

    /// Takes back something of the viewer's that is scheduled, has failed, or waits for review. Doing it
    /// twice changes nothing.
    async fn withdraw_submission(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: WithdrawSubmissionInput,
    ) -> Nullable<WithdrawSubmissionPayload> {
        respond(async {
            let id = SubmissionId::parse(&input.submission_id)?;
            Ok(WithdrawSubmissionPayload::new(Some(
                caller(ctx).withdraw_submission(id).await?.into(),
            )))
        })
        .await
    }

    /// For admins: adds to the word list, on every node. What is already published stays.
    async fn add_words(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: AddWordsInput,
    ) -> Nullable<AddWordsPayload> {
        respond(async {
            let words = caller(ctx)
                .add_words(&input.words, input.action.into(), input.weaken == Some(true))
                .await?;
            Ok(AddWordsPayload::new(Some(words.into_iter().map(Word::from).collect())))
        })
        .await
    }

    /// For admins: takes entries off the word list. What is held still waits.
    async fn remove_words(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RemoveWordsInput,
    ) -> Nullable<RemoveWordsPayload> {
        respond(async {
            let words = caller(ctx).remove_words(&input.words).await?;
            Ok(RemoveWordsPayload::new(Some(words.into_iter().map(Word::from).collect())))
        })
        .await
    }
}
