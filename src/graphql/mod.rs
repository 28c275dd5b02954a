//! The schema: types, queries, mutations and subscriptions. `engine` runs it.

mod mutation;
mod query;
mod subgraph;
mod subscription;
mod types;

use futures_util::FutureExt;

pub use subgraph::{subgraph, subgraph_sdl};

use crate::engine::{Context, Duty, Schema, caller};
use crate::model::Result;

pub fn schema() -> Schema {
    Schema::new::<query::Query, mutation::Mutation, subscription::Subscription>(duty)
}

fn duty(parent: &str, field: &str) -> Duty {
    match (parent, field) {
        ("Mutation", "login" | "register") => Duty::SignIn,
        ("Query", "instance" | "__schema" | "__type" | "_service") => Duty::Notice,
        ("Mutation", "changePassword" | "deleteAccount") => Duty::PasswordCheck,
        ("User", "timeline" | "newTimelinePosts" | "notificationGroups")
        | ("UserList", "timeline" | "newPosts")
        | ("Unread", "home")
        | ("Subscription", _) => Duty::Merge,
        ("Query", "searchPosts" | "searchUsers" | "searchTopics" | "searchCommunities") => {
            Duty::Search
        }
        ("User", "forYou")
        | ("Query", "hotPosts" | "suggestedUsers" | "completeUsers" | "completeTopics") => {
            Duty::Search
        }
        ("Post", "followedReposters")
        | ("User", "newMentions" | "pinnedPosts" | "followRequestCount")
        | ("User" | "Topic", "viewerPostCount")
        | ("Topic" | "Community", "newPosts")
        | ("Community", "pinnedPosts")
        | ("Unread", _) => Duty::List,
        ("Comment", "conversation" | "ancestors") => Duty::LongList,
        ("Query", "_entities" | "posts") => Duty::EachArgument,
        _ => Duty::Ordinary,
    }
}

/// A nullable field that can fail. In this order, `?` on what is absent gives null.
type Nullable<T> = Option<Result<T>>;

/// A field that not everyone may read, so that a refusal nulls only the field.
fn restricted<T, U: From<T>>(
    read: impl Future<Output = Result<T>>,
) -> impl Future<Output = Nullable<U>> {
    // Boxed before it is awaited, or every field of the parent type would make room for it.
    Box::pin(read).map(|outcome| Some(outcome.map(U::from)))
}

async fn then_load<I, T, F: Future<Output = Nullable<T>>>(
    id: Result<I>,
    load: impl FnOnce(I) -> F,
) -> Nullable<T> {
    match id {
        Ok(id) => load(id).await,
        Err(error) => Some(Err(error)),
    }
}

fn id_text(id: &Option<async_graphql::ID>) -> Option<&str> {
    id.as_deref().map(String::as_str)
}
