//! Paging through a ranking. A cursor carries all of it, so any node can go on with it, however scores change.

use std::sync::Arc;

use crate::model::{Page, PageRequest, Post, PostId, Reach, Result, Seen, SortKey};
use crate::service::feed::paging::filtered_page;
use crate::service::{Caller, Feed};

pub(super) const RANKED: usize = 200;

/// The best first.
pub(super) type Ranking = Arc<[PostId]>;

impl Caller {
    /// Each post is judged as it is now. Its key counts its place from the ranking's end.
    pub(super) async fn ranked_page(
        &self,
        ranking: &[PostId],
        feed: &Feed,
        belongs: impl Fn(&Seen<Post>) -> bool + Copy,
        request: PageRequest,
    ) -> Result<Page<Seen<Post>>> {
        filtered_page(self, request, |scan| async move {
            let places = (1..=ranking.len() as i64).rev().map(SortKey::by_id).zip(ranking.iter());
            let within = places.filter(|&(key, _)| scan.span.above < key && key <= scan.span.up_to);
            let (keys, ids): (Vec<_>, Vec<PostId>) = within.take(scan.limit).unzip();
            let mut posts = self.posts(&ids, Reach::Listed).await?;
            posts.iter_mut().for_each(|post| {
                drop(post.take_if(|it| !feed.admits(&it.entry()) || !belongs(it)))
            });
            self.sift(feed, &mut posts).await?;
            Ok(keys.into_iter().zip(posts).collect())
        })
        .await
    }
}

/// The least id, then each one's distance from that, which is short since they are all recent.
pub(super) fn encode(ranking: &[PostId]) -> String {
    let least = ranking.iter().min().map_or(0, |id| id.0);
    let numbers = [least].into_iter().chain(ranking.iter().map(|id| id.0 - least));
    Vec::from_iter(numbers.map(|number| format!("{number:x}"))).join(".")
}

pub(super) fn decode(note: &str) -> Option<Ranking> {
    let mut numbers =
        note.split('.').map(|it| i64::from_str_radix(it, 16).ok().filter(|&it| it >= 0));
    let least = numbers.next()??;
    let ranking: Option<Ranking> =
        numbers.take(RANKED + 1).map(|it| least.checked_add(it?).map(PostId)).collect();
    ranking.filter(|it| it.len() <= RANKED)
}
