//! The step of the pipeline that needs posts and not only their entries: muted words, and then
//! collapsed reposts. Pages, counts, badges and streams all go through it.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::paging::scan_kept_from;
use super::{Feed, Sources};
use crate::model::{Post, PostId, Reach, Result, Scan, Seen, SortKey, User};
use crate::service::Caller;
use crate::text::Muting;

/// About a millisecond of spelling, after which other requests get the thread.
const BYTES_PER_TURN: usize = 32 << 10;

/// Most counts end within it.
const FIRST_STEP: usize = 250;

impl Caller {
    pub(in crate::service) async fn muting_of(
        &self,
        user: Option<&User>,
    ) -> Result<Option<Arc<Muting>>> {
        let Some(user) = user.filter(|it| it.may_hide()) else { return Ok(None) };
        self.loaders().mutings.one(user.id).await
    }

    pub(super) async fn scan_sifted(
        &self,
        feed: &Feed,
        scan: Scan,
    ) -> Result<Vec<(SortKey, Seen<Post>)>> {
        // A merge takes a few more than a page wants, so as seldom to be done twice. One list's window may have no more.
        let spare = if matches!(feed.sources, Sources::List(_)) { 0 } else { scan.limit / 2 };
        let first = Scan { limit: (scan.limit + spare).min(FIRST_STEP), ..scan };
        let (wanted, kept) = (scan.limit, &AtomicUsize::new(0));
        scan_kept_from(self, wanted, first, |scan| async move {
            let (entries, mut posts) = (self.scan(feed, scan).await?, Vec::new());
            // An entry costs far less than its post, so no more are sifted than it takes.
            while posts.len() < entries.len()
                && let missing @ 1.. = wanted.saturating_sub(kept.load(Relaxed))
            {
                let next = entries[posts.len()..]
                    .iter()
                    .take((missing + missing / 4 + 2).max(posts.len()));
                let mut next = self
                    .posts(&Vec::from_iter(next.map(|it| PostId(it.key.id))), Reach::Listed)
                    .await?;
                self.sift(feed, &mut next).await?;
                kept.fetch_add(next.iter().flatten().count(), Relaxed);
                posts.extend(next);
            }
            Ok(entries.iter().map(|it| it.key).zip(posts).collect())
        })
        .await
    }

    /// Takes out those that the feed leaves out, though it admits their entries.
    pub async fn sift(&self, feed: &Feed, posts: &mut [Option<Seen<Post>>]) -> Result<()> {
        self.drop_muted(feed.muting.as_deref(), posts).await?;
        if feed.options.collapses && posts.iter().flatten().any(|it| it.bare_source().is_some()) {
            Box::pin(self.collapse(feed, posts)).await?;
        }
        if feed.drops_own_last {
            posts.iter_mut().for_each(|post| drop(post.take_if(|it| it.author == self.viewer())));
        }
        Ok(())
    }

    /// By what the viewer is shown with each, so a source that is hidden from them decides nothing.
    pub(in crate::service) async fn drop_muted(
        &self,
        muting: Option<&Muting>,
        posts: &mut [Option<Seen<Post>>],
    ) -> Result<()> {
        let Some(muting) = muting else { return Ok(()) };
        let (viewer, sight) = (self.viewer(), self.sight().await?);
        let quoted = Vec::from_iter(posts.iter().flatten().flat_map(|it| it.parents()));
        let mut quoted = self.loaders().posts.many(&quoted).await?.into_iter();
        let mut bytes = 0;
        for slot in posts {
            let Some(post) = slot else { continue };
            let mut is_muted = muting.hides_post(post);
            bytes += post.content.len();
            for parent in quoted.by_ref().take(post.parents().count()).flatten() {
                bytes += parent.content.len();
                is_muted = is_muted
                    || muting.hides_post(&parent)
                        && sight.post(parent, Reach::Linked).is_some_and(|it| it.is_live());
            }
            slot.take_if(|it| is_muted && it.author != viewer);
            if bytes > BYTES_PER_TURN {
                bytes = 0;
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }
}
