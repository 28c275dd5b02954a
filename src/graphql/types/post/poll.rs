use async_graphql::{ID, InputObject, Object};

use crate::graphql::types::{DateTime, Global, int};
use crate::model::{self, PollId, PollOptionId};
use crate::service::Ballot;

/// A poll for a new post, whose text is its question.
#[derive(InputObject)]
pub struct PollInput {
    /// From two to ten different lines, each of at most 80 characters.
    options: Vec<String>,
    /// How many of them one voter may choose: one by default.
    max_choices: Option<i32>,
    /// From five minutes to 30 days after the post is published. It can never be changed.
    ends_at: DateTime,
}

impl From<PollInput> for model::Poll {
    fn from(PollInput { options, max_choices, ends_at }: PollInput) -> Self {
        Self::new(options, max_choices.unwrap_or(1).try_into().unwrap_or(0), ends_at.0)
    }
}

pub struct Poll<'a>(pub &'a model::Poll, pub Ballot);

/// A question that people vote on. Votes are secret and final.
#[Object(crate = "crate::engine::bridge")]
impl Poll<'_> {
    /// Opaque.
    fn id(&self) -> Global<PollId> {
        Global(PollId(self.1.post().0))
    }

    /// In their author's order.
    fn options(&self) -> Vec<PollOption<'_>> {
        (0..self.0.options.len()).map(|place| PollOption(self, place)).collect()
    }

    /// How many options one voter may choose.
    fn max_choices(&self) -> i32 {
        int(self.0.max_choices)
    }

    /// From then on no vote is taken.
    fn ends_at(&self) -> DateTime {
        DateTime(self.0.ends_at)
    }

    /// It becomes true just after `endsAt`, and `postChanged` tells of that.
    fn is_closed(&self) -> bool {
        self.0.is_closed
    }

    /// How many people have voted.
    fn voter_count(&self) -> i32 {
        int(self.1.voters())
    }

    /// Whether the viewer is one of them.
    fn viewer_has_voted(&self) -> bool {
        self.1.has_voted()
    }
}

struct PollOption<'a>(&'a Poll<'a>, usize);

/// One answer to a poll.
#[Object(crate = "crate::engine::bridge")]
impl PollOption<'_> {
    /// For `vote`. It changes when the post's text, pictures or options are edited.
    fn id(&self) -> ID {
        let Self(Poll(poll, ballot), place) = *self;
        PollOptionId { post: ballot.post(), version: poll.version, place }.global().into()
    }

    /// One line of plain text.
    fn text(&self) -> &str {
        &self.0.0.options[self.1]
    }

    /// Null until the viewer has voted or the poll has closed, but for its author.
    fn vote_count(&self) -> Option<i32> {
        self.0.1.votes_for(self.1).map(int)
    }

    /// The part of the voters who chose it, from 0 to 1, and null when `voteCount` is. With several choices the shares can add up to more than 1.
    fn share(&self) -> Option<f64> {
        Some(self.0.1.votes_for(self.1)? as f64 / self.0.1.voters().max(1) as f64)
    }

    /// Whether the viewer voted for it.
    fn viewer_chose(&self) -> bool {
        self.0.1.chose(self.1)
    }
}
