//! "For you": gathers recent posts that the viewer has a reason to see, and ranks them.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use futures_util::future::try_join_all;
use strum::VariantArray;

use super::hot::MIN_PEOPLE;
use super::ranking::{self, RANKED};
use crate::config::{Reason, Weights};
use crate::model::{
    Cursor, EdgeKind, Entry, ListId, Page, PageRequest, Post, PostId, Reach, Relation, Result,
    Scan, Seen, SortKey, Span, Timestamp, UserId,
};
use crate::service::feed::paging::scan_kept;
use crate::service::{Caller, Feed, FeedOptions, Sources};

/// No author has more than `MOST_IN_A_ROW` of any `ROW` places, while there are others.
const ROW: usize = 20;
const MOST_IN_A_ROW: usize = 3;
const MOST_BY_ONE: usize = RANKED / ROW * MOST_IN_A_ROW;
/// How often the home timeline is read on, past authors who have filled it.
const HOME_ROUNDS: usize = 4;
/// How many of the viewer's latest follows are asked, and for how many of their latest likes.
const FRIENDS: usize = 64;
const LIKES_EACH: usize = 4;
/// A reason counts for at most this many friends.
const MOST_FRIENDS: usize = 5;
const POPULAR_AUTHORS: usize = 50;

pub type Recommendation = (Seen<Post>, Reason);

/// Each post with its reasons, and the friend behind each of those that has one.
#[derive(Default)]
struct Candidates(HashMap<PostId, Vec<(Reason, UserId)>>);

impl Candidates {
    fn add(&mut self, post: PostId, reason: Reason, friend: Option<UserId>) {
        let (reasons, given) =
            (self.0.entry(post).or_default(), (reason, friend.unwrap_or(UserId::NOBODY)));
        if !reasons.contains(&given) {
            reasons.push(given);
        }
    }
}

impl Caller {
    pub async fn for_you(
        &self,
        owner: UserId,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Page<Recommendation>> {
        self.must_be(owner)?;
        let (after, resumed) = Cursor::split_note(after, decode)?;
        let request = PageRequest::forward(first, after)?;
        let home = self
            .feed(
                Sources::Home(owner),
                FeedOptions { include_own: false, ..FeedOptions::default() },
            )
            .await?;
        let (ids, reasons) = match resumed {
            Some(resumed) => resumed,
            None => Box::pin(self.recommend(owner, &home)).await?.into_iter().unzip(),
        };
        let page = self.ranked_page(&ids, &home, |_| true, request).await?;
        let explained = page
            .items
            .iter()
            .map(|(key, post)| Some((post.clone(), reasons[ids.len() - key.id as usize])))
            .collect();
        let page = page.replace(explained);
        Ok(Page { notes: vec![encode(&ids, &reasons).into(); page.items.len()], ..page })
    }

    async fn recommend(&self, owner: UserId, home: &Feed) -> Result<Vec<(PostId, Reason)>> {
        let (config, now) = (&self.policy().for_you, Timestamp::now());
        let recent =
            Span { above: SortKey::new(now.minus(config.for_you_window).0, 0), ..Span::ALL };
        let is_on = |reason| config.for_you_weights.of(reason) > 0.0;
        let mut candidates = Candidates::default();
        for post in self.varied_posts(home.clone(), recent).await? {
            let author = post.author.filter(|&it| home.followed.contains(it));
            if let Some((source, friend)) = post.source.zip(author) {
                candidates.add(source, Reason::RepostedByFollowed, Some(friend));
            }
            let ways = [
                (Reason::FollowedAuthor, author.is_some() && post.bare_source().is_none()),
                (
                    Reason::FollowedTopic,
                    !home.topics.is_empty()
                        && post.topics().iter().any(|it| home.topics.contains(it)),
                ),
                (
                    Reason::Community,
                    post.community.is_some_and(|it| home.communities.contains(&it)),
                ),
            ];
            ways.iter().filter(|it| it.1).for_each(|it| candidates.add(post.id, it.0, None));
        }
        if is_on(Reason::LikedByFollowed) {
            for (friend, post) in self.liked_by_friends(owner).await? {
                candidates.add(post, Reason::LikedByFollowed, Some(friend));
            }
        }
        if is_on(Reason::Hot) {
            self.ranking(None)
                .await?
                .iter()
                .for_each(|&post| candidates.add(post, Reason::Hot, None));
        }
        let mut scored = self.scored(&candidates, home, recent, now).await?;
        if scored.len() < 2 * ROW && is_on(Reason::PopularAuthor) {
            for post in Box::pin(self.posts_of_the_popular(home, recent)).await? {
                candidates.add(post.id, Reason::PopularAuthor, None);
            }
            scored = self.scored(&candidates, home, recent, now).await?;
        }
        Ok(spread(scored))
    }

    /// The newest, with no more of one author's than could have places.
    async fn varied_posts(&self, feed: Feed, span: Span) -> Result<Vec<Seen<Post>>> {
        let (mut feed, mut scan) = (feed.unsifted(), Scan { span, ..Scan::newest(RANKED) });
        let (mut found, mut counts) = (Vec::new(), HashMap::<_, usize>::default());
        for _ in 0..HOME_ROUNDS {
            let posts = self.scan_posts(&feed, scan).await?;
            let rest = posts.get(scan.limit - 1).map(|it| scan.span.past(it.0, scan.direction));
            for (_, post) in posts {
                let (author, count) =
                    (post.entry().author(), counts.entry(post.author).or_default());
                *count += 1;
                if *count == MOST_BY_ONE {
                    feed = feed.without(author);
                }
                found.extend((*count <= MOST_BY_ONE).then_some(post));
            }
            let Some(span) = rest.filter(|_| found.len() < RANKED) else { break };
            scan = Scan { span, ..scan };
        }
        Ok(found)
    }

    /// Only likes that the viewer may see are counted off, so a hidden one displaces none.
    async fn liked_by_friends(&self, owner: UserId) -> Result<Vec<(UserId, PostId)>> {
        let sight = &self.sight().await?;
        let follows = Feed::seen_with(
            sight.clone(),
            ListId::EdgesFrom(EdgeKind::Tie(Relation::Follow), owner),
        );
        let likes_of = async |friend: UserId| {
            let likes = &Feed::whole(ListId::EdgesFrom(EdgeKind::Like, friend));
            let kept = scan_kept(self, Scan::newest(LIKES_EACH), |scan| async move {
                let edges = self.scan(likes, scan).await?;
                let posts = self
                    .loaders()
                    .posts
                    .many(&Vec::from_iter(edges.iter().map(Entry::far_end)))
                    .await?;
                let shown = posts
                    .into_iter()
                    .map(|post| Some((friend, sight.post(post?, Reach::Listed)?.id)));
                Ok(edges.iter().map(|it| it.key).zip(shown).collect())
            });
            kept.await
        };
        let friends = self.scan(&follows, Scan::newest(FRIENDS)).await?;
        let likes =
            try_join_all(Vec::from_iter(friends.iter().map(|it| likes_of(it.far_end())))).await?;
        Ok(likes.into_iter().flatten().map(|it| it.1).collect())
    }

    /// For a viewer who has little else. One follower does not make an author popular.
    async fn posts_of_the_popular(&self, home: &Feed, recent: Span) -> Result<Vec<Seen<Post>>> {
        let (celebrities, sight) = (self.celebrities().await?, self.sight().await?);
        let active = celebrities
            .iter()
            .filter(|it| it.followers >= MIN_PEOPLE && it.last_post > Some(recent.above.time));
        let open = active.map(|it| it.id).filter(|&it| !sight.private.contains(it));
        self.varied_posts(
            home.originals_of(Vec::from_iter(open.take(POPULAR_AUTHORS)).into()),
            recent,
        )
        .await
    }

    /// Those that the viewer may be shown, the best first, and then the newest.
    async fn scored(
        &self,
        candidates: &Candidates,
        home: &Feed,
        recent: Span,
        now: Timestamp,
    ) -> Result<Vec<Recommendation>> {
        let (ids, sight) = (Vec::from_iter(candidates.0.keys().copied()), self.sight().await?);
        let newest = self.watermark().newest;
        let is_fit = |it: &Seen<Post>| {
            recent.above < it.key() && it.key() <= newest && home.admits(&it.entry())
        };
        let posts = self.loaders().posts.many(&ids).await?.into_iter();
        let mut posts =
            Vec::from_iter(posts.map(|post| sight.post(post?, Reach::Listed).filter(is_fit)));
        self.sift(home, &mut posts).await?;
        let weights = &self.policy().for_you.for_you_weights;
        let scored = posts.into_iter().zip(candidates.0.values()).filter_map(|(post, reasons)| {
            let (score, reason) = score(post.as_ref()?, reasons, weights, now)?;
            Some((score, post?, reason))
        });
        let mut scored = Vec::from_iter(scored);
        // The bits of positive numbers are in their order.
        scored.sort_unstable_by_key(|(score, post, _)| Reverse((score.to_bits(), post.key())));
        Ok(scored.into_iter().map(|(_, post, reason)| (post, reason)).collect())
    }
}

/// With the reason that gave the most. None if all of its reasons are turned off. An author's own like or repost is none.
fn score(
    post: &Post,
    reasons: &[(Reason, UserId)],
    weights: &Weights,
    now: Timestamp,
) -> Option<(f64, Reason)> {
    let worth = |&reason: &Reason| {
        weights.of(reason)
            * reasons
                .iter()
                .filter(|it| it.0 == reason && Some(it.1) != post.author)
                .count()
                .min(MOST_FRIENDS) as f64
    };
    let best = Reason::VARIANTS
        .iter()
        .rev()
        .max_by(|a, b| worth(a).total_cmp(&worth(b)))
        .filter(|it| worth(it) > 0.0)?;
    let hours = (now.since(post.created_at).as_secs() / 3600) as f64;
    let total: f64 = Reason::VARIANTS.iter().map(worth).sum();
    Some((total * (post.counts.likes as f64 + 2.0).log2() / (hours + 2.0), *best))
}

/// Gives each place to the best post whose author has room there, and to one post of each original.
fn spread(mut left: Vec<Recommendation>) -> Vec<(PostId, Reason)> {
    let mut originals = HashSet::default();
    left.retain(|(post, _)| originals.insert(post.source.unwrap_or(post.id)));
    let mut left =
        Vec::from_iter(left.iter().rev().map(|(post, reason)| (post.author, (post.id, *reason))));
    let mut placed: Vec<(Option<UserId>, _)> = Vec::new();
    while placed.len() < RANKED && !left.is_empty() {
        let row = &placed[placed.len().saturating_sub(ROW - 1)..];
        let has_room =
            |it: &(_, _)| row.iter().filter(|earlier| earlier.0 == it.0).count() < MOST_IN_A_ROW;
        placed.push(left.remove(left.iter().rposition(has_room).unwrap_or(left.len() - 1)));
    }
    placed.into_iter().map(|it| it.1).collect()
}

/// A digit for each reason, and then the ranking.
fn encode(ids: &[PostId], reasons: &[Reason]) -> String {
    reasons.iter().map(|&it| char::from(b'0' + it as u8)).chain(['~']).collect::<String>()
        + &ranking::encode(ids)
}

fn decode(note: &str) -> Option<(Vec<PostId>, Vec<Reason>)> {
    let (digits, ids) = note.split_once('~')?;
    let ids = ranking::decode(ids).filter(|it| it.len() == digits.len())?;
    let reasons = digits.chars().map(|it| Reason::VARIANTS.get(it.to_digit(10)? as usize).copied());
    Some((ids.to_vec(), reasons.collect::<Option<_>>()?))
}
