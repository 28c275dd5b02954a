//! What ffprobe says of a video.

use std::time::Duration;

use serde::Deserialize;

use super::ffmpeg::{AUDIO_CODECS, MAX_PIXELS, Run, VIDEO_CODECS, damaged, unknown_codec};
use crate::model::RejectionCode::Invalid;
use crate::model::{Error, Result};

pub(super) struct Probe {
    pub video: Track,
    pub audio: Option<Track>,
    /// A browser's recording gives none.
    pub duration: Option<Duration>,
    /// From the start of its first track to the end of its last.
    pub span: Option<Duration>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Track {
    pub index: u32,
    pub codec_name: String,
    pub pix_fmt: String,
    /// Whether it holds what was trimmed off, which players skip and a copy would keep.
    #[serde(skip)]
    pub is_trimmed: bool,
    color_transfer: String,
    codec_type: String,
    width: u32,
    height: u32,
    duration: String,
    disposition: Disposition,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Disposition {
    attached_pic: u8,
    default: u8,
}

#[derive(Deserialize)]
struct Report {
    streams: Vec<Track>,
    format: Track,
}

impl Track {
    pub fn is_hdr(&self) -> bool {
        ["arib-std-b67", "smpte2084"].contains(&&*self.color_transfer)
    }

    fn duration(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.duration.parse().ok()?).ok().filter(|it| !it.is_zero())
    }
}

impl Probe {
    pub async fn by(run: Run<'_>) -> Result<Self> {
        let wanted = "-of json -show_entries format=duration:stream_disposition=attached_pic,default:\
            stream=index,codec_type,codec_name,pix_fmt,color_transfer,width,height,duration";
        let json = run.with(wanted, drop).await?.part(0, 1 << 20).await?;
        let report = serde_json::from_slice(&json)
            .ok()
            .filter(|it: &Report| it.streams.iter().any(|it| !it.codec_name.is_empty()));
        let Report { streams, format } = report.ok_or_else(damaged)?;
        // To drop a track that cannot be read would lose it silently.
        let first = |kind: &str, codecs: &str| {
            let mut tracks = streams
                .iter()
                .filter(|it| it.codec_type == kind && it.disposition.attached_pic == 0);
            let readable =
                tracks.clone().filter(|it| codecs.split(',').any(|codec| codec == it.codec_name));
            let readable = readable.min_by_key(|it| it.disposition.default == 0);
            match (readable, tracks.next()) {
                (None, Some(other)) => Err(unknown_codec(&other.codec_name)),
                _ => Ok(readable.cloned()),
            }
        };
        let video = first("video", VIDEO_CODECS)?
            .ok_or_else(|| Invalid.on(None, "the file has no moving picture"))?;
        let (width, height) = (video.width, video.height);
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(Error::bad_input(format!(
                "the video is {width} by {height}, which is larger than 4K"
            )));
        }
        let audio = first("audio", AUDIO_CODECS)?;
        let longest = video.duration().max(audio.as_ref().and_then(Track::duration));
        Ok(Self { duration: longest.or(format.duration()), span: format.duration(), video, audio })
    }

    /// It reads the whole file.
    pub async fn find_trims(&mut self, run: Run<'_>) -> Result<()> {
        /// An encoder of sound starts with a few that are not to be played.
        const PRIMING: usize = 3;
        let packets = run.with("-of csv=p=0 -show_entries packet=stream_index,flags", drop).await?;
        let packets = packets.part(0, packets.size).await?;
        let packets = String::from_utf8_lossy(&packets);
        for (track, usual) in
            [(&mut self.video, 0)].into_iter().chain(self.audio.as_mut().map(|it| (it, PRIMING)))
        {
            let own = format!("{},", track.index);
            track.is_trimmed =
                packets.lines().filter(|it| it.starts_with(&own) && it.contains('D')).count()
                    > usual;
        }
        Ok(())
    }
}
