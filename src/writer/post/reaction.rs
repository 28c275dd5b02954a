//! Liking a post, with an emoji.

use crate::model::{Change, EdgeKind, Mark, Pair, PostId, Result, UserId};
use crate::writer::{Batch, Command};

/// Doing it twice changes nothing.
pub struct React {
    pub user: UserId,
    pub post: PostId,
    /// None keeps the one that is there.
    pub emoji: Option<&'static str>,
    /// The first on the operator's list.
    pub usual: &'static str,
}

impl Command for React {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let pair = Pair::to_post(EdgeKind::Like, self.user, self.post);
        batch.load(|it| &mut it.emoji, &[()]).await?;
        let like = batch.find_edge(pair).await?;
        if like.is_some() && self.emoji.is_none() {
            return batch.known_post(self.user, self.post).await.map(drop);
        }
        batch.live_post(self.user, self.post).await?;
        batch.mark_of(self.usual).await?;
        let mark = batch.mark_of(self.emoji.unwrap_or(self.usual)).await?;
        match like {
            None => batch.add_marked_edge(pair, mark).await,
            Some(like) if like.mark == mark => Ok(()),
            Some(like) => batch.remark_edge(like, mark).await,
        }
    }
}

/// Settles what the likes that have no emoji mean, unless that is settled.
pub struct NamePlainLikes(pub &'static str);

impl Command for NamePlainLikes {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.mark_of(self.0).await.map(drop)
    }
}

impl Batch {
    /// Gives it one if it is new here.
    pub async fn mark_of(&mut self, emoji: &str) -> Result<Mark> {
        let mut all = self.get(|it| &mut it.emoji, &()).await?.cloned().unwrap_or_default();
        Ok(all.mark_of(emoji).unwrap_or_else(|| {
            let mark = all.add(emoji);
            self.rows.emoji.set((), all);
            self.log(Change::EmojiAdded);
            mark
        }))
    }
}
