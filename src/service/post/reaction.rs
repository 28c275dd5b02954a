//! Reactions: likes, each with an emoji.

use std::sync::Arc;

use crate::config;
use crate::model::RejectionCode::Invalid;
use crate::model::{
    EdgeKind, Mark, Notification, NotificationKind, Page, PageRequest, Pair, Post, PostId, Result,
    Seen, Shared, User, quote,
};
use crate::service::{Caller, Services};
use crate::writer::post::reaction::{NamePlainLikes, React};

impl Services {
    /// At the start, so that the likes which are there keep their emoji when the list changes.
    pub async fn name_plain_likes(&self) -> Result<()> {
        let store = &self.database.log;
        if store.head().await?.last_tid > 0 && store.emoji().await?.0.is_empty() {
            self.writer.run(NamePlainLikes(self.policy.reactions[0])).await?;
        }
        Ok(())
    }

    pub async fn emoji(&self, mark: Mark) -> Result<Arc<str>> {
        let cached = async || {
            Result::<_>::Ok(
                self.loaders.emoji.one(()).await?.and_then(|it| it.named(mark).cloned()),
            )
        };
        let mut emoji = cached().await?;
        if emoji.is_none() && mark != Mark::PLAIN {
            // The mark was read ahead of the log.
            Box::pin(self.log.catch_up()).await?;
            emoji = cached().await?;
        }
        Ok(emoji.unwrap_or_else(|| self.policy.reactions[0].into()))
    }
}

impl Caller {
    pub async fn react(&self, post: PostId, emoji: Option<&str>) -> Result<()> {
        let (user, listed) = (self.signed_in()?.user, &self.policy().reactions);
        let check = |given| {
            let cause = || {
                format!("{} is none of this server's reactions: {}", quote(given), listed.join(" "))
            };
            config::emoji(given)
                .filter(|it| listed.contains(it))
                .ok_or_else(|| Invalid.on("emoji", cause()))
        };
        self.write(React { user, post, emoji: emoji.map(check).transpose()?, usual: listed[0] })
            .await
    }

    pub async fn emoji(&self, mark: Option<Mark>) -> Result<Option<Arc<str>>> {
        let Some(mark) = mark else { return Ok(None) };
        self.services.emoji(mark).await.map(Some)
    }

    pub fn known_emoji(&self, mark: Mark) -> Option<Arc<str>> {
        self.loaders().emoji.all_cached(&[()])?.pop()??.named(mark).cloned()
    }

    pub async fn own_reaction(&self, post: &Seen<Post>) -> Result<Option<Mark>> {
        // The count answers for most posts, and for those whose likes went with them.
        if post.counts.likes > 0 { self.own_mark(EdgeKind::Like, post.id).await } else { Ok(None) }
    }

    /// The present marks of those of these notifications that are of likes.
    pub async fn reactions_told_of(&self, all: &[Notification]) -> Result<Vec<Mark>> {
        let like = |it: &Notification| {
            let post = it.cause.post.filter(|_| it.kind == NotificationKind::Like)?;
            Some(Pair::to_post(EdgeKind::Like, it.cause.actor, post))
        };
        let marks = self.loaders().pairs.many(&Vec::from_iter(all.iter().filter_map(like))).await?;
        Ok(marks.into_iter().flatten().flatten().collect())
    }

    pub async fn likers(
        &self,
        post: &Seen<Post>,
        emoji: Option<&str>,
        request: PageRequest,
    ) -> Result<Page<Shared<User>>> {
        let (mut given, wanted) = (Vec::new(), emoji.map(config::emoji));
        for (mark, _) in post.tallies.reactions(post.counts.likes).filter(|_| post.is_live()) {
            if wanted.is_none() || wanted == Some(Some(&self.services.emoji(mark).await?)) {
                given.push(mark);
            }
        }
        if given.is_empty() {
            return Ok(Page::new(&request, Vec::new(), false));
        }
        self.user_page(&self.likes_of(post, wanted.and(given.pop())).await?, request).await
    }
}
