//! Use cases. Each is a method of `Caller`, so none can run without knowing who is asking.

mod account;
mod attachment;
mod bearer;
mod comment;
mod completion;
mod credential;
mod download;
mod edge;
mod edit;
mod event;
mod evidence;
mod external;
mod feed;
mod group;
mod hot;
mod input;
mod kept;
mod lane;
mod merge;
mod moderation;
mod notification;
mod notification_group;
mod paging;
mod picture;
mod post;
mod profile;
mod recent;
mod relation;
mod review;
mod search;
mod segment;
mod sight;
mod stream;
mod suggestion;
mod suspension;
mod timeline;
mod topic;
mod trend;
mod upload;
mod word;

use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use bearer::{Bearer, KeyGrant, Login};
pub use download::Downloads;
pub use edit::EditInput;
pub use feed::{Feed, FeedOptions, Sources};
pub use group::GroupEdit;
pub use hot::HotPosts;
pub use lane::{Lane, Payer};
pub use notification_group::NotificationGroup;
pub use picture::{Passes, Viewers};
pub use profile::ProfileInput;
pub use search::Narrowing;
pub use segment::{Segment, SegmentKind};
pub use suggestion::Celebrities;
pub use timeline::NewCount;
pub use trend::Trends;
pub use upload::{Uploads, check_upload_size};

use self::paging::{filtered_page, scan_kept, scan_until, stored_page};
use crate::auth::{Passwords, Provider, Secret, network};
use crate::changelog::Log;
use crate::config::Policy;
use crate::loader::{Loaders, Uncached};
use crate::media::Files;
use crate::model::{Error, KeyId, KeyScope, Mark, Result, Sight, UserId};
use crate::store::{Database, SlowConnection, Store};
use crate::writer::{Command, Writer};

/// What use cases work with, for the life of the server.
pub struct Services {
    pub database: Arc<Database>,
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
    pub lane: Lane,
    pub policy: Policy,
}

/// One request or stream: who is asking, and the moment that their lists are read at.
pub struct Caller {
    services: Arc<Services>,
    /// As rate limits count it.
    pub address: IpAddr,
    /// The scheme and host that were asked.
    origin: Arc<str>,
    login: Mutex<Option<Login>>,
    key: Option<KeyGrant>,
    mark: Mutex<Mark>,
    sight: Mutex<Option<Arc<Sight>>>,
    /// Writes that were handed to the writer and are not known to have failed.
    writes: AtomicU32,
    /// Held through a slow read, so that a request has one in the lane however many it needs.
    slow_read: tokio::sync::Mutex<()>,
    has_read_slowly: AtomicBool,
    /// Most requests never need it.
    uncached: OnceLock<Uncached>,
}

impl Caller {
    pub async fn arrive(
        services: &Arc<Services>,
        secret: Option<&Secret>,
        address: IpAddr,
        origin: Arc<str>,
    ) -> Result<Self> {
        // The mark comes first, so that a logout acknowledged on another node has been applied.
        let mark = services.log.current_mark().await?;
        let Bearer { login, key } = match secret {
            Some(secret) => services.authenticate(secret).await?,
            None => Bearer::default(),
        };
        Ok(Self {
            services: services.clone(),
            address: network(address),
            origin,
            login: login.into(),
            key,
            mark: mark.into(),
            sight: Mutex::default(),
            writes: 0.into(),
            slow_read: Default::default(),
            has_read_slowly: false.into(),
            uncached: OnceLock::new(),
        })
    }

    pub fn viewer(&self) -> Option<UserId> {
        self.login.lock().map(|login| login.user)
    }

    pub fn mark(&self) -> Mark {
        *self.mark.lock()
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
        self.login.lock().ok_or(match self.key {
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
        self.has_read_slowly.load(Ordering::Relaxed) && self.services.lane.waiting() > 0
    }

    fn loaders(&self) -> &Loaders {
        &self.services.loaders
    }

    fn uncached(&self) -> &Uncached {
        self.uncached.get_or_init(|| Uncached::new(self.services.database.clone()))
    }

    /// Never for a field that has many parents: that takes a loader.
    fn store(&self) -> &Store {
        &self.services.database.reads
    }

    /// For work whose cost does not follow from the size of its answer.
    async fn slowly<T: Send + 'static, F>(
        &self,
        work: impl FnOnce(Arc<SlowConnection>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let payer = self.viewer().map_or(Payer::Address(self.address), Payer::User);
        self.has_read_slowly.store(true, Ordering::Relaxed);
        let _only_one = self.slow_read.lock().await;
        Box::pin(self.services.lane.run(Some(payer), work)).await
    }

    async fn write<C: Command>(&self, command: C) -> Result<C::Output> {
        self.writes.fetch_add(1, Ordering::Relaxed);
        let outcome = self.services.writer.run(command).await;
        if !matches!(outcome, Ok(_) | Err(Error::OutcomeUnknown(_))) {
            self.writes.fetch_sub(1, Ordering::Relaxed);
        }
        self.advance();
        outcome
    }
}
