//! Polls: what a viewer may know of one, and voting.

use crate::model::RejectionCode::Invalid;
use crate::model::{Counted, EdgeKind, Mark, Poll, PollOptionId, Post, PostId, Result, Seen};
use crate::service::{Caller, input};
use crate::text;
use crate::writer::post::poll::Vote;

/// A poll as one viewer may have it. Only this gives out the counts of its options.
pub struct Ballot {
    post: Seen<Post>,
    choices: Option<Mark>,
    is_own: bool,
}

impl Ballot {
    pub fn post(&self) -> PostId {
        self.post.id
    }

    pub fn poll(&self) -> Option<&Poll> {
        self.post.poll.as_deref()
    }

    pub fn voters(&self) -> i64 {
        self.post.tallies.of(Counted::Voters)
    }

    pub fn has_voted(&self) -> bool {
        self.choices.is_some()
    }

    pub fn chose(&self, place: usize) -> bool {
        self.choices.is_some_and(|it| it.options().any(|it| it == place))
    }

    /// None while it could sway the viewer's own vote.
    pub fn votes_for(&self, place: usize) -> Option<i64> {
        let is_shown = self.is_own || self.has_voted() || self.poll()?.is_closed;
        is_shown.then(|| self.post.tallies.of(Counted::Option(place)))
    }
}

pub(super) fn checked(poll: Poll) -> Result<Poll> {
    let options = checked_options("poll.options", &poll.options)?;
    if !(1..=options.len()).contains(&poll.max_choices) {
        return Err(Invalid
            .on("poll.maxChoices", "poll.maxChoices must be from 1 to the number of options"));
    }
    Ok(Poll { options, ..poll })
}

pub(super) fn checked_options(field: &'static str, given: &[String]) -> Result<Vec<String>> {
    text::poll_options(given).map_err(|(item, error)| {
        let refusal = input::rejection(field, error);
        item.into_iter().fold(refusal, crate::model::Error::of_item)
    })
}

impl Caller {
    /// The post must have a poll.
    pub async fn ballot(&self, post: &Seen<Post>) -> Result<Ballot> {
        let choices =
            if post.has_votes() { self.own_mark(EdgeKind::Vote, post.id).await? } else { None };
        Ok(Ballot {
            post: post.clone(),
            choices,
            is_own: self.viewer().is_some_and(|it| post.author == Some(it)),
        })
    }

    pub async fn vote(&self, post: PostId, options: Vec<PollOptionId>) -> Result<()> {
        self.write(Vote { user: self.signed_in()?.user, post, options }).await
    }
}
