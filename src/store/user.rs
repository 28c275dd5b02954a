use entity::user;

use super::{Store, Transaction};
use crate::model::{NameKey, Position, Result, SortKey, Timestamp, User, UserCounts, UserId};
use crate::text;

impl Store {
    pub async fn users(&self, ids: &[UserId]) -> Result<Vec<User>> {
        let rows =
            self.rows_with::<user::Entity>(user::Column::Uid, ids.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().map(User::from).collect())
    }

    pub async fn users_named(&self, keys: &[NameKey]) -> Result<Vec<(NameKey, User)>> {
        let rows =
            self.rows_with::<user::Entity>(user::Column::NameKey, keys.iter().cloned()).await?;
        Ok(rows.into_iter().map(|row| (row.name_key.clone(), row.into())).collect())
    }
}

impl Transaction {
    pub async fn insert_users(&self, users: &[&User]) -> Result<()> {
        self.insert(users.iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn update_users(&self, users: &[&User]) -> Result<()> {
        self.save(users.iter().map(row).collect::<Vec<_>>()).await
    }
}

fn row(user: &&User) -> user::Model {
    user::Model {
        uid: user.id.0,
        name: user.name.clone(),
        name_key: text::key(&user.name),
        display_name: user.display_name.clone(),
        bio: user.bio.clone(),
        created_at: user.created_at.0,
        last_post_timeline: user.counts.last_post.map(|key| key.time.0),
        last_post_tid: user.counts.last_post.map(|key| key.id),
        post_count: user.counts.posts,
        following_count: user.counts.following,
        follower_count: user.counts.followers,
        sources_position: user.counts.sources_changed.0,
    }
}

impl From<user::Model> for User {
    fn from(row: user::Model) -> Self {
        Self {
            id: UserId(row.uid),
            name: row.name,
            display_name: row.display_name,
            bio: row.bio,
            created_at: Timestamp(row.created_at),
            counts: UserCounts {
                last_post: row
                    .last_post_timeline
                    .zip(row.last_post_tid)
                    .map(|(time, id)| SortKey::new(time, id)),
                posts: row.post_count,
                following: row.following_count,
                followers: row.follower_count,
                sources_changed: Position(row.sources_position),
            },
        }
    }
}
