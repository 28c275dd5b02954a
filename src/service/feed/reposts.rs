//! Finds the reposts of one original that are by certain people, however many others it has.

use std::cmp::Reverse;

use super::{Feed, Sources};
use crate::cache::Window;
use crate::model::{
    Entry, ListId, Post, PostId, Reach, Repost, Result, Seen, Shared, SortKey, User, UserId,
    UserSet,
};
use crate::service::Caller;

impl Caller {
    /// Those by the feed's authors, the newest first. Some may be gone. None if it takes any author's, and there are too many.
    pub(super) async fn reposts_in(
        &self,
        feed: &Feed,
        source: PostId,
    ) -> Result<Option<Vec<Repost>>> {
        let Some(window) = self.window_of_reposts(source).await? else {
            return Ok(Some(Vec::new()));
        };
        let authors = match feed.sources {
            Sources::List(ListId::Authored(only)) => {
                match whole(&window, |author| author == only) {
                    None => vec![only],
                    all => return Ok(all),
                }
            }
            Sources::List(_) => return Ok(whole(&window, |_| true)),
            _ => match whole(&window, |author| feed.merges(author)) {
                None => feed.authors().collect(),
                all => return Ok(all),
            },
        };
        Box::pin(self.reposts_by(source, &window, &authors.into())).await.map(Some)
    }

    /// Those whom the viewer follows who have reposted the post's original, the latest first.
    pub async fn followed_reposters(
        &self,
        post: &Seen<Post>,
        limit: usize,
    ) -> Result<Vec<Shared<User>>> {
        let (sight, source) = (self.sight().await?, post.source.unwrap_or(post.id));
        if sight.followed.is_empty() || !post.is_live() {
            return Ok(Vec::new());
        }
        let Some(window) = self.window_of_reposts(source).await? else { return Ok(Vec::new()) };
        let reposts = match whole(&window, |author| sight.followed.contains(author)) {
            Some(none) if none.is_empty() => return Ok(Vec::new()),
            Some(reposts) => reposts,
            None => Box::pin(self.reposts_by(source, &window, &sight.followed)).await?,
        };
        Box::pin(self.first_reposters(&reposts, limit)).await
    }

    /// It loads only as many as it takes.
    async fn first_reposters(
        &self,
        mut reposts: &[Repost],
        limit: usize,
    ) -> Result<Vec<Shared<User>>> {
        let (mut authors, mut step) = (Vec::new(), limit);
        while authors.len() < limit && !reposts.is_empty() {
            let (now, later) = reposts.split_at(step.min(reposts.len()));
            let ids = Vec::from_iter(
                now.iter().filter(|it| !authors.contains(&it.1)).map(|it| PostId(it.0.id)),
            );
            for author in
                self.posts(&ids, Reach::Listed).await?.iter().flatten().filter_map(|it| it.author)
            {
                if authors.len() < limit && !authors.contains(&author) {
                    authors.push(author);
                }
            }
            (reposts, step) = (later, 2 * step);
        }
        Ok(self.users(&authors).await?.into_iter().flatten().collect())
    }

    async fn window_of_reposts(&self, source: PostId) -> Result<Option<Window>> {
        let list = ListId::Reposts(source);
        self.loaders().windows(list).one(list).await
    }

    /// For a source whose window does not hold them all.
    async fn reposts_by(
        &self,
        source: PostId,
        window: &Window,
        authors: &UserSet,
    ) -> Result<Vec<Repost>> {
        let known = &self.loaders().known_reposts;
        let question = known.question(source, authors);
        let (up_to, older) = match known.get(&question).filter(|it| it.0 >= window.floor()) {
            Some(answer) => answer,
            None => {
                let up_to = self.watermark().newest;
                let mut found = self.loaders().uncached.reposts_by(source, authors).await?;
                found.retain(|it| it.0 <= up_to);
                found.sort_unstable_by_key(|it| Reverse(it.0));
                let answer = (up_to, found.into());
                known.insert(question, answer.clone());
                answer
            }
        };
        let newer = window.entries().iter().take_while(|it| it.key > up_to);
        Ok(wanted(newer, |author| authors.contains(author)).chain(older.iter().copied()).collect())
    }
}

/// None unless the window holds them all.
fn whole(window: &Window, is_wanted: impl Fn(UserId) -> bool) -> Option<Vec<Repost>> {
    (window.floor() == SortKey::MIN).then(|| wanted(window.entries().iter(), is_wanted).collect())
}

fn wanted<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    is_wanted: impl Fn(UserId) -> bool,
) -> impl Iterator<Item = Repost> {
    entries.map(|it| (it.key, it.author())).filter(move |it| is_wanted(it.1))
}
