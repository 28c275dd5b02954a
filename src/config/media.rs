use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;

use super::parse::{base_url, count, duration};

#[derive(Args, Clone)]
#[command(next_help_heading = "Pictures")]
pub struct MediaConfig {
    /// Where pictures are kept: a folder, or s3://BUCKET/PREFIX with the AWS_* variables [default: as last time, or a folder beside the database]
    #[arg(long, env = "TIDINGS_MEDIA_URL", hide_env_values = true, value_name = "URL")]
    pub media_url: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Pictures")]
pub struct UploadConfig {
    /// The public address of /media, such as a CDN's [default: the host that was asked]
    #[arg(long, env = "TIDINGS_MEDIA_PUBLIC_URL", value_name = "URL", value_parser = base_url)]
    pub media_public_url: Option<String>,

    /// The largest picture that can be uploaded
    #[arg(long, env = "TIDINGS_MAX_UPLOAD_SIZE", default_value = "40MiB", value_name = "SIZE")]
    pub max_upload_size: ByteSize,

    /// The most pixels in a picture, or in a frame of one
    #[arg(long, env = "TIDINGS_MAX_PIXELS", default_value = "52000000", value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    pub max_pixels: u64,

    /// The most frames in an animation
    #[arg(long, env = "TIDINGS_MAX_FRAMES", default_value = "1000", value_name = "N")]
    pub max_frames: u64,

    /// Take videos, and convert them with this program and the ffprobe beside it
    #[arg(long, env = "TIDINGS_FFMPEG", value_name = "PATH")]
    pub ffmpeg: Option<PathBuf>,

    /// The largest video that can be uploaded
    #[arg(long, env = "TIDINGS_MAX_VIDEO_SIZE", default_value = "200MiB", value_name = "SIZE")]
    pub max_video_size: ByteSize,

    /// The longest video that can be uploaded
    #[arg(long, env = "TIDINGS_MAX_VIDEO_DURATION", default_value = "5m", value_name = "TIME", value_parser = duration)]
    pub max_video_duration: Duration,

    /// How many videos are converted at once
    #[arg(long, env = "TIDINGS_VIDEO_WORKERS", default_value = "1", value_name = "N", value_parser = count(1..=64))]
    pub video_workers: usize,

    /// The most that one user's pictures and videos may take
    #[arg(long, env = "TIDINGS_MEDIA_QUOTA", default_value = "1GiB", value_name = "SIZE")]
    pub media_quota: ByteSize,

    /// How long a picture is kept if it is never attached
    #[arg(long, env = "TIDINGS_UNUSED_MEDIA_LIFETIME", default_value = "1d", value_name = "TIME", value_parser = duration)]
    pub unused_media_lifetime: Duration,

    /// How many pictures are decoded at once
    #[arg(long, env = "TIDINGS_UPLOAD_WORKERS", default_value = "2", value_name = "N", value_parser = count(1..=64))]
    pub upload_workers: usize,

    /// How long an upload may take to arrive, and then to wait its turn
    #[arg(long, env = "TIDINGS_UPLOAD_TIMEOUT", default_value = "2m", value_name = "TIME", value_parser = duration)]
    pub upload_timeout: Duration,
}

/// For a command that has no such flags. Their variables still count.
impl Default for UploadConfig {
    fn default() -> Self {
        let matches =
            Self::augment_args(clap::Command::new("tidings")).get_matches_from(["tidings"]);
        clap::FromArgMatches::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}
