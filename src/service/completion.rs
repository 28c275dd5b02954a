//! Names and titles for a composer, by how they begin.

use std::cmp::Reverse;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Caller, input};
use crate::model::{NameKey, Result, Scan, Topic, User};
use crate::text;

/// Asked for beyond the limit, since some will be hidden from the viewer.
const SPARE: usize = 20;

impl Caller {
    pub async fn complete_users(&self, prefix: &str, limit: usize) -> Result<Vec<Arc<User>>> {
        let (key, sight) = (key_of(prefix, text::MENTION_MARKS)?, self.sight().await?);
        let mut followed =
            Vec::from_iter(self.users(sight.followed.as_slice()).await?.into_iter().flatten());
        followed.retain(|user| text::user_key(user).starts_with(&key));
        followed.sort_unstable_by_key(|user| Reverse((user.counts.followers, user.id)));
        let exact = self.loaders().names.one(key.clone()).await?;
        let mut ids = Vec::from_iter(exact.into_iter().chain(followed.iter().map(|user| user.id)));
        let celebrities = self.celebrities().await?;
        ids.extend(celebrities.iter().filter(|it| it.name.starts_with(&key)).map(|it| it.id));
        let mut listed = distinct(ids.iter().copied().filter(|&it| sight.lists_user(it)), limit);
        // A beginning that many share is answered by now, so the database has few names to sort.
        if listed.len() < limit && !key.is_empty() {
            ids.extend(
                self.slowly(|store| async move { store.users_beginning(key, limit + SPARE).await })
                    .await?,
            );
            listed = distinct(ids.into_iter().filter(|&it| sight.lists_user(it)), limit);
        }
        Ok(self.users(&listed).await?.into_iter().flatten().collect())
    }

    pub async fn complete_topics(&self, prefix: &str, limit: usize) -> Result<Vec<Arc<Topic>>> {
        let key = key_of(prefix, text::TOPIC_MARKS)?;
        let mut followed = match self.viewer() {
            Some(viewer) => self.topics(&self.topics_followed_by(viewer).await?).await?,
            None => Vec::new(),
        };
        followed.retain(|topic| text::topic_key(topic).starts_with(&key));
        followed.sort_unstable_by_key(|topic| Reverse((topic.counts.total, topic.id)));
        let exact = self.loaders().titles.one(key.clone()).await?;
        let others = match key.is_empty() {
            true => self
                .store()
                .active_topics(Scan::newest(limit + SPARE))
                .await?
                .into_iter()
                .map(|it| it.1)
                .collect(),
            false => {
                self.slowly(|store| async move { store.topics_beginning(key, limit + SPARE).await })
                    .await?
            }
        };
        let ids = distinct(
            exact.into_iter().chain(followed.iter().map(|it| it.id)).chain(others),
            limit + SPARE,
        );
        let topics = self.listed_topics(&ids).await?.into_iter().flatten();
        Ok(topics.filter(|topic| topic.counts.total > 0).take(limit).collect())
    }
}

fn key_of(prefix: &str, marks: [char; 2]) -> Result<NameKey> {
    input::sought("prefix", prefix)?;
    Ok(text::key(prefix.trim_start().trim_matches(marks)))
}

fn distinct<T: Copy + Eq + Hash>(ids: impl Iterator<Item = T>, limit: usize) -> Vec<T> {
    let mut met = HashSet::default();
    ids.filter(|&id| met.insert(id)).take(limit).collect()
}
