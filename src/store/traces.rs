//! Where one user shows, which is what their suspension changes.

use entity::{mention, notification, post, post_topic};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::Store;
use crate::model::{
    Audience, Edge, Entry, ListId, Pair, PostId, PostState, Relation, Result, Sight, TopicId,
    UserId,
};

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
        let restricted = live.clone().filter(post::Column::Audience.ne(Audience::Public as i16));
        let posts = self.some_ids(live, post::Column::Tid).await?;
        let notified = self.some_ids(caused, notification::Column::Uid).await?;
        let Some((posts, notified)) = posts.zip(notified) else { return Ok(None) };
        let topics = self.rows_with::<post_topic::Entity>(post_topic::Column::Tid, posts.clone());
        let mentions = self.rows_with::<mention::Entity>(mention::Column::Tid, posts.clone());
        let mut lists = vec![ListId::Authored(user)];
        lists.extend(topics.await?.iter().map(|row| ListId::Topic(TopicId(row.kid))));
        let mentioned = self.in_audience(user, restricted, mentions.await?).await?;
        lists.extend(mentioned.into_iter().map(ListId::Mentions));
        let lists = Vec::from_iter(HashSet::from_iter(lists));
        let notified = notified.into_iter().map(UserId).collect();
        Ok(Some(Traces { posts: posts.into_iter().map(PostId).collect(), lists, notified }))
    }

    /// Or a reset would tell someone of a mention that they may not see.
    async fn in_audience(
        &self,
        author: UserId,
        restricted: sea_orm::Select<post::Entity>,
        mentions: Vec<mention::Model>,
    ) -> Result<Vec<UserId>> {
        let audiences =
            restricted.select_only().columns([post::Column::Tid, post::Column::Audience]);
        let audiences =
            HashMap::from_iter(audiences.into_tuple::<(i64, i16)>().all(&self.sql).await?);
        let ties =
            |row: &mention::Model| Pair::both_ways(Relation::Follow, UserId(row.uid), author);
        let in_doubt = mentions.iter().filter(|row| audiences.contains_key(&row.tid));
        let edges = self.find_edges(&Vec::from_iter(in_doubt.flat_map(ties))).await?;
        let edges = HashSet::from_iter(edges.into_iter().map(Edge::pair));
        let sees = |row: &&mention::Model| {
            let audience =
                audiences.get(&row.tid).map_or(Audience::Public, |&it| Audience::stored(it));
            Sight::towards(author, UserId(row.uid), ties(row).map(|it| edges.contains(&it)), false)
                .lists(&Entry { audience, ..Entry::of_user(author) })
        };
        Ok(mentions.iter().filter(sees).map(|row| UserId(row.uid)).collect())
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
