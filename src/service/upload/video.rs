//! A video is converted after its request has been answered. Its row says how that goes, so any node can tell.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use metrics::counter;

use super::queue::Place;
use crate::media::{Container, Spool, Video};
use crate::model::{Error, Format, Picture, PictureKey, PictureState, Result, Timestamp};
use crate::service::{Caller, Services};
use crate::writer::picture::{AbandonUpload, ReportUpload, Terms, UPLOADING_LIFETIME};

const REPORT_EVERY: Duration = Duration::from_secs(1);
/// While it waits its turn, one report in this many is made.
const QUIET_REPORTS: u32 = 10;
/// After this long without one, its node is taken to have stopped.
const SILENCE: Duration = Duration::from_mins(1);

impl Services {
    pub(super) async fn begin_video(
        self: &Arc<Self>,
        file: Spool,
        container: Container,
        place: Place,
        terms: Terms,
    ) -> Result<Picture> {
        let size = file.size;
        let video = Video::inspect(file, container, &self.policy.uploads).await?;
        self.own_files().await?;
        let begun = self.writer.begin_upload([video.format(), Format::Jpg], size, terms).await?;
        tokio::spawn(self.clone().convert(video, begun.clone(), place, terms));
        Ok(begun)
    }

    async fn convert(self: Arc<Self>, video: Video, begun: Picture, place: Place, terms: Terms) {
        let (key, progress) = (begun.key, AtomicU8::new(0));
        let work = async {
            let _turn = place.turn.lock().await;
            let _worker = self.uploads.videos.workers.acquire().await.map_err(Error::internal)?;
            let prepared = video.prepare(|percent| progress.store(percent, Relaxed)).await?;
            self.writer.finish_upload(self.own_files().await?, begun, prepared, terms).await
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            never = self.keep_reporting(key, &progress) => match never {},
        };
        drop(place);
        match outcome {
            Ok(_) => counter!("tidings_uploads_total").increment(1),
            Err(error) if error.is_refusal() => {
                drop(self.writer.run(ReportUpload(key, 0, error.to_string())).await)
            }
            Err(error) => {
                tracing::warn!(error = error.detail(), "cannot store a video");
                self.writer.run(AbandonUpload(key)).await.ok();
            }
        }
    }

    async fn keep_reporting(&self, key: PictureKey, progress: &AtomicU8) -> Infallible {
        let (mut told, mut skipped) = (0, 0);
        loop {
            tokio::time::sleep(REPORT_EVERY).await;
            skipped += 1;
            if told != progress.load(Relaxed) || skipped == QUIET_REPORTS {
                (told, skipped) = (progress.load(Relaxed), 0);
                self.writer.run(ReportUpload(key, told.into(), String::new())).await.ok();
            }
        }
    }
}

impl Caller {
    /// One of the viewer's, finished or not. None if it is gone, or was interrupted.
    pub async fn own_upload(&self, key: PictureKey) -> Result<Option<Picture>> {
        let user = self.signed_in()?.user;
        let own = self.loaders().pictures.one(key).await?.filter(|it| it.owner == user);
        let is_alive =
            |it: &Picture| it.due_at > Some(Timestamp::now().plus(UPLOADING_LIFETIME - SILENCE));
        match own.map(|it| it.picture.clone()) {
            Some(it) if !it.failure.is_empty() => Err(refusal(&it.failure)),
            own => Ok(own.filter(|it| {
                it.state.is_open() || it.state == PictureState::Uploading && is_alive(it)
            })),
        }
    }
}

/// From its message, which ends with the flag of any limit.
fn refusal(message: &str) -> Error {
    let over =
        |flag| Some(Error::OverLimit(flag, message.strip_suffix(&format!(" (--{flag})"))?.into()));
    ["max-video-duration", "media-quota"]
        .into_iter()
        .find_map(over)
        .unwrap_or_else(|| Error::bad_input(message))
}
