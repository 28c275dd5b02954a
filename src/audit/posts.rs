//! Posts against their reposts, their sources, `post_topics` and `mentions`.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::{Findings, Fix, ROWS, Stretch};
use crate::model::{
    Attachment, Counted, EdgeKind, ErrandKind, HolderKind, LinkTarget, Poll, Post, PostCounts,
    PostId, Result, Revision, SortKey,
};
use crate::store::{Store, Tally};

pub(super) async fn examine(
    store: &Store,
    stretch: Stretch,
    findings: &mut Findings,
) -> Result<RangeInclusive<i64>> {
    let posts = store.posts_from(stretch.from, ROWS).await?;
    let ids = stretch.ids(&posts.iter().map(|post| post.id.0).collect::<Vec<_>>());
    let parents: Vec<PostId> = posts.iter().flat_map(Post::parents).collect();
    let parents: HashMap<_, _> =
        store.posts(&parents).await?.into_iter().map(|post| (post.id, post)).collect();
    let (reposts, relays) =
        (store.tally(Tally::Reposts, &ids).await?, store.tally(Tally::Relays, &ids).await?);
    let queued = store.purges_within(&ids).await?;
    let edges = |kind| store.tally(Tally::EdgesTo(kind), &ids);
    let mut edges = [
        ("likes", edges(EdgeKind::Like).await?),
        ("comments", edges(EdgeKind::Comment).await?),
        ("bookmarks", edges(EdgeKind::Bookmark).await?),
        ("pins", edges(EdgeKind::Pin).await?),
        ("votes", edges(EdgeKind::Vote).await?),
    ];
    let (mut tallies, errands, emoji) =
        (store.true_tallies(&ids).await?, store.errands_within(&ids).await?, store.emoji().await?);
    let mut link_rows: HashMap<i64, HashSet<(SortKey, bool, LinkTarget)>> = HashMap::new();
    for row in store.links_of(&ids).await? {
        link_rows.entry(row.post.id).or_default().insert((row.post, row.is_repost, row.target));
    }

    for post in &posts {
        let row = format!("post {}", post.id);
        let tally = if post.source.is_some() { &relays } else { &reposts };
        let reposts = tally.get(&post.id.0).copied().unwrap_or(0);
        let [likes, comments, bookmarks, pins, votes] =
            edges.each_mut().map(|(_, tally)| tally.remove(&post.id.0).unwrap_or(0));
        let mut counts = PostCounts { reposts, likes, comments };
        if !post.is_live() {
            (counts.likes, counts.comments) = (0, 0);
            if likes + comments + bookmarks + pins + votes > 0 && !queued.contains(&post.id) {
                let problem = format!(
                    "{row}: it is deleted, but has likes, votes, comments, bookmarks or pins"
                );
                findings.add(problem, Fix::PurgePost(post.id));
            }
        }
        let source = post.source.and_then(|source| parents.get(&source));
        let source_author = source.and_then(|source| source.author);
        let tallies = tallies.remove(&post.id.0).filter(|_| post.is_live()).unwrap_or_default();
        let fix = Fix::Post { id: post.id, counts, tallies: tallies.clone(), source_author };
        findings.compare(&row, "tallies", post.tallies.all(), tallies.all(), &fix);
        let options = Poll::options_of(post.poll.as_deref()).len();
        let is_stray = |&(counted, _): &(Counted, i64)| match counted {
            Counted::Reaction(mark) => emoji.named(mark).is_none(),
            Counted::Voters => options == 0,
            Counted::Option(place) => place >= options,
        };
        if tallies.all().iter().any(is_stray) {
            findings
                .add(format!("{row}: it has a vote for no option, or a like with no emoji"), None);
        }
        if post.poll.as_ref().is_some_and(|it| {
            !it.is_closed
                && !errands.iter().any(|due| {
                    (due.key(), due.due_at) == ((post.id, ErrandKind::ClosePoll), it.ends_at)
                })
        }) {
            findings.add(
                format!("{row}: its poll is not due to close at its end"),
                Fix::AwaitPoll(post.id),
            );
        }
        if post.is_live() {
            let [stored, actual] = [post.facets, post.true_facets()].map(i64::from);
            findings.compare(&row, "facets", stored, actual, &fix);
        }
        findings.compare(&row, "repost_count", post.counts.reposts, counts.reposts, &fix);
        findings.compare(&row, "like_count", post.counts.likes, counts.likes, &fix);
        findings.compare(&row, "comment_count", post.counts.comments, counts.comments, &fix);
        findings.compare(
            &row,
            "src_uid",
            post.source_author.map(i64::from),
            source_author.map(i64::from),
            &fix,
        );

        if post.source.is_some() && source.is_none_or(|source| source.source.is_some()) {
            findings.add(format!("{row}: src_tid does not name an original"), None);
        }
        if post.via.is_some_and(|via| {
            parents.get(&via).is_none_or(|via| via.source.is_none() || via.source != post.source)
        }) {
            findings
                .add(format!("{row}: via_tid does not name a repost of the same original"), None);
        }
        if !post.is_live()
            && (!post.content.is_empty()
                || !post.links.is_empty()
                || !post.attachments.is_empty()
                || post.kind.is_some()
                || post.poll.is_some()
                || post.data.is_some())
        {
            findings.add(format!("{row}: it is deleted, but its text was not erased"), None);
        }
        let linked = post
            .link_targets()
            .filter(|_| post.is_live())
            .map(|target| (post.key(), post.source.is_some(), target));
        if link_rows.remove(&post.id.0).unwrap_or_default() != linked.collect() {
            findings.add(
                format!("{row}: its rows in post_topics and mentions do not match its text"),
                Fix::LinkRows(post.id),
            );
        }
    }
    findings.orphans("post", edges);
    for id in link_rows.into_keys() {
        findings.add(
            format!("post {id}: it does not exist, but has rows in post_topics or mentions"),
            Fix::LinkRows(PostId(id)),
        );
    }

    revisions(store, &ids, &posts, findings).await?;
    let head = store.head().await?;
    let tid = posts.last().map_or(0, |post| post.id.0);
    let clock = posts.iter().map(|post| post.created_at.0).max().unwrap_or(0);
    if tid > head.last_tid || clock > head.clock {
        findings.add(
            format!("head: it is behind the posts up to {tid}"),
            Fix::Head { uid: 0, kid: 0, tid, clock },
        );
    }
    Ok(ids)
}

/// Also the pictures of every version.
async fn revisions(
    store: &Store,
    ids: &RangeInclusive<i64>,
    posts: &[Post],
    findings: &mut Findings,
) -> Result<()> {
    let (mut revisions, mut shown) =
        (store.revisions(&store.revised_posts(ids).await?).await?, Vec::new());
    for post in posts.iter().filter(|post| post.is_live()) {
        let earlier = revisions.remove(&post.id).unwrap_or_default();
        let expected = post.edits.map_or(0, |edits| edits.count.min(Revision::MAX_KEPT));
        if earlier.len() as i64 > expected {
            findings.add(
                format!(
                    "post {}: it has {} revisions, but can have only {expected}",
                    post.id,
                    earlier.len()
                ),
                None,
            );
        }
        let versions = earlier.iter().map(|it| &it.attachments).chain([&post.attachments]);
        let keys = versions.flat_map(|it| Attachment::pictures(it));
        shown.extend(keys.map(|key| ((HolderKind::Post, post.id.0), key)));
    }
    for id in revisions.into_keys() {
        findings.add(format!("post {id}: it is gone, but has revisions"), Fix::Revisions(id));
    }
    super::pictures::uses(store, shown, findings).await
}
