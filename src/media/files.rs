//! Where pictures' files are kept: a folder, or a bucket.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, future};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{
    Attribute, Attributes, GetResult, ObjectStore, ObjectStoreExt, PutOptions, RetryConfig,
};
use url::Url;

use crate::model::{Error, FileName, Result};
use crate::outbound;

#[derive(Clone)]
pub struct Files {
    store: Arc<dyn ObjectStore>,
    root: Path,
    is_bucket: bool,
    shown: String,
}

impl Files {
    /// It touches nothing, so a server that gets no uploads needs no folder.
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
        let url =
            Url::from_directory_path(std::path::absolute(folder)?).ok().context("bad folder")?;
        let root = Path::from_url_path(Url::parse(url.as_str())?.path())?;
        let store = Arc::new(LocalFileSystem::new().with_fsync(true));
        Ok(Self { store, root, is_bucket: false, shown: folder.display().to_string() })
    }

    fn in_bucket(url: &Url) -> anyhow::Result<Self> {
        use AmazonS3ConfigKey::{
            AccessKeyId, ContainerCredentialsFullUri, ContainerCredentialsRelativeUri,
            MetadataEndpoint, WebIdentityTokenFile,
        };
        let is_bare = url.username().is_empty() && url.port().is_none() && url.query().is_none();
        let bucket = url.host_str().filter(|_| is_bare);
        let bucket = bucket.context("write --media-url as s3://BUCKET/PREFIX; keys and the endpoint go in the AWS_* variables")?;
        let builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
        // With none of these it would ask the cloud's metadata address, and hang elsewhere.
        let sources = [
            AccessKeyId,
            WebIdentityTokenFile,
            ContainerCredentialsRelativeUri,
            ContainerCredentialsFullUri,
            MetadataEndpoint,
        ];
        ensure!(
            sources.iter().any(|source| builder.get_config_value(source).is_some()),
            "--media-url s3://… needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        );
        outbound::choose_tls();
        let retry = RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(30),
            ..Default::default()
        };
        let store = Arc::new(builder.with_retry(retry).build().context("cannot use --media-url")?);
        Ok(Self {
            store,
            root: Path::from_url_path(url.path())?,
            is_bucket: true,
            shown: url.to_string(),
        })
    }

    /// Returns once it is durable.
    pub async fn put(&self, name: FileName, bytes: Bytes) -> Result<()> {
        let labels = self.is_bucket.then_some((Attribute::ContentType, name.format.media_type()));
        let options = PutOptions::from(Attributes::from_iter(labels));
        self.store.put_opts(&self.path(name), bytes.into(), options).await.map(drop).map_err(away)
    }

    /// Its length, and its bytes.
    pub async fn stream(
        &self,
        name: FileName,
    ) -> Result<Option<(u64, BoxStream<'static, Result<Bytes>>)>> {
        let streamed = |file: GetResult| (file.meta.size, file.into_stream().map_err(away).boxed());
        Ok(if_found(self.store.get(&self.path(name)).await)?.map(streamed))
    }

    /// None unless both are there.
    pub async fn read(&self, names: [FileName; 2]) -> Result<Option<[Bytes; 2]>> {
        let [picture, thumbnail] =
            names.map(|name| async move { self.store.get(&self.path(name)).await?.bytes().await });
        Ok(if_found(future::try_join(picture, thumbnail).await)?.map(Into::into))
    }

    pub async fn has(&self, name: FileName) -> Result<bool> {
        Ok(if_found(self.store.head(&self.path(name)).await)?.is_some())
    }

    /// It need not be there.
    pub async fn delete(&self, name: FileName) -> Result<()> {
        let path = self.path(name);
        if !self.is_bucket
            && let Ok(file) = LocalFileSystem::new().path_to_filesystem(&path)
        {
            // What a crash in the middle of `put` leaves, and the store will not name.
            tokio::fs::remove_file(format!("{}#1", file.display())).await.ok();
        }
        if_found(self.store.delete(&path).await).map(drop)
    }

    /// In no order.
    pub fn list(&self) -> BoxStream<'static, Result<FileName>> {
        let names = self.store.list(Some(&self.root)).map_err(away);
        names
            .try_filter_map(|file| future::ok(file.location.filename().and_then(FileName::parse)))
            .boxed()
    }

    /// Under its first two digits, so that no folder grows too large.
    fn path(&self, name: FileName) -> Path {
        self.root.clone().join(hex::encode(&name.key.0[..1])).join(name.to_string())
    }
}

impl fmt::Display for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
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
