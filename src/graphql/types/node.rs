use async_graphql::{Context, ID, Interface};

use super::{Comment, Post, Topic, User, UserList};
use crate::engine::bridge::{Abstract, AnyObject};
use crate::graphql::Nullable;
use crate::model::{Error, GlobalId, quote};

/// An object that `node` can fetch again.
#[derive(Interface)]
#[graphql(crate = "crate::engine::bridge")]
#[graphql(field(name = "id", ty = "ID", desc = "Global and opaque."))]
pub enum Node {
    User(User),
    Post(Post),
    Topic(Topic),
    Comment(Comment),
    UserList(UserList),
}

impl Abstract for Node {
    fn object(&self) -> &dyn AnyObject {
        match self {
            Self::User(it) => it,
            Self::Post(it) => it,
            Self::Topic(it) => it,
            Self::Comment(it) => it,
            Self::UserList(it) => it,
        }
    }
}

impl Node {
    pub async fn load(ctx: &Context<'_>, id: &str) -> Nullable<Self> {
        let Some(global) = GlobalId::parse(id) else {
            return Some(Err(Error::bad_input(format!("{} is not a global id", quote(id)))));
        };
        Some(if let Some(id) = global.of() {
            User::load(ctx, id).await?.map(Self::User)
        } else if let Some(id) = global.of() {
            Post::asked(ctx, id).await?.map(Self::Post)
        } else if let Some(id) = global.of() {
            Comment::asked(ctx, id).await?.map(Self::Comment)
        } else if let Some(id) = global.of() {
            UserList::load(ctx, id).await?.map(Self::UserList)
        } else {
            Topic::load(ctx, global.of()?).await?.map(Self::Topic)
        })
    }
}
