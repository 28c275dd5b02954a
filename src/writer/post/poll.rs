//! Voting, and how long a poll may last.

use std::time::Duration;

use crate::model::RejectionCode::{Invalid, NotAllowed, NotFound, TooLong, TooShort};
use crate::model::{
    EdgeKind, Limit, Mark, Pair, Poll, PollOptionId, PostId, Result, Timestamp, UserId,
};
use crate::writer::{Batch, Command};

/// A client counts five minutes from its own clock, and before its request has travelled.
const LEEWAY: Duration = Duration::from_secs(20);

pub(super) fn check_duration(poll: &Poll, start: Timestamp) -> Result<()> {
    let (lasts, (shortest, longest)) = (poll.ends_at.since(start), Poll::DURATION.into_inner());
    let (code, limit) = match lasts {
        _ if lasts + LEEWAY < shortest => (TooShort, shortest),
        _ if lasts > longest + LEEWAY => (TooLong, longest),
        _ => return Ok(()),
    };
    let cause = "a poll ends from five minutes to 30 days after its post is published";
    Err(code.on("poll.endsAt", cause).at_limit(Limit::Seconds, limit.as_secs()))
}

/// The same vote twice changes nothing.
pub struct Vote {
    pub user: UserId,
    pub post: PostId,
    pub options: Vec<PollOptionId>,
}

impl Command for Vote {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let pair = Pair::to_post(EdgeKind::Vote, self.user, self.post);
        let earlier = batch.find_edge(pair).await?;
        let post = batch.live_post(self.user, self.post).await?;
        let poll =
            post.poll.as_deref().ok_or_else(|| NotFound.on("postId", "this post has no poll"))?;
        let choices = self.choices_in(poll)?;
        match earlier {
            Some(vote) if vote.mark == choices => Ok(()),
            Some(_) => {
                Err(NotAllowed.on("optionIds", "you have voted already, and a vote is final"))
            }
            None if poll.is_closed || poll.ends_at <= batch.now() => {
                Err(NotAllowed.on("postId", "this poll has closed"))
            }
            None => batch.add_marked_edge(pair, choices).await,
        }
    }
}

impl Vote {
    fn choices_in(&self, poll: &Poll) -> Result<Mark> {
        for (at, option) in self.options.iter().enumerate() {
            let cause = match option {
                _ if option.post == self.post && option.version < poll.version => {
                    "the poll has been edited; look at it again"
                }
                _ if option.post != self.post
                    || option.version > poll.version
                    || option.place >= poll.options.len() =>
                {
                    "this poll has no such option"
                }
                _ => continue,
            };
            return Err(NotFound.on("optionIds", cause).of_item(at));
        }
        let (choices, most) =
            (Mark::of_options(self.options.iter().map(|it| it.place)), poll.max_choices);
        match choices.options().count() {
            0 => Err(Invalid.on("optionIds", "choose an option")),
            count if count > most => Err(TooLong
                .on("optionIds", format!("choose at most {most} of this poll's options"))
                .at_limit(Limit::Items, most)),
            _ => Ok(choices),
        }
    }
}
