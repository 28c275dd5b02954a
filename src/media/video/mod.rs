//! Turns an upload into a video that browsers play and that has no metadata, with its poster.

mod ffmpeg;
mod probe;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::ffmpeg::{OUTPUT, Run, damaged, ffprobe_beside};
pub use self::ffmpeg::{check_ffmpeg, ffmpeg_for};
use self::probe::Probe;
use super::{Container, Prepared, Spool, blocking, digest, inspect};
use crate::config::UploadConfig;
use crate::model::{Error, Format, Result};

/// Tracks seldom end together, and a phone's five minutes are a little more.
const LEEWAY: Duration = Duration::from_secs(1);
/// For a look at it, or its first frame.
const QUICK: Duration = Duration::from_mins(1);
/// Times its length, for encoding.
const SLOWEST: u32 = 20;
/// Square pixels and even sides, of at most 1,920.
const FIT: &str = "scale='max(2,round(iw*sar*min(1,1920/max(iw*sar,ih))/2)*2)':'max(2,round(ih*min(1,1920/max(iw*sar,ih))/2)*2)',setsar=1";
const TONE_MAP: &str = ",zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:desat=0,zscale=t=bt709:m=bt709:r=tv";

/// An upload that is within the limits, as far as it says.
pub struct Video {
    ffmpeg: PathBuf,
    limits: UploadConfig,
    file: Spool,
    container: Container,
    probe: Probe,
}

impl Video {
    pub async fn inspect(file: Spool, container: Container, limits: &UploadConfig) -> Result<Self> {
        let ffmpeg = ffmpeg_for(limits)?;
        let probe = look_at(ffmpeg, &file, container, limits).await?;
        Ok(Self { ffmpeg: ffmpeg.into(), limits: limits.clone(), file, container, probe })
    }

    pub fn format(&self) -> Format {
        let is_webm = self.container == Container::Matroska && self.plays_as(&["vp8", "vp9"]);
        if is_webm { Format::Webm } else { Format::Mp4 }
    }

    fn plays_as(&self, codecs: &[&str]) -> bool {
        let video = &self.probe.video;
        codecs.contains(&&*video.codec_name)
            && ["yuv420p", "yuvj420p"].contains(&&*video.pix_fmt)
            && !video.is_hdr()
            && !video.is_trimmed
    }

    /// `progress` hears how much is done, in percent.
    pub async fn prepare(mut self, progress: impl Fn(u8)) -> Result<Prepared> {
        if self.container == Container::Mov {
            let (program, input, container) =
                (&ffprobe_beside(&self.ffmpeg), &self.file, self.container);
            self.probe
                .find_trims(Run { program, input, container, patience: QUICK, most_bytes: 4 << 20 })
                .await?;
        }
        let (format, limit) = (self.format(), self.limits.max_video_duration);
        let length = self.probe.duration.unwrap_or(limit);
        let run = Run {
            program: &self.ffmpeg,
            input: &self.file,
            container: self.container,
            patience: QUICK + length * SLOWEST,
            // Room for what is repackaged, or for a mebibyte a second.
            most_bytes: 2 * self.file.size + ((limit.as_secs() + 10) << 20),
        };
        let wrote =
            |done: Duration| progress((100.0 * done.div_duration_f64(length)).min(99.0) as u8);
        let video = run.with(&self.recipe(), wrote).await?;

        // What the upload said of itself may have been false.
        let container = if format == Format::Webm { Container::Matroska } else { Container::Mov };
        let made = look_at(&self.ffmpeg, &video, container, &self.limits).await?.span;
        let is_whole = |&made: &Duration| {
            self.probe.duration.is_none_or(|said| made + LEEWAY.min(said / 4) + said / 50 >= said)
        };
        let duration = made.filter(is_whole).ok_or_else(damaged)?;
        let first_frame = format!(
            "-nostdin -y -frames:v 1 -vf scale=iw*sar:ih -pix_fmt bgr24 -c:v bmp -f image2pipe {OUTPUT}"
        );
        let frame = Run { input: &video, container, patience: QUICK, most_bytes: 128 << 20, ..run }
            .with(&first_frame, drop)
            .await?;
        blocking(move || {
            let limits = UploadConfig { max_pixels: 2 * ffmpeg::MAX_PIXELS, ..self.limits };
            let still = inspect(frame.whole()?, &limits).map_err(|_| damaged())?.prepare()?;
            let [_, poster] = still.files;
            let (digest, duration_ms) =
                (digest([&video, &poster.1])?, Some(duration.as_millis() as i64));
            Ok(Prepared { files: [(format, video), poster], digest, duration_ms, ..still })
        })
        .await
    }

    /// One picture track and one of sound, with no tags, chapters or tracks of data, which is where phones keep the place.
    fn recipe(&self) -> String {
        let Probe { video, audio, .. } = &self.probe;
        let is_webm = self.format() == Format::Webm;
        let picture = match () {
            () if is_webm => "-c:v copy".to_owned(),
            // Units of type 6 hold whatever a camera likes, and 0 and those from 24 are private.
            () if self.plays_as(&["h264"]) => {
                "-c:v copy -bsf:v filter_units=remove_types=0|6|24-31".to_owned()
            }
            () => format!(
                "-vf {FIT}{},format=yuv420p -filter_threads 2 -fpsmax 60 -threads 2 -c:v libx264 -preset veryfast -crf 23 -maxrate 5M -bufsize 10M \
                -bsf:v filter_units=remove_types=6",
                if video.is_hdr() { TONE_MAP } else { "" }
            ),
        };
        let sound = audio.as_ref().map(|track| {
            let codec = match (&*track.codec_name, is_webm) {
                ("opus" | "vorbis", true) | ("aac" | "mp3", false) if !track.is_trimmed => "copy",
                (_, true) => "libopus -ac 2",
                (_, false) => "aac -ac 2",
            };
            format!("-map 0:{} -c:a {codec}", track.index)
        });
        let container = if is_webm { "-f webm" } else { "-movflags +faststart -f mp4" };
        format!(
            "-nostdin -y -progress pipe:2 -map 0:{} {picture} {} -map_metadata -1 -map_chapters -1 -fflags +bitexact -t {} {container} {OUTPUT}",
            video.index,
            sound.unwrap_or_default(),
            (self.limits.max_video_duration + 2 * LEEWAY).as_secs_f64(),
        )
    }
}

async fn look_at(
    ffmpeg: &Path,
    input: &Spool,
    container: Container,
    limits: &UploadConfig,
) -> Result<Probe> {
    let program = &ffprobe_beside(ffmpeg);
    let probe =
        Probe::by(Run { program, input, container, patience: QUICK, most_bytes: 1 << 20 }).await?;
    let limit = limits.max_video_duration;
    if probe.duration.is_some_and(|it| it > limit + LEEWAY) {
        let problem = format!("the video is too long; the limit is {} seconds", limit.as_secs());
        return Err(Error::OverLimit("max-video-duration", problem.into()));
    }
    Ok(probe)
}
