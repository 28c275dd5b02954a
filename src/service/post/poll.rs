//! Polls: what a viewer may know of one, voting, and closing those that are due.

use futures_util::future::join_all;

use crate::model::RejectionCode::Invalid;
use crate::model::{
    Counted, Direction, EdgeKind, ListId, Mark, OpenPoll, Poll, PollOptionId, Post, PostId, Result,
    Scan, Seen, SortKey, Span, Timestamp,
};
use crate::service::{Caller, Services, input};
use crate::text;
use crate::writer::post::poll::{ClosePoll, Vote};

const POLLS_PER_STEP: u64 = 256;
const VOTERS_PER_STEP: usize = 256;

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

impl Services {
    /// Closes the polls that are due, and tells some of the voters of those that have waited longest.
    pub(in crate::service) async fn close_polls(&self) -> Result<Option<Timestamp>> {
        let store = &self.database.log;
        let mut due = store.next_polls(POLLS_PER_STEP).await?;
        let (next, now) = (due.first().map(|it| it.due_at), Timestamp::now());
        due.retain(|it| it.due_at <= now);
        let posts = store.posts(&Vec::from_iter(due.iter().map(|it| it.post))).await?;
        let (mut steps, mut room) = (Vec::new(), VOTERS_PER_STEP);
        for from @ OpenPoll { post, told, .. } in due {
            let poll = posts.iter().find(|it| it.id == post).and_then(|it| it.poll.as_deref());
            // Only once it is closed, since a vote could still come after those that were read.
            let voters = match poll.is_some_and(|it| it.is_closed) {
                false => None,
                true if room == 0 => continue,
                true => {
                    let rest = Span { above: SortKey::by_id(told), ..Span::ALL };
                    let list = [ListId::EdgesTo(EdgeKind::Vote, post.0)];
                    let votes =
                        store.scan_merged(&list, Scan::new(rest, Direction::Newer, room)).await?;
                    room -= votes.len();
                    Some(votes.iter().map(|it| (it.key.id, it.far_end())).collect())
                }
            };
            steps.push(ClosePoll { from, voters });
        }
        join_all(steps.into_iter().map(|it| self.writer.step(it)))
            .await
            .into_iter()
            .try_for_each(|it| it.map(drop))?;
        Ok(next)
    }
}
