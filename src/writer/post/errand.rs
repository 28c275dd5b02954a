//! One step of closing a poll, or of telling a post's reposters of an edit.

use crate::model::{
    Cause, Change, Direction, Errand, ErrandKind, NotificationKind, Occasion, Post, PostId, Result,
    Scan, Span, Timestamp, UserId,
};
use crate::writer::{Batch, Command};

/// It does nothing if another node has taken the same step.
pub struct RunErrand {
    /// As it was read.
    pub errand: Errand,
    pub step: Step,
}

pub enum Step {
    ClosePoll,
    /// These users, who come before the vote or repost with this id, or with it.
    Tell(Vec<UserId>, i64),
    End,
}

impl Command for RunErrand {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let (errand @ Errand { post: id, kind, .. }, now) = (self.errand, batch.now());
        let post = batch.post(id).await?.filter(|it| it.is_live()).cloned();
        if batch.get(|it| &mut it.errands, &errand.key()).await? != Some(&errand)
            || errand.due_at > now
        {
            return Ok(());
        }
        let (Some(post), Step::ClosePoll | Step::Tell(..)) = (post, &self.step) else {
            batch.rows.errands.set(errand.key(), None);
            return Ok(());
        };
        let (author, mut users) = (post.entry().author(), Vec::new());
        if let Step::Tell(those, told) = &self.step {
            batch.rows.errands.set(errand.key(), Errand { told: *told, due_at: now, ..errand });
            users.extend(those.iter().filter(|&&it| it != author));
        } else if post.poll.as_ref().is_some_and(|it| !it.is_closed) {
            batch.edit_post(id).await?.poll.iter_mut().for_each(|it| it.is_closed = true);
            batch.log(Change::PostEdited(id));
            users.push(author);
        }
        for recipient in batch.those_who_know(&post, users).await? {
            match kind {
                ErrandKind::ClosePoll => {
                    batch
                        .notify(
                            Cause::by(UserId::NOBODY, Some(id)),
                            vec![(recipient, NotificationKind::PollClosed)],
                        )
                        .await?
                }
                ErrandKind::TellOfEdit => {
                    let occasion = Occasion::of_post(NotificationKind::Edit, &post, recipient);
                    batch.announce(occasion, Cause::of_post(&post)).await?
                }
            }
        }
        Ok(())
    }
}

impl Batch {
    /// In the place of any of its kind that the post has.
    pub(in crate::writer) fn add_errand(
        &mut self,
        post: PostId,
        kind: ErrandKind,
        due_at: Timestamp,
    ) {
        let last = self.head().last_tid;
        self.rows.errands.set((post, kind), Errand { post, kind, due_at, told: 0, last });
        self.log(Change::Timed(due_at));
    }

    /// No counter says whether a post has reposts that are not public.
    pub(in crate::writer) async fn tell_reposters_later(&mut self, edited: &[Post]) -> Result<()> {
        let lists = Vec::from_iter(edited.iter().map(Post::repost_list));
        let firsts =
            self.saved().scan_each(&lists, Scan::new(Span::ALL, Direction::Newer, 1)).await?;
        for (post, _) in edited.iter().zip(firsts).filter(|it| !it.1.is_empty()) {
            self.add_errand(post.id, ErrandKind::TellOfEdit, self.now());
        }
        Ok(())
    }
}
