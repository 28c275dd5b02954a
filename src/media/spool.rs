//! Bytes that wait on disk. The file has no name, so not even a crash leaves it behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;

use super::{Container, HEAD};
use crate::model::{Error, Result};

/// Its clones share one position, so only one may read at a time.
#[derive(Clone)]
pub struct Spool {
    file: Arc<File>,
    pub size: u64,
}

impl Spool {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(File::open(path).map_err(Error::internal)?)
    }

    pub(super) fn new(file: File) -> Result<Self> {
        Ok(Self { size: file.metadata().map_err(Error::internal)?.len(), file: file.into() })
    }

    pub(super) fn of(bytes: &[u8]) -> Result<Self> {
        let mut file = blank()?;
        file.write_all(bytes).map_err(no_room)?;
        Self::new(file)
    }

    pub async fn receive(mut body: impl Stream<Item = Result<Bytes>> + Unpin) -> Result<Self> {
        let mut file = tokio::fs::File::from_std(blocking(blank).await?);
        while let Some(chunk) = body.try_next().await? {
            file.write_all(&chunk).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room)?;
        Self::new(file.into_std().await)
    }

    /// It blocks.
    fn read(&self, start: u64, most: u64) -> Result<Vec<u8>> {
        let mut file = &*self.file;
        let mut bytes = Vec::with_capacity(most.min(self.size.saturating_sub(start)) as usize);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.take(most).read_to_end(&mut bytes))
            .map_err(Error::internal)?;
        Ok(bytes)
    }

    /// It blocks.
    pub fn whole(&self) -> Result<Vec<u8>> {
        self.read(0, self.size)
    }

    /// None unless it is a video. It blocks.
    pub fn container(&self) -> Result<Option<Container>> {
        Ok(Container::of(&self.read(0, HEAD as u64)?))
    }

    pub(super) async fn part(&self, start: u64, most: u64) -> Result<Vec<u8>> {
        let spool = self.clone();
        blocking(move || spool.read(start, most)).await
    }

    /// For a child process.
    pub(super) fn rewound(&self) -> Result<File> {
        (&*self.file).rewind().and_then(|()| self.file.try_clone()).map_err(Error::internal)
    }
}

/// Of an upload and its thumbnail. It blocks.
pub fn digest(files: [&Spool; 2]) -> Result<Vec<u8>> {
    const STEP: u64 = 1 << 20;
    let mut hash = Sha256::new();
    for file in files {
        for step in 0..file.size.div_ceil(STEP) {
            hash.update(file.read(step * STEP, STEP)?);
        }
    }
    Ok(hash.finalize().to_vec())
}

pub(super) fn blank() -> Result<File> {
    tempfile::tempfile().map_err(no_room)
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    spawn_blocking(work).await.map_err(Error::internal)?
}

fn no_room(error: io::Error) -> Error {
    tracing::warn!(%error, "cannot write to a temporary file; set TMPDIR");
    Error::Unavailable("the server has no room for uploads; retry later", Some(Arc::new(error)))
}
