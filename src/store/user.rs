use entity::user;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::{Store, Transaction};
use crate::model::{
    Data, LastKeys, NameKey, NotifyPreferences, Position, Result, Role, SortKey, Timestamp, User,
    UserCounts, UserId, UserStatus,
};
use crate::text;

/// By their numbers in `users.role`.
const ROLES: [Role; 3] = [Role::Member, Role::ADMIN, Role::Moderator];

impl Store {
    pub async fn users(&self, ids: &[UserId]) -> Result<Vec<User>> {
        let rows =
            self.rows_with::<user::Entity>(user::Column::Uid, ids.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().map(User::from).collect())
    }

    /// An account whose deletion is not finished.
    pub async fn closing_user(&self) -> Result<Option<UserId>> {
        let closing =
            user::Entity::find().filter(user::Column::Status.eq(UserStatus::Closing as i16));
        Ok(closing
            .select_only()
            .column(user::Column::Uid)
            .into_tuple()
            .one(&self.sql)
            .await?
            .map(UserId))
    }

    /// The timed suspensions that end first.
    pub async fn suspension_ends(&self, limit: u64) -> Result<Vec<(UserId, Timestamp)>> {
        use user::Column::{SuspendedUntil, Uid};
        let timed = user::Entity::find()
            .select_only()
            .columns([Uid, SuspendedUntil])
            .filter(SuspendedUntil.is_not_null())
            .filter(user::Column::Status.eq(UserStatus::Suspended as i16));
        let ends: Vec<(i64, i64)> =
            timed.order_by_asc(SuspendedUntil).limit(limit).into_tuple().all(&self.sql).await?;
        Ok(ends.into_iter().map(|(user, end)| (UserId(user), Timestamp(end))).collect())
    }

    pub async fn user_named(&self, name: &str) -> Result<Option<User>> {
        let keys = text::keys(name);
        let found = self.users_named(&keys).await?.into_iter();
        Ok(found.min_by_key(|(key, _)| Some(key) != keys.first()).map(|(_, user)| user))
    }

    pub async fn users_like(&self, likenesses: &[NameKey]) -> Result<Vec<(NameKey, User)>> {
        let rows = self.rows_with::<user::Entity>(user::Column::Likeness, likenesses.to_vec());
        Ok(rows.await?.into_iter().map(|row| (row.likeness.clone(), row.into())).collect())
    }

    pub async fn users_named(&self, keys: &[NameKey]) -> Result<Vec<(NameKey, User)>> {
        let rows =
            self.rows_with::<user::Entity>(user::Column::NameKey, keys.iter().cloned()).await?;
        Ok(rows.into_iter().map(|row| (row.name_key.clone(), row.into())).collect())
    }
}

impl Transaction {
    pub async fn insert_users(&self, users: &[User]) -> Result<()> {
        self.insert(users.iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn update_users(&self, users: &[User], saved: Option<&[User]>) -> Result<()> {
        let saved = saved.map(|saved| saved.iter().map(|user| Ok(row(user))));
        self.update(users.iter().map(row).collect(), saved).await
    }
}

fn row(user: &User) -> user::Model {
    let LastKeys { public, restricted } = user.counts.last_posts;
    user::Model {
        uid: user.id.0,
        name: user.name.clone(),
        name_key: text::user_key(user),
        likeness: text::likeness(&user.name),
        avatar_url: user.avatar_url.clone().unwrap_or_default(),
        role: ROLES.iter().position(|&it| it == user.role).unwrap_or(0) as i16,
        has_memberships: user.counts.has_memberships.into(),
        external_id: user.external_id.clone().unwrap_or_default(),
        data: Data::column(user.data.as_ref()),
        status: user.status as i16,
        suspended_until: user.suspended_until.map(|time| time.0),
        suspension_reason: user.suspension_reason.clone(),
        approves_followers: user.approves_followers.into(),
        is_private: user.is_private.into(),
        privacy_position: user.privacy_changed.map(|it| it.0),
        notify_from: user.notify_from.0,
        display_name: user.display_name.clone(),
        bio: user.bio.clone(),
        created_at: user.created_at.0,
        last_post_timeline: public.map(|key| key.time.0),
        last_post_tid: public.map(|key| key.id),
        restricted_timeline: restricted.map(|key| key.time.0),
        restricted_tid: restricted.map(|key| key.id),
        post_count: user.counts.posts,
        following_count: user.counts.following,
        follower_count: user.counts.followers,
        follows_position: user.counts.follows_changed.0,
        hiding_position: user.counts.hiding_changed.0,
    }
}

impl From<user::Model> for User {
    fn from(row: user::Model) -> Self {
        let key = |time: Option<i64>, id: Option<i64>| Some(SortKey::new(time?, id?));
        Self {
            id: UserId(row.uid),
            is_twin: text::is_twin(&row.name, &row.name_key),
            name: row.name,
            display_name: row.display_name,
            bio: row.bio,
            avatar_url: Some(row.avatar_url).filter(|url| !url.is_empty()),
            external_id: Some(row.external_id).filter(|id| !id.is_empty()),
            data: Data::stored(row.data),
            role: ROLES.get(row.role as usize).copied().unwrap_or_default(),
            status: UserStatus::from_repr(row.status).unwrap_or(UserStatus::Suspended),
            suspended_until: row.suspended_until.map(Timestamp),
            suspension_reason: row.suspension_reason,
            approves_followers: row.approves_followers == 1,
            is_private: row.is_private == 1,
            privacy_changed: row.privacy_position.map(Position),
            notify_from: NotifyPreferences(row.notify_from),
            created_at: Timestamp(row.created_at),
            counts: UserCounts {
                last_posts: LastKeys {
                    public: key(row.last_post_timeline, row.last_post_tid),
                    restricted: key(row.restricted_timeline, row.restricted_tid),
                },
                posts: row.post_count,
                following: row.following_count,
                followers: row.follower_count,
                follows_changed: Position(row.follows_position),
                hiding_changed: Position(row.hiding_position),
                has_memberships: row.has_memberships != 0,
            },
        }
    }
}
