//! Runs ffmpeg and ffprobe. Each gets one file to read and one to write, neither with a name, and bounds on all that it uses.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::config::UploadConfig;
use crate::media::spool::{blank, blocking};
use crate::media::{Container, Spool};
use crate::model::RejectionCode::Invalid;
use crate::model::{Error, Result};

/// What it may decode, by the names of the codecs and of their decoders.
pub(super) const VIDEO_CODECS: &str = "h264,hevc,vp8,vp9,av1,libdav1d,mpeg4,h263,prores,mjpeg";
pub(super) const AUDIO_CODECS: &str = "aac,mp3,mp3float,opus,vorbis,flac,alac,ac3,eac3,amr_nb,amrnb,amr_wb,amrwb,\
    pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_f32le,pcm_mulaw,pcm_alaw";
/// Those of covers and subtitles, which are dropped. ffprobe gives up on a file if it may not open every track.
const OTHER_CODECS: &str = "png,mov_text,webvtt,subrip,srt,ass,ssa,cc_dec";
pub(super) const MAX_PIXELS: u64 = 4096 * 4096;
pub(super) const OUTPUT: &str = "file:/dev/stdout";

pub fn ffmpeg_for(config: &UploadConfig) -> Result<&Path> {
    let advice = "this server takes no videos; its operator can install ffmpeg and give --ffmpeg (TIDINGS_FFMPEG)";
    config.ffmpeg.as_deref().ok_or_else(|| Invalid.on(None, advice))
}

pub(super) fn ffprobe_beside(ffmpeg: &Path) -> PathBuf {
    ffmpeg.with_file_name("ffprobe")
}

/// So that an operator hears of it at the start, and not a user at their first video.
pub async fn check_ffmpeg(config: &UploadConfig) -> anyhow::Result<()> {
    let Some(ffmpeg) = &config.ffmpeg else { return Ok(()) };
    for program in [ffmpeg, &ffprobe_beside(ffmpeg)] {
        let output = Command::new(program).arg("-version").output().await;
        let output = output
            .with_context(|| format!("cannot run {}, which --ffmpeg needs", program.display()))?;
        for library in ["libx264", "libzimg"] {
            let has_it =
                String::from_utf8_lossy(&output.stdout).contains(&format!("--enable-{library}"));
            ensure!(
                has_it,
                "{} was built without {library}, which --ffmpeg needs",
                program.display()
            );
        }
    }
    Ok(())
}

pub(super) struct Run<'a> {
    pub program: &'a Path,
    pub input: &'a Spool,
    pub container: Container,
    pub patience: Duration,
    pub most_bytes: u64,
}

impl Run<'_> {
    /// What it wrote. `arguments` are divided by spaces. `wrote` hears how much of a video is done.
    pub async fn with(&self, arguments: &str, wrote: impl Fn(Duration)) -> Result<Spool> {
        let (output, format) = (blocking(blank).await?, <&str>::from(self.container));
        let mut command = Command::new(self.program);
        command
            .args([
                "-v",
                "error",
                "-threads",
                "2",
                "-max_streams",
                "64",
                "-max_pixels",
                &MAX_PIXELS.to_string(),
            ])
            .args(["-protocol_whitelist", "file", "-format_whitelist", format, "-f", format])
            .args([
                "-codec_whitelist",
                &format!("{VIDEO_CODECS},{AUDIO_CODECS},{OTHER_CODECS}"),
                "-i",
                "file:/dev/stdin",
            ])
            .args(arguments.split_whitespace())
            // The server's variables hold its secrets.
            .env_clear()
            .envs(std::env::var_os("PATH").map(|it| ("PATH", it)))
            .stdin(self.input.rewound()?)
            .stdout(output.try_clone().map_err(Error::internal)?)
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let mut child = command.spawn().map_err(|error| {
            tracing::warn!(%error, program = %self.program.display(), "cannot run it");
            Error::Unavailable("videos cannot be converted now; retry later", Some(Arc::new(error)))
        })?;
        #[cfg(target_os = "linux")]
        self.confine(&child).map_err(Error::internal)?;
        let mut forbidden = None;
        let finish = async {
            let mut lines = child.stderr.take().map(|it| BufReader::new(it).split(b'\n'));
            while let Some(lines) = &mut lines
                && let Some(line) = lines.next_segment().await?
            {
                let line = String::from_utf8_lossy(&line);
                let codec =
                    line.split_once(") not on whitelist").and_then(|it| it.0.rsplit_once('('));
                forbidden = codec.map(|it| unknown_codec(it.1)).or(forbidden.take());
                match line.strip_prefix("out_time_us=").and_then(|it| it.parse().ok()) {
                    Some(micros) => wrote(Duration::from_micros(micros)),
                    None => tracing::trace!(?line, "ffmpeg"),
                }
            }
            child.wait().await
        };
        let too_slow = |_| {
            Error::bad_input(
                "this video takes too long to convert; send a shorter or a smaller one",
            )
        };
        let status = tokio::time::timeout(self.patience, finish)
            .await
            .map_err(too_slow)?
            .map_err(Error::internal)?;
        let output = Spool::new(output)?;
        match status.success() {
            true => Ok(output),
            false if output.size >= self.most_bytes => {
                Err(Error::bad_input("this video is too large once converted; send a shorter one"))
            }
            false => Err(forbidden.unwrap_or_else(damaged)),
        }
    }

    /// These hold though the server is killed. It is still loading its libraries, and its threads will inherit them.
    #[cfg(target_os = "linux")]
    fn confine(&self, child: &tokio::process::Child) -> rustix::io::Result<()> {
        use rustix::process::{Pid, Resource, Rlimit, prlimit, setpriority_process};
        const MEMORY: u64 = 2 << 30;
        let Some(pid) = child.id().and_then(|it| Pid::from_raw(it as i32)) else { return Ok(()) };
        let seconds = 2 * self.patience.as_secs();
        for (resource, most) in [
            (Resource::Data, MEMORY),
            (Resource::Cpu, seconds),
            (Resource::Fsize, self.most_bytes),
            (Resource::Core, 0),
        ] {
            let most = Some(
                rustix::process::getrlimit(resource).maximum.map_or(most, |ours| most.min(ours)),
            );
            prlimit(Some(pid), resource, Rlimit { current: most, maximum: most })?;
        }
        setpriority_process(Some(pid), 19)
    }
}

pub(super) fn unknown_codec(name: &str) -> Error {
    Invalid.on(
        None,
        format!("this video has a track in the codec {name:?}; send H.264 or HEVC, with AAC"),
    )
}

pub(super) fn damaged() -> Error {
    Error::bad_input("this video is damaged or cut short")
}
