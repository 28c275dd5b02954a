//! Use cases. Each is a method of `Caller`, so none can run without knowing who is asking.

mod account;
mod bearer;
mod comment;
mod community;
mod credential;
mod deadline;
mod discovery;
mod download;
mod edge;
mod event;
mod external;
mod feed;
mod group;
mod input;
mod moderation;
mod notification;
mod notification_group;
mod picture;
mod post;
mod profile;
mod reader;
mod relation;
mod slow;
mod thread;
mod topic;
mod upload;
mod view;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use parking_lot::Mutex;

pub use bearer::{Bearer, KeyGrant, Login};
pub use discovery::for_you::Recommendation;
pub use discovery::hot::HotPosts;
pub use discovery::search::Narrowing;
pub use discovery::suggestion::Celebrities;
pub use discovery::trend::Trends;
pub use download::Downloads;
pub use feed::timeline::NewCount;
pub use feed::{Feed, FeedOptions, Sources};
pub use group::GroupEdit;
pub use notification_group::NotificationGroup;
pub use picture::{Passes, Serving, Viewers};
pub use post::edit::EditInput;
pub use post::poll::Ballot;
pub use post::segment::{Segment, SegmentKind};
pub use profile::ProfileInput;
pub use relation::Barrier;
pub use slow::queue::{Payer, SlowQueue};
pub use upload::Uploads;

use self::feed::paging::{filtered_page, scan_kept, scan_until, stored_page};
use self::view::View;
use crate::auth::{Passwords, Provider, Secret, network};
use crate::cache::{Key, Value};
use crate::changelog::Log;
use crate::config::Policy;
use crate::loader::{Batches, Loader, Loaders};
use crate::media::Files;
use crate::model::RejectionCode::NotAllowed;
use crate::model::{Error, KeyId, KeyScope, Result, Scopes, UserId, Watermark};
use crate::store::{Database, Store};
use crate::writer::{Command, Writer};

/// What use cases work with, for the life of the server.
pub struct Services {
    pub database: Arc<Database>,
    pub database_id: i64,
    pub log: Log,
    pub writer: Writer,
    pub loaders: Loaders,
    pub passwords: Passwords,
    pub provider: Option<Provider>,
    pub trends: Trends,
    pub hot_posts: HotPosts,
    pub celebrities: Celebrities,
    pub downloads: Downloads,
    pub files: Files,
    pub uploads: Uploads,
    pub passes: Passes,
    pub slow_queue: SlowQueue,
    pub policy: Policy,
}

/// One request or stream: who is asking, and the moment that their lists are read at.
pub struct Caller {
    services: Arc<Services>,
    /// As rate limits count it.
    pub address: IpAddr,
    /// The scheme and host that were asked.
    origin: Arc<str>,
    key: Option<KeyGrant>,
    /// Replaced after a write, a sign-in or a sign-out, and for each step of a stream.
    view: Mutex<Arc<View>>,
    /// Writes that were handed to the writer and are not known to have failed.
    writes: AtomicU32,
    /// Held through a slow read, so that a request has one place in the slow queue at a time.
    slow_read: tokio::sync::Mutex<()>,
    has_read_slowly: AtomicBool,
}

impl Caller {
    pub async fn arrive(
        services: &Arc<Services>,
        secret: Option<&Secret>,
        address: IpAddr,
        origin: Arc<str>,
    ) -> Result<Self> {
        // The watermark comes first, so that a logout acknowledged on another node has been applied.
        let watermark = services.log.current_watermark().await?;
        let Bearer { login, key } = match secret {
            Some(secret) => services.authenticate(secret).await?,
            None => Bearer::default(),
        };
        Ok(Self {
            services: services.clone(),
            address: network(address),
            origin,
            key,
            view: View::new(login, watermark).into(),
            writes: 0.into(),
            slow_read: Default::default(),
            has_read_slowly: false.into(),
        })
    }

    pub fn viewer(&self) -> Option<UserId> {
        self.view.lock().login.map(|login| login.user)
    }

    pub fn watermark(&self) -> Watermark {
        self.view.lock().watermark
    }

    pub fn policy(&self) -> &Policy {
        &self.services.policy
    }

    /// The check for every private field.
    pub fn must_be(&self, owner: UserId) -> Result<()> {
        if self.signed_in()?.user == owner {
            Ok(())
        } else {
            Err(Error::Forbidden("only its owner may read this"))
        }
    }

    pub fn signed_in(&self) -> Result<Login> {
        self.view.lock().login.ok_or(match self.key {
            Some(_) => {
                Error::Forbidden("a service key is no user; name one in the header Tidings-User")
            }
            None => Error::Unauthenticated("sign in first, and send `Authorization: Bearer TOKEN`"),
        })
    }

    /// The service key that the request came with, whether or not it acts as a user.
    pub fn key_id(&self) -> Option<KeyId> {
        self.key.map(|key| key.id)
    }

    /// For a request that a gateway passes on. It is a user's or a visitor's, whatever key it carries.
    pub fn without_key_scopes(self) -> Self {
        Self { key: self.key.map(|key| KeyGrant { scopes: Scopes(0), ..key }), ..self }
    }

    /// Whether the app's back end stands behind what this user writes. A key that has merely signed
    /// a user in does not.
    fn is_vouched_for(&self) -> bool {
        self.key.is_some_and(|key| key.scopes.has(KeyScope::Act))
    }

    /// With `--managed-profiles`, what the app owns changes only with its key.
    fn leave_to_the_app(&self, is_the_apps: bool, field: Option<&'static str>) -> Result<()> {
        if is_the_apps && self.policy().closure.get().manages_profiles && !self.is_vouched_for() {
            return Err(
                NotAllowed.on(field, "this belongs to the app, so change or delete it there")
            );
        }
        Ok(())
    }

    fn key_with(&self, scope: KeyScope) -> Result<KeyId> {
        let Some(key) = self.key else { return self.signed_in().and(Err(scope.lacking())) };
        key.scopes.require(scope).map(|()| key.id)
    }

    /// Whether running this caller's request again could repeat a write.
    pub fn may_have_written(&self) -> bool {
        self.writes.load(Ordering::Relaxed) > 0
    }

    /// Whether it has had to take turns with others who are still waiting for theirs.
    pub fn is_held_up(&self) -> bool {
        self.has_read_slowly.load(Ordering::Relaxed) && self.services.slow_queue.waiting() > 0
    }

    /// For a cached value that has gained a rendering.
    pub fn weigh_again<K: Key, V: Value>(&self, cache: fn(&Loaders) -> &Loader<K, V>, key: K) {
        cache(self.loaders()).weigh_again(key);
    }

    fn loaders(&self) -> &Loaders {
        &self.services.loaders
    }

    /// Never for a field that has many parents: that takes a loader.
    fn store(&self) -> &Store {
        &self.services.database.reads
    }

    async fn write<C: Command>(&self, command: C) -> Result<C::Output> {
        self.writes.fetch_add(1, Ordering::Relaxed);
        let outcome = self.services.writer.run(command).await;
        if !matches!(outcome, Ok(_) | Err(Error::OutcomeUnknown(_))) {
            self.writes.fetch_sub(1, Ordering::Relaxed);
        }
        // Rows that no cache holds can change without a word in the log.
        Batches::forget();
        self.advance();
        outcome
    }
}
