//! Use cases. Each is a method of `Caller`, so none can run without knowing who is asking.

mod account;
mod comment;
mod credential;
mod feed;
mod input;
mod like;
mod merge;
mod moderation;
mod notification;
mod post;
mod relation;
mod search;
mod segment;
mod sight;
mod stream;
mod timeline;
mod topic;
mod trend;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use credential::Login;
pub use feed::{Feed, FeedOptions, Sources};
pub use segment::{Segment, SegmentKind};
pub use timeline::NewCount;
pub use trend::Trends;

use crate::auth::{Passwords, Provider, Secret};
use crate::changelog::Log;
use crate::config::Policy;
use crate::loader::{Loaders, Uncached};
use crate::model::{Error, Mark, Page, PageRequest, Result, Sight, SortKey, UserId};
use crate::store::{Database, Scan, Store};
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
    pub policy: Policy,
}

/// One request or stream: who is asking, and the moment that their lists are read at.
pub struct Caller {
    services: Arc<Services>,
    login: Mutex<Option<Login>>,
    mark: Mutex<Mark>,
    sight: Mutex<Option<Arc<Sight>>>,
    /// Writes that were handed to the writer and are not known to have failed.
    writes: AtomicU32,
    /// Most requests never need it.
    uncached: OnceLock<Uncached>,
}

impl Caller {
    pub async fn arrive(services: &Arc<Services>, secret: Option<&Secret>) -> Result<Self> {
        // The mark comes first, so that a logout acknowledged on another node has been applied.
        let mark = services.log.current_mark().await?;
        let login = match secret {
            Some(secret) => Some(services.authenticate(secret).await?),
            None => None,
        };
        Ok(Self {
            services: services.clone(),
            login: login.into(),
            mark: mark.into(),
            sight: Mutex::default(),
            writes: 0.into(),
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
        self.login
            .lock()
            .ok_or(Error::Unauthenticated("sign in first, and send `Authorization: Bearer TOKEN`"))
    }

    /// Whether running this caller's request again could repeat a write.
    pub fn may_have_written(&self) -> bool {
        self.writes.load(Ordering::Relaxed) > 0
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

const MAX_ROWS_PER_READ: usize = 8192;

/// Reads on, in ever larger steps, until `scan.limit` rows are kept or the list ends. Filters are
/// applied here rather than in SQL, so that each exists once. `read` gives None for a row that it
/// leaves out.
async fn scan_kept<T, F>(mut scan: Scan, read: impl Fn(Scan) -> F) -> Result<Vec<(SortKey, T)>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    let (wanted, mut kept) = (scan.limit, Vec::new());
    loop {
        let rows = read(scan).await?;
        let more = rows
            .last()
            .filter(|_| rows.len() == scan.limit)
            .map(|&(last, _)| scan.span.past(last, scan.direction));
        kept.extend(
            rows.into_iter().filter_map(|(key, row)| Some((key, row?))).take(wanted - kept.len()),
        );
        match more {
            Some(span) if kept.len() < wanted => {
                scan = Scan { span, limit: (scan.limit * 4).clamp(64, MAX_ROWS_PER_READ), ..scan }
            }
            _ => return Ok(kept),
        }
    }
}

/// A page of the list that `read` scans, less the rows that `read` leaves out.
async fn filtered_page<T, F>(
    request: PageRequest,
    read: impl Fn(Scan) -> F + Copy,
) -> Result<Page<T>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    stored_page(request, |scan| scan_kept(scan, read)).await
}

/// A page of the list that `read` scans.
async fn stored_page<T, F>(request: PageRequest, read: impl Fn(Scan) -> F) -> Result<Page<T>>
where
    F: Future<Output = Result<Vec<(SortKey, T)>>>,
{
    let direction = request.direction;
    let found = read(Scan { span: request.span, direction, limit: request.size + 1 }).await?;
    let span = request.behind();
    // From the top, which a window is likeliest to hold.
    let any_behind = !span.is_empty() && !read(Scan { span, ..Scan::newest(1) }).await?.is_empty();
    Ok(Page::new(&request, found, any_behind))
}
