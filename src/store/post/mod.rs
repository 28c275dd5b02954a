//! The queries for `posts`, `post_topics` and `mentions`.

mod emoji;
mod errand;
mod revision;

use crate::store::lists::single::Index;
use crate::store::sql::bulk::KEYS_PER_STATEMENT;
use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use serde::{Serialize, de::DeserializeOwned};
use std::collections::HashMap;

use entity::{mention, post, post_topic};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};

use crate::model::{
    Audience, CommentPolicy, Data, Edits, Error, ExternalKey, LastKeys, LinkTarget, ListId, Post,
    PostCounts, PostId, PostState, Repost, Result, Scan, Sieve, SortKey, Timestamp, UserId,
};
use crate::store::{Store, Transaction};

/// A state of its own keeps an object out of every query for live posts.
pub(in crate::store) const LIVE_OBJECT: i16 = 3;

/// A row of `post_topics` or `mentions`.
#[derive(Clone, Copy, Debug)]
pub struct PostLink {
    pub id: i64,
    pub post: SortKey,
    pub is_repost: bool,
    pub target: LinkTarget,
}

impl Store {
    /// The newest that have topics.
    pub async fn posts_with_topics(&self, limit: u64) -> Result<Vec<Post>> {
        let links = post_topic::Entity::find().order_by_desc(post_topic::Column::Id).limit(limit);
        let links = links.all(&self.sql).await?;
        self.posts(&Vec::from_iter(links.iter().map(|link| PostId(link.tid)))).await
    }

    pub async fn posts(&self, ids: &[PostId]) -> Result<Vec<Post>> {
        let rows =
            self.rows_with::<post::Entity>(post::Column::Tid, ids.iter().map(|id| id.0)).await?;
        rows.into_iter().map(Post::try_from).collect()
    }

    /// The live reposts of these originals by these authors, each after its original.
    pub async fn reposts_by(
        &self,
        sources: &[PostId],
        authors: &[UserId],
    ) -> Result<Vec<(PostId, Repost)>> {
        use post::Column::{SrcTid, State, Tid, Timeline, Uid};
        let (index, mut found) =
            (|| Index { table: "posts", name: "posts_by_reposter" }, Vec::new());
        let mut asks = Vec::new();
        for sources in sources.chunks(KEYS_PER_STATEMENT) {
            asks.extend(authors.chunks(KEYS_PER_STATEMENT).map(|it| (sources, it)));
        }
        for (sources, authors) in asks {
            let mut select = post::Entity::find()
                .select_only()
                .columns([SrcTid, Timeline, Tid, Uid])
                .filter(self.id_in(SrcTid.into_expr(), sources))
                .filter(self.id_in(Uid.into_expr(), authors))
                .filter(State.eq(PostState::Live as i16))
                .into_query();
            select.force_index(index().name, IndexHintScope::All);
            for row in self.sql.query_all_raw(self.build_through(index(), &select, 1)).await? {
                let (source, time, id, author) = row.try_get_many_by_index()?;
                found.push((PostId(source), (SortKey::new(time, id), UserId(author))));
            }
        }
        Ok(found)
    }

    /// In the order of `authors`.
    pub async fn last_posts(&self, authors: &[UserId]) -> Result<Vec<LastKeys>> {
        self.last_posts_given(authors, &HashMap::new()).await
    }

    /// `public` has the last public post of the authors for whom it is known. Finding one means
    /// passing every restricted post since.
    pub async fn last_posts_given(
        &self,
        authors: &[UserId],
        public: &HashMap<UserId, Option<SortKey>>,
    ) -> Result<Vec<LastKeys>> {
        let newest = async |authors: &[UserId], drops_restricted| {
            let lists: Vec<_> = authors.iter().copied().map(ListId::Authored).collect();
            let sieve = Sieve { drops_restricted, ..Sieve::default() };
            self.scan_each(&lists, Scan { sieve, ..Scan::newest(1) }).await
        };
        let (mut found, mut unknown) = (HashMap::<_, LastKeys>::new(), Vec::new());
        for entry in newest(authors, false).await?.concat() {
            let last = found.entry(entry.author()).or_default();
            last.add(entry);
            match public.get(&entry.author()) {
                _ if last.restricted.is_none() => {}
                Some(&known) => last.public = known,
                None => unknown.push(entry.author()),
            }
        }
        for entry in newest(&unknown, true).await?.concat() {
            found.entry(entry.author()).or_default().public = Some(entry.key);
        }
        Ok(authors.iter().map(|author| found.get(author).copied().unwrap_or_default()).collect())
    }
}

/// The posts that counters count.
pub(in crate::store) fn live_and_public() -> sea_orm::Select<post::Entity> {
    post::Entity::find()
        .filter(post::Column::State.eq(PostState::Live as i16))
        .filter(post::Column::Audience.eq(Audience::Public as i16))
}

impl Transaction {
    pub async fn insert_posts(&self, posts: &[Post]) -> Result<()> {
        self.insert(rows(posts)?).await
    }

    pub async fn update_posts(&self, posts: &[Post], saved: Option<&[Post]>) -> Result<()> {
        self.update(rows(posts)?, saved.map(|saved| saved.iter().map(post::Model::try_from))).await
    }

    pub async fn set_source_author(&self, source: PostId, author: UserId) -> Result<()> {
        let reposts = post::Entity::update_many().filter(post::Column::SrcTid.eq(source.0));
        reposts.col_expr(post::Column::SrcUid, Expr::val(author.0)).exec(&self.sql).await?;
        Ok(())
    }

    pub async fn insert_links(&self, links: &[PostLink]) -> Result<()> {
        let (mut topics, mut mentions) = (Vec::new(), Vec::new());
        for &PostLink { id, post, is_repost, target } in links {
            let (tid, timeline, is_repost) = (post.id, post.time.0, is_repost.into());
            match target {
                LinkTarget::Topic(topic) => {
                    topics.push(post_topic::Model { id, tid, kid: topic.0, timeline, is_repost })
                }
                LinkTarget::User(user) => {
                    mentions.push(mention::Model { id, uid: user.0, tid, timeline, is_repost })
                }
            }
        }
        self.insert(topics).await?;
        self.insert(mentions).await
    }

    pub async fn delete_links(&self, posts: &[PostId]) -> Result<()> {
        let tids = || posts.iter().map(|id| id.0);
        self.delete_with::<post_topic::Entity>(post_topic::Column::Tid, tids()).await?;
        self.delete_with::<mention::Entity>(mention::Column::Tid, tids()).await
    }
}

/// Most posts have no poll and no tallies, and their columns for those are empty.
fn column(value: Option<impl Serialize>) -> Result<String> {
    value.map_or(Ok(String::new()), |it| serde_json::to_string(&it).map_err(Error::internal))
}

pub(in crate::store) fn stored<T: Default + DeserializeOwned>(
    column: &str,
) -> serde_json::Result<T> {
    if column.is_empty() { Ok(T::default()) } else { serde_json::from_str(column) }
}

fn rows(posts: &[Post]) -> Result<Vec<post::Model>> {
    posts.iter().map(post::Model::try_from).collect()
}

impl TryFrom<&Post> for post::Model {
    type Error = Error;

    fn try_from(post: &Post) -> Result<Self> {
        Ok(Self {
            tid: post.id.0,
            uid: post.author.map(i64::from),
            src_tid: post.source.map(i64::from),
            via_tid: post.via.map(i64::from),
            src_uid: post.source_author.map(i64::from),
            community_id: post.community.map(i64::from),
            content: post.content.to_string(),
            links: serde_json::to_string(&post.links).map_err(Error::internal)?,
            attachments: serde_json::to_string(&post.attachments).map_err(Error::internal)?,
            like_count: post.counts.likes,
            poll: column(post.poll.as_ref())?,
            tallies: column(Some(&post.tallies).filter(|it| !it.all().is_empty()))?,
            kind: post.kind.as_deref().unwrap_or_default().to_owned(),
            data: Data::column(post.data.as_ref()),
            facets: post.facets.into(),
            comment_count: post.counts.comments,
            timeline: post.created_at.0,
            external_id: post.external_id.as_deref().unwrap_or_default().to_owned(),
            external_key: post.external_id.as_deref().map(ExternalKey::hash_of),
            state: if post.is_object() { LIVE_OBJECT } else { post.state as i16 },
            audience: post.audience as i16,
            comment_policy: post.comment_policy as i16,
            edit_count: post.edits.map_or(0, |edits| edits.count),
            edited_at: post.edits.map(|edits| edits.last_at.0),
            repost_count: post.counts.reposts,
        })
    }
}

impl TryFrom<post::Model> for Post {
    type Error = Error;

    fn try_from(row: post::Model) -> Result<Self> {
        let unreadable =
            |error| Error::internal(format!("the JSON of post {} is unreadable: {error}", row.tid));
        Ok(Self {
            id: PostId(row.tid),
            author: row.uid.map(UserId),
            source: row.src_tid.map(PostId),
            source_author: row.src_uid.map(UserId),
            via: row.via_tid.map(PostId),
            community: row.community_id.map(Into::into),
            links: serde_json::from_str(&row.links).map_err(unreadable)?,
            attachments: serde_json::from_str(&row.attachments).map_err(unreadable)?,
            poll: stored(&row.poll).map_err(unreadable)?,
            tallies: stored(&row.tallies).map_err(unreadable)?,
            content: row.content.into(),
            kind: Some(row.kind).filter(|kind| !kind.is_empty()).map(Into::into),
            data: Data::stored(row.data),
            facets: row.facets.into(),
            created_at: Timestamp(row.timeline),
            external_id: Some(row.external_id).filter(|id| !id.is_empty()).map(Into::into),
            state: match row.state {
                LIVE_OBJECT => PostState::Live,
                state => PostState::from_repr(state).unwrap_or(PostState::Removed),
            },
            audience: Audience::stored(row.audience),
            comment_policy: CommentPolicy::from_repr(row.comment_policy)
                .unwrap_or(CommentPolicy::Nobody),
            edits: row.edited_at.map(|at| Edits { count: row.edit_count, last_at: Timestamp(at) }),
            counts: PostCounts {
                reposts: row.repost_count,
                likes: row.like_count,
                comments: row.comment_count,
            },
        })
    }
}
