//! Where pictures' files are kept: a folder, or a bucket.

use super::parts::Parts;
use object_store::aws::AmazonS3;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, future};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{Attribute, Attributes, GetOptions, GetResult, ObjectStore, ObjectStoreExt};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Spool, bucket};
use crate::model::{Error, FileName, Result};

const MARK: &str = "tidings-store.json";
/// A SQLite file's own folder is remembered as this, so that the two can be moved together.
const BESIDE: &str = "beside the database";
/// How much of a video is in memory while it is stored.
const PART: u64 = 8 << 20;
const PATIENCE: Duration = Duration::from_secs(30);
const SLOWEST_BYTES_A_SECOND: u64 = 32 << 10;

/// Says which database a store belongs to.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StoreMark {
    pub database: i64,
    pub generation: i64,
    pub is_beside: bool,
}

#[derive(Clone)]
pub struct Files {
    store: Arc<dyn ObjectStore>,
    root: Path,
    /// The same store, if it is one.
    bucket: Option<Arc<AmazonS3>>,
    /// Whether it is the folder that is named after a SQLite file.
    pub is_beside: bool,
    location: String,
}

impl Files {
    /// It touches nothing.
    pub fn open(location: &str) -> anyhow::Result<Self> {
        match Url::parse(location).ok().filter(|_| location.contains("://")) {
            None => Self::in_folder(location.as_ref()),
            Some(url) if url.scheme() == "s3" => Self::in_bucket(&url),
            Some(url) => Self::in_folder(
                &url.to_file_path()
                    .ok()
                    .filter(|_| url.scheme() == "file")
                    .context("--media-url must be a folder, or s3://BUCKET/PREFIX")?,
            ),
        }
    }

    pub fn in_folder(folder: &std::path::Path) -> anyhow::Result<Self> {
        ensure!(!folder.is_file(), "{} is a file, and pictures need a folder", folder.display());
        // An address resolves `..`, which the store refuses.
        let folder = std::path::absolute(folder)?;
        let url = Url::from_directory_path(&folder).ok().context("bad folder")?;
        let root = Path::from_url_path(Url::parse(url.as_str())?.path())?;
        let store = Arc::new(LocalFileSystem::new().with_fsync(true));
        Ok(Self {
            store,
            root,
            bucket: None,
            is_beside: false,
            location: folder.display().to_string(),
        })
    }

    fn in_bucket(url: &Url) -> anyhow::Result<Self> {
        let (store, root) = (Arc::new(bucket::connect(url)?), Path::from_url_path(url.path())?);
        Ok(Self {
            bucket: Some(store.clone()),
            store,
            root,
            is_beside: false,
            location: url.to_string(),
        })
    }

    /// The one that is named, or else the one that the database remembers, or else the default:
    /// a folder beside the SQLite file, or for a database server in the working directory.
    pub fn choose(
        named: Option<Self>,
        remembered: Option<&str>,
        sqlite_file: Option<&std::path::Path>,
    ) -> anyhow::Result<Self> {
        let default = sqlite_file.unwrap_or("tidings.db".as_ref()).with_added_extension("media");
        let files = match (named, remembered.filter(|&it| it != BESIDE)) {
            (Some(named), _) => named,
            (None, Some(remembered)) => Self::open(remembered)?,
            (None, None) => Self::in_folder(&default)?,
        };
        // A link may lead a copy to the folder of its original.
        let is_default = !default.is_symlink()
            && std::path::absolute(default)? == std::path::Path::new(&files.location);
        Ok(Self { is_beside: is_default && sqlite_file.is_some(), ..files })
    }

    /// What `choose` finds it by.
    pub fn remembered(&self) -> &str {
        if self.is_beside { BESIDE } else { &self.location }
    }

    /// Whose it is. Without the right to list a bucket, S3 says "forbidden" of a missing file,
    /// which is believed to mean that unless a mark `is_expected`.
    pub async fn mark(&self, is_expected: bool) -> Result<Option<StoreMark>> {
        let path = self.root.clone().join(MARK);
        let json = match within(0, async { self.store.get(&path).await?.bytes().await }).await {
            Err(object_store::Error::PermissionDenied { .. }) if !is_expected => None,
            outcome => if_found(outcome)?,
        };
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub async fn set_mark(&self, mark: StoreMark) -> Result<()> {
        let is_new = self.bucket.is_none() && !std::path::Path::new(&self.location).exists();
        let json = serde_json::to_vec(&mark).map_err(Error::internal)?;
        within(0, self.store.put(&self.root.clone().join(MARK), json.into()))
            .await
            .map_err(away)?;
        // It holds the pictures of restricted posts too.
        #[cfg(unix)]
        if is_new || self.is_beside {
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            std::fs::set_permissions(&self.location, private).map_err(Error::internal)?;
        }
        Ok(())
    }

    /// Returns once it is durable.
    pub async fn put(&self, name: FileName, file: &Spool) -> Result<()> {
        let labels =
            self.bucket.as_ref().map(|_| (Attribute::ContentType, name.format.media_type()));
        let (path, labels) = (self.path(name), Attributes::from_iter(labels));
        if !name.format.is_video() || file.size <= PART {
            let put =
                self.store.put_opts(&path, file.part(0, file.size).await?.into(), labels.into());
            return within(file.size, put).await.map(drop).map_err(away);
        }
        let mut upload = match &self.bucket {
            Some(bucket) => within(0, Parts::begin(bucket.clone(), path, labels)).await,
            None => within(0, self.store.put_multipart(&path)).await,
        }
        .map_err(away)?;
        let send = async {
            for part in 0..file.size.div_ceil(PART) {
                within(PART, upload.put_part(file.part(part * PART, PART).await?.into()))
                    .await
                    .map_err(away)?;
            }
            within(PART, upload.complete()).await.map(drop).map_err(away)
        };
        let outcome = send.await;
        if outcome.is_err() {
            within(0, upload.abort()).await.ok();
        }
        outcome
    }

    /// How many bytes there are in it, or in this range of it, and those bytes.
    pub async fn stream(
        &self,
        name: FileName,
        range: Option<Range<u64>>,
    ) -> Result<Option<(u64, BoxStream<'static, Result<Bytes>>)>> {
        let (path, options) =
            (self.path(name), GetOptions { range: range.map(Into::into), ..Default::default() });
        let streamed =
            |file: GetResult| (file.range.end - file.range.start, steady(file.into_stream()));
        Ok(if_found(within(0, self.store.get_opts(&path, options)).await)?.map(streamed))
    }

    pub async fn read(&self, name: FileName) -> Result<Option<Spool>> {
        let Some((_, bytes)) = self.stream(name, None).await? else { return Ok(None) };
        Spool::receive(bytes).await.map(Some)
    }

    pub async fn size(&self, name: FileName) -> Result<Option<u64>> {
        Ok(if_found(within(0, self.store.head(&self.path(name))).await)?.map(|it| it.size))
    }

    pub async fn has(&self, name: FileName) -> Result<bool> {
        Ok(self.size(name).await?.is_some())
    }

    /// It need not be there.
    pub async fn delete(&self, name: FileName) -> Result<()> {
        let path = self.path(name);
        if self.bucket.is_none()
            && let Ok(file) = LocalFileSystem::new().path_to_filesystem(&path)
        {
            // What a crash in the middle of `put` leaves, and the store will not name.
            tokio::fs::remove_file(format!("{}#1", file.display())).await.ok();
        }
        if let Some(bucket) = self.bucket.as_ref().filter(|_| name.format.is_video()) {
            if_found(within(0, Parts::abandon(bucket, &path)).await)?;
        }
        if_found(within(0, self.store.delete(&path)).await).map(drop)
    }

    /// In no order.
    pub fn list(&self) -> BoxStream<'static, Result<FileName>> {
        let names = steady(self.store.list(Some(&self.root)));
        names
            .try_filter_map(|file| future::ok(file.location.filename().and_then(FileName::parse)))
            .boxed()
    }

    /// Under its first two digits, so that no folder grows too large.
    pub fn place_of(name: FileName) -> String {
        format!("{}/{name}", hex::encode(&name.key.0[..1]))
    }

    fn path(&self, name: FileName) -> Path {
        Self::place_of(name).split('/').fold(self.root.clone(), Path::join)
    }
}

impl fmt::Display for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.location)
    }
}

/// Gives a call longer for each of the bytes that it carries.
async fn within<T>(
    bytes: u64,
    call: impl Future<Output = object_store::Result<T>>,
) -> object_store::Result<T> {
    let patience = PATIENCE + Duration::from_secs(bytes / SLOWEST_BYTES_A_SECOND);
    let late = |late| object_store::Error::Generic { store: "pictures", source: Box::new(late) };
    tokio::time::timeout(patience, call).await.map_err(late)?
}

/// Fails only if the store falls silent, however long the whole takes or its reader does.
fn steady<T: Send + 'static>(
    mut items: BoxStream<'static, object_store::Result<T>>,
) -> BoxStream<'static, Result<T>> {
    Box::pin(async_stream::try_stream! {
        while let Some(item) = within(0, items.try_next()).await.map_err(away)? {
            yield item;
        }
    })
}

fn if_found<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        outcome => outcome.map(Some).map_err(away),
    }
}

fn away(error: object_store::Error) -> Error {
    tracing::warn!(%error, "cannot use the store of pictures");
    Error::Unavailable("the store of pictures cannot be used; retry later", Some(Arc::new(error)))
}
