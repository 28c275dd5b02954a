//! Whom to follow.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use crate::model::{
    EdgeKind, ListId, NameKey, Relation, Result, Scan, Shared, Timestamp, User, UserId,
};
use crate::service::slow::shared_answer::SharedAnswer;
use crate::service::{Caller, Feed};
use crate::text;

const CELEBRITIES: usize = 1000;
/// How many of the viewer's latest follows are asked, and how many of their follows are read in all.
const FRIENDS: usize = 100;
const VOTES: usize = 50_000;
const ACTIVE: Duration = Duration::from_hours(30 * 24);

/// The most followed first.
#[derive(Default)]
pub struct Celebrities(SharedAnswer<Arc<[Celebrity]>>);

pub struct Celebrity {
    pub id: UserId,
    pub name: NameKey,
    pub beginnings: String,
    pub followers: i64,
    pub last_post: Option<Timestamp>,
}

impl Caller {
    pub async fn suggested_users(&self, limit: usize) -> Result<Vec<Shared<User>>> {
        let (sight, viewer) = (self.sight().await?, self.viewer());
        let asked = match viewer {
            Some(viewer) => self.related(Relation::Request, viewer).await?,
            None => Default::default(),
        };
        let is_stranger = |&user: &UserId| {
            Some(user) != viewer
                && sight.lists_user(user)
                && !sight.followed.contains(user)
                && !asked.contains(user)
        };
        let mut ids = Vec::from_iter(
            self.followed_by_friends().await?.into_iter().filter(is_stranger).take(limit),
        );
        if ids.len() < limit {
            let (celebrities, known) = (self.celebrities().await?, HashSet::from_iter(ids.clone()));
            // By the community's own calendar, so that an imported archive has active people too.
            let latest = celebrities.iter().filter_map(|it| it.last_post).max();
            let since = latest.map(|latest| latest.minus(ACTIVE));
            let active = celebrities
                .iter()
                .filter(|it| it.last_post.is_some() && it.last_post >= since)
                .map(|it| it.id);
            ids.extend(
                active.filter(|it| is_stranger(it) && !known.contains(it)).take(limit - ids.len()),
            );
        }
        Ok(self.users(&ids).await?.into_iter().flatten().collect())
    }

    /// The users whom the most friends follow come first.
    async fn followed_by_friends(&self) -> Result<Vec<UserId>> {
        let Some(viewer) = self.viewer() else { return Ok(Vec::new()) };
        let follows = Feed::seen_with(
            self.sight().await?,
            ListId::EdgesFrom(EdgeKind::Tie(Relation::Follow), viewer),
        );
        let friends = Vec::from_iter(
            self.scan(&follows, Scan::newest(FRIENDS))
                .await?
                .iter()
                .map(|it| it.far_end::<UserId>()),
        );
        let mut room = VOTES as i64;
        let fits = |friend: &Shared<User>| {
            room -= friend.counts.following;
            room >= 0
        };
        let friends = self.users(&friends).await?.into_iter().flatten();
        let friends = friends.filter(|it| !it.is_private).take_while(fits);
        let follows = Vec::from_iter(friends.map(|it| (Relation::Follow.into(), it.id)));
        let sets = self.loaders().relations.many(&follows).await?;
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
            beginnings: text::beginnings(&user.name, &user.display_name),
            followers: user.counts.followers,
            last_post: user.counts.last_posts.public.map(|key| key.time),
        };
        self.site_answer(&self.services.celebrities.0, move |store| async move {
            let users = store.most_followed(CELEBRITIES).await?;
            Ok(users.iter().filter(|it| it.exists()).map(celebrity).collect())
        })
        .await
    }
}
