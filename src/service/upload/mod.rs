//! Takes in a picture or a video. It waits on disk, so that memory goes only to those being decoded.

mod queue;
mod video;

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use metrics::counter;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use self::queue::{BUSY, Queue};
use super::Services;
use crate::config::UploadConfig;
use crate::media::{self, Container, HEAD, Inspected, Prepared, Spool, blocking};
use crate::model::{Error, Picture, Result, UserId};
use crate::writer::picture::Terms;

/// Enough for a post's pictures all at once.
const PICTURES_PER_USER: usize = 20;
const VIDEOS_PER_USER: usize = 4;
/// Times the limits on their sizes, these bound the temporary files.
const PICTURES_UNDER_WAY: usize = 256;
const VIDEOS_UNDER_WAY: usize = 32;
/// A video has this many times as long to arrive.
const VIDEO_PATIENCE: u32 = 5;

pub struct Uploads {
    pictures: Queue,
    videos: Queue,
    /// In KiB: enough for the largest picture, and an ordinary one beside it.
    memory: Arc<Semaphore>,
    most_memory: u32,
}

impl Uploads {
    pub fn new(config: &UploadConfig) -> Self {
        let most_memory = (Inspected::memory_for(config.max_pixels) / 1024 + 1) as u32;
        Self {
            pictures: Queue::new(config.upload_workers, PICTURES_PER_USER, PICTURES_UNDER_WAY),
            videos: Queue::new(config.video_workers, VIDEOS_PER_USER, VIDEOS_UNDER_WAY),
            memory: Semaphore::new(most_memory as usize / 4 * 5 + 4).into(),
            most_memory,
        }
    }

    /// The permits go with the work, which outlives a request that is dropped.
    async fn prepare(
        &self,
        file: Spool,
        config: UploadConfig,
    ) -> Result<(Prepared, OwnedSemaphorePermit)> {
        let worker =
            self.pictures.workers.clone().acquire_owned().await.map_err(Error::internal)?;
        let (inspected, worker) =
            blocking(move || Ok((media::inspect(file.whole()?, &config)?, worker))).await?;
        let needed = (inspected.memory() / 1024).min(self.most_memory.into()) as u32;
        let memory =
            self.memory.clone().acquire_many_owned(needed).await.map_err(Error::internal)?;
        blocking(move || {
            let _worker = worker;
            Ok((inspected.prepare()?, memory))
        })
        .await
    }
}

impl Services {
    /// Returns a picture once its files and its row are durable, and a video while it is still `Uploading`.
    pub async fn upload(
        self: &Arc<Self>,
        owner: UserId,
        declared_size: u64,
        mut body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<Picture> {
        let config = &self.policy.uploads;
        let terms = Terms {
            owner,
            lifetime: config.unused_media_lifetime,
            quota: Some(config.media_quota.as_u64()),
        };
        let (place, mut head) = (self.uploads.pictures.join(owner)?, Vec::new());
        let first_bytes = async {
            while head.len() < HEAD
                && let Some(chunk) = body.try_next().await?
            {
                head.extend(chunk);
            }
            Ok(())
        };
        arriving(config.upload_timeout, first_bytes).await?;
        let container = Container::of(&head);
        let body = stream::iter([Ok(head.into())]).chain(body);
        if let Some(container) = container {
            media::ffmpeg_for(config)?;
            drop(place);
            let place = self.uploads.videos.join(owner)?;
            let limit = ("max-video-size", config.max_video_size.as_u64());
            let file = arriving(
                config.upload_timeout * VIDEO_PATIENCE,
                receive(body, declared_size, limit),
            )
            .await?;
            return Box::pin(self.begin_video(file, container, place, terms)).await;
        }
        let limit = ("max-upload-size", config.max_upload_size.as_u64());
        let file = arriving(config.upload_timeout, receive(body, declared_size, limit)).await?;
        let prepare = async {
            let turn = place.turn.lock().await;
            Ok::<_, Error>((self.uploads.prepare(file, config.clone()).await?, turn))
        };
        let ((prepared, _memory), _turn) =
            timeout(config.upload_timeout, prepare).await.map_err(|_| BUSY)??;
        let picture = self.writer.store_picture(self.own_files().await?, prepared, terms).await?;
        counter!("tidings_uploads_total").increment(1);
        Ok(picture)
    }
}

async fn arriving<T>(patience: Duration, bytes: impl Future<Output = Result<T>>) -> Result<T> {
    let too_slow =
        |_| Error::OverLimit("upload-timeout", "the file took too long to arrive".into());
    timeout(patience, bytes).await.map_err(too_slow)?
}

async fn receive(
    body: impl Stream<Item = Result<Bytes>> + Unpin,
    declared_size: u64,
    (flag, limit): (&'static str, u64),
) -> Result<Spool> {
    let mut size = 0;
    let within_limit = move |chunk: Bytes| {
        size += chunk.len() as u64;
        let too_large = || {
            Error::OverLimit(
                flag,
                format!("the file is too large; the limit is {limit} bytes").into(),
            )
        };
        ready(if size.max(declared_size) > limit { Err(too_large()) } else { Ok(chunk) })
    };
    Spool::receive(body.and_then(within_limit)).await
}
