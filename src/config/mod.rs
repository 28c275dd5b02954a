//! Every setting, as a flag with a `TIDINGS_*` variable.

mod embedding;
mod for_you;
mod import;
mod limits;
mod media;
mod parse;
mod safety;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use ipnet::IpNet;

pub use embedding::{EventConfig, ProviderConfig};
pub use for_you::{Reason, Weights};
pub use import::{DateOrder, ImportOptions, encoding};
pub use limits::{AnswerLimits, Limits, LoadLimits, QueryLimits, RateConfig, StreamLimits};
pub use media::{MediaConfig, UploadConfig};
pub use parse::{Reactions, emoji, is_loopback};
pub use safety::{Closure, ReviewMode, SafetyConfig};

use parse::{address, count, duration, host_and_port, network, origin};

#[derive(Args, Clone)]
#[command(next_help_heading = "Database")]
pub struct DatabaseConfig {
    /// sqlite://FILE, postgres://…, mysql://… or mariadb://…, with commas between the hosts of a cluster; DATABASE_URL works too [default: sqlite://tidings.db]
    #[arg(long, env = "TIDINGS_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// Connections for reads, searches included, and on SQLite at most two for each core; the writer and the change log have up to five more
    #[arg(long, env = "TIDINGS_DATABASE_CONNECTIONS", default_value = "8", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub database_connections: u32,
}

impl DatabaseConfig {
    /// Left as text here, because clap would echo a bad value, password and all.
    pub fn url(&self) -> String {
        let given = self.database_url.clone().or_else(|| std::env::var("DATABASE_URL").ok());
        given.unwrap_or_else(|| "sqlite://tidings.db".into())
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Database")]
pub struct ReplicaConfig {
    /// PostgreSQL or MySQL replicas, for the reads that they have caught up with
    #[arg(
        long,
        env = "TIDINGS_REPLICA_URLS",
        hide_env_values = true,
        value_delimiter = ',',
        value_name = "URL,..."
    )]
    pub replica_urls: Vec<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Caches")]
pub struct CacheConfig {
    /// The memory that all caches share
    #[arg(long, env = "TIDINGS_CACHE_MEMORY", default_value = "256MiB", value_name = "SIZE")]
    pub cache_memory: ByteSize,
    /// How many of its newest items each cached list holds; that of all posts holds more
    #[arg(long, env = "TIDINGS_WINDOW_SIZE", default_value = "128", value_name = "N", value_parser = count(1..=10_000))]
    pub window_size: usize,
    /// Servers for a tier between these caches and the database, which all nodes share
    #[arg(long, env = "TIDINGS_MEMCACHED", value_delimiter = ',', value_name = "HOST:PORT,...", value_parser = host_and_port)]
    pub memcached: Vec<String>,
    /// How long to wait for memcached before reading from the database
    #[arg(long, env = "TIDINGS_MEMCACHED_TIMEOUT", default_value = "100ms", value_name = "TIME", value_parser = duration)]
    pub memcached_timeout: Duration,
    /// How long the change log is kept: the longest that a node can be cut off and keep its caches
    #[arg(long, env = "TIDINGS_LOG_RETENTION", default_value = "1h", value_name = "TIME", value_parser = duration)]
    pub log_retention: Duration,
}

#[derive(Args, Clone)]
pub struct TokenConfig {
    /// How long a new token lasts
    #[arg(long, env = "TIDINGS_TOKEN_LIFETIME", default_value = "30d", value_name = "TIME", value_parser = duration)]
    pub token_lifetime: Duration,
}

/// How a topic is written in a text.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum TopicStyle {
    /// #Between two marks#, as on Weibo
    #[default]
    Paired,
    /// #OneWord after a mark
    Hashtag,
    /// Paired if it can be, and otherwise a hashtag
    Both,
}

#[derive(Args, Clone)]
pub struct TopicConfig {
    /// How topics are written; posts that are stored keep the topics that they have [default: as last time, or paired]
    #[arg(long, env = "TIDINGS_TOPIC_STYLE", value_name = "STYLE")]
    pub topic_style: Option<TopicStyle>,
}

const DEFAULT_REACTIONS: &str = "👍,❤️,😂,😮,😢,😡";
/// The first of those.
pub const DEFAULT_LIKE: &str = "👍";

#[derive(Args, Clone)]
#[command(next_help_heading = "Site")]
pub struct Policy {
    /// The longest post, in grapheme clusters
    #[arg(long, env = "TIDINGS_MAX_POST_LENGTH", default_value = "5000", value_name = "N", value_parser = count(1..=65_536))]
    pub max_post_length: usize,
    #[command(flatten)]
    pub topics: TopicConfig,
    /// Up to 16 emoji that people can react with; a plain like is the first
    #[arg(long, env = "TIDINGS_REACTIONS", default_value = DEFAULT_REACTIONS, value_name = "EMOJI,...", value_parser = parse::reactions)]
    pub reactions: Reactions,

    /// How far back posts count towards a trend
    #[arg(long, env = "TIDINGS_TREND_WINDOW", default_value = "24h", value_name = "TIME", value_parser = duration)]
    pub trend_window: Duration,
    /// How old a hot post can be
    #[arg(long, env = "TIDINGS_HOT_WINDOW", default_value = "3d", value_name = "TIME", value_parser = duration)]
    pub hot_window: Duration,
    /// Whether anyone may register; the identity provider's users get in either way [default: open, or closed with an identity provider]
    #[arg(long, env = "TIDINGS_REGISTRATION", value_name = "open|closed", value_parser = ["open", "closed"], hide_possible_values = true)]
    pub registration: Option<String>,
    /// Who may create a community; a service key always can
    #[arg(long, env = "TIDINGS_COMMUNITY_CREATORS", default_value = "anyone", value_name = "anyone|keys", value_parser = ["anyone", "keys"], hide_possible_values = true)]
    pub community_creators: String,

    #[command(flatten)]
    pub for_you: for_you::ForYouConfig,

    #[command(flatten)]
    pub tokens: TokenConfig,
    #[command(flatten)]
    pub safety: SafetyConfig,
    #[command(flatten)]
    pub closure: safety::ClosureConfig,

    #[command(flatten)]
    pub uploads: UploadConfig,
}

impl Policy {
    pub fn anyone_creates_communities(&self) -> bool {
        self.community_creators != "keys"
    }

    pub fn registration_is_open(&self) -> bool {
        self.registration.as_deref() != Some("closed")
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "HTTP")]
pub struct HttpConfig {
    /// The address and port to serve on
    #[arg(long, env = "TIDINGS_LISTEN", default_value = "127.0.0.1:8000", value_name = "ADDRESS", value_parser = address)]
    pub listen: SocketAddr,
    /// The web origins that may call the API, or * for any [default: localhost only]
    #[arg(long, env = "TIDINGS_CORS_ORIGINS", value_delimiter = ',', value_name = "ORIGIN,...", value_parser = origin)]
    pub cors_origins: Vec<String>,
    /// The proxies whose X-Forwarded-For and X-Forwarded-Host are believed, or none
    #[arg(long, env = "TIDINGS_TRUSTED_PROXIES", default_value = "127.0.0.0/8,::1", value_delimiter = ',', value_name = "CIDR,...", value_parser = network)]
    pub trusted_proxies: Vec<IpNet>,
    /// Whether GraphiQL is served at /
    #[arg(long, env = "TIDINGS_PLAYGROUND", default_value = "on", value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub playground: bool,
    /// Serve an Apollo Federation 2 subgraph at /subgraph
    #[arg(long, env = "TIDINGS_FEDERATION", value_parser = BoolishValueParser::new())]
    pub federation: bool,
    /// Serve GraphiQL's files from this folder rather than from a CDN
    #[arg(long, env = "TIDINGS_PLAYGROUND_ASSETS", value_name = "DIR")]
    pub playground_assets: Option<PathBuf>,
    /// Serve the built web client in this folder at /app/
    #[arg(long, env = "TIDINGS_WEB_DIR", value_name = "DIR")]
    pub web_dir: Option<PathBuf>,
    /// The bearer token that opens /metrics, which is closed without one
    #[arg(long, env = "TIDINGS_METRICS_TOKEN", hide_env_values = true, value_name = "TOKEN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub metrics_token: Option<String>,
}
