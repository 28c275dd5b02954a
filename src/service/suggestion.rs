//! Whom to follow.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::kept::Kept;
use super::{Caller, Feed};
use crate::model::{EdgeKind, ListId, NameKey, Relation, Result, Scan, Timestamp, User, UserId};
use crate::text;

const CELEBRITIES: usize = 1000;
/// How many of the viewer's latest follows are asked, and how many of their follows are read in all.
const FRIENDS: usize = 100;
const VOTES: usize = 50_000;
const ACTIVE: Duration = Duration::from_hours(30 * 24);

/// The most followed first.
#[derive(Default)]
pub struct Celebrities(Kept<Arc<[Celebrity]>>);

pub(super) struct Celebrity {
    pub id: UserId,
    pub name: NameKey,
    last_post: Option<Timestamp>,
}

impl Caller {
    pub async fn suggested_users(&self, limit: usize) -> Result<Vec<Arc<User>>> {
        let (sight, viewer) = (self.sight().await?, self.viewer());
        let asked = self.related_if(Relation::Request, viewer).await?;
        let is_stranger = |&user: &UserId| {
            Some(user) != viewer
                && sight.lists_user(user)
                && !sight.followed.contains(user)
                && !asked.contains(user)
        };
        // Twice as many, since some will turn out to block the viewer.
        let mut ids = Vec::from_iter(
            self.followed_by_friends().await?.into_iter().filter(is_stranger).take(2 * limit),
        );
        if ids.len() < 2 * limit {
            let (celebrities, known) = (self.celebrities().await?, HashSet::from_iter(ids.clone()));
            // By the community's own calendar, so that an imported archive has active people too.
            let since = celebrities
                .iter()
                .filter_map(|it| it.last_post)
                .max()
                .map(|latest| latest.minus(ACTIVE));
            let active = celebrities
                .iter()
                .filter(|it| it.last_post.is_some() && it.last_post >= since)
                .map(|it| it.id);
            ids.extend(
                active
                    .filter(|it| is_stranger(it) && !known.contains(it))
                    .take(2 * limit - ids.len()),
            );
        }
        let blocks = Vec::from_iter(ids.iter().map(|&user| (Relation::Block, user)));
        let (users, blocks) =
            tokio::try_join!(self.users(&ids), self.loaders().relations.many(&blocks))?;
        let welcoming = users.into_iter().zip(blocks).filter(|(_, blocked)| {
            !blocked.as_ref().zip(viewer).is_some_and(|(set, me)| set.contains(me))
        });
        Ok(welcoming.filter_map(|(user, _)| user).take(limit).collect())
    }

    /// Those whom the most of them follow first.
    async fn followed_by_friends(&self) -> Result<Vec<UserId>> {
        let Some(viewer) = self.viewer() else { return Ok(Vec::new()) };
        let follows = Feed::seen_with(
            self.sight().await?,
            ListId::EdgesFrom(EdgeKind::Tie(Relation::Follow), viewer),
        );
        let friends = Vec::from_iter(
            self.scan(&follows, Scan::newest(FRIENDS)).await?.iter().map(|it| it.author),
        );
        let mut room = VOTES as i64;
        let fits = |friend: &Arc<User>| {
            room -= friend.counts.following;
            room >= 0
        };
        let friends = self.users(&friends).await?.into_iter().flatten().take_while(fits);
        let sets = self
            .loaders()
            .relations
            .many(&Vec::from_iter(friends.map(|it| (Relation::Follow, it.id))))
            .await?;
        let mut votes = HashMap::<UserId, u32>::default();
        for &user in sets.iter().flatten().flat_map(|set| set.as_slice()) {
            *votes.entry(user).or_default() += 1;
        }
        let mut ranked = Vec::from_iter(votes);
        ranked.sort_unstable_by_key(|&(user, votes)| (Reverse(votes), user));
        Ok(ranked.into_iter().map(|(user, _)| user).collect())
    }

    pub(super) async fn celebrities(&self) -> Result<Arc<[Celebrity]>> {
        let celebrity = |user: &User| Celebrity {
            id: user.id,
            name: text::user_key(user),
            last_post: user.counts.last_posts.public.map(|key| key.time),
        };
        self.kept(&self.services.celebrities.0, |store| async move {
            Ok(store
                .most_followed(CELEBRITIES)
                .await?
                .iter()
                .filter(|it| it.exists())
                .map(celebrity)
                .collect())
        })
        .await
    }
}
