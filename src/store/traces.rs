//! Where one user shows, which is what their suspension changes.

use entity::{mention, notification, post, post_topic};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::Store;
use crate::model::{ListId, PostId, PostState, Result, TopicId, UserId};

const MAX_ROWS: usize = 10_000;

pub struct Traces {
    pub posts: Vec<PostId>,
    /// Those that have streams.
    pub lists: Vec<ListId>,
    pub notified: Vec<UserId>,
}

impl Store {
    /// None if there are too many to read in a moment.
    pub async fn traces_of(&self, user: UserId) -> Result<Option<Traces>> {
        let live = post::Entity::find()
            .filter(post::Column::Uid.eq(user.0))
            .filter(post::Column::State.eq(PostState::Live as i16));
        let caused = notification::Entity::find().filter(notification::Column::ActorUid.eq(user.0));
        let posts = self.some_ids(live, post::Column::Tid).await?;
        let notified = self.some_ids(caused, notification::Column::Uid).await?;
        let Some((posts, notified)) = posts.zip(notified) else { return Ok(None) };
        let topics = self.rows_with::<post_topic::Entity>(post_topic::Column::Tid, posts.clone());
        let mentions = self.rows_with::<mention::Entity>(mention::Column::Tid, posts.clone());
        let mut lists = vec![ListId::Authored(user)];
        lists.extend(topics.await?.iter().map(|row| ListId::Topic(TopicId(row.kid))));
        lists.extend(mentions.await?.iter().map(|row| ListId::Mentions(UserId(row.uid))));
        let lists = Vec::from_iter(foldhash::HashSet::from_iter(lists));
        let notified = notified.into_iter().map(UserId).collect();
        Ok(Some(Traces { posts: posts.into_iter().map(PostId).collect(), lists, notified }))
    }

    async fn some_ids<E: EntityTrait>(
        &self,
        rows: sea_orm::Select<E>,
        id: E::Column,
    ) -> Result<Option<Vec<i64>>> {
        let ids = rows.select_only().column(id).limit(MAX_ROWS as u64 + 1).into_tuple();
        Ok(Some(ids.all(&self.sql).await?).filter(|ids| ids.len() <= MAX_ROWS))
    }
}
