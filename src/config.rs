//! Every setting, as a flag with a `TIDINGS_*` variable.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::{ArgAction, Args};
use ipnet::IpNet;

#[derive(Args, Clone)]
#[command(next_help_heading = "Database")]
pub struct DatabaseConfig {
    /// sqlite://FILE, postgres://…, mysql://… or mariadb://…; DATABASE_URL works too [default: sqlite://tidings.db]
    #[arg(long, env = "TIDINGS_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// Connections for reads; the writer and the change log have up to five more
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
#[command(next_help_heading = "Caches")]
pub struct CacheConfig {
    /// The memory that all caches share
    #[arg(long, env = "TIDINGS_CACHE_MEMORY", default_value = "256MiB", value_name = "SIZE")]
    pub cache_memory: ByteSize,
    /// How many of its newest posts each cached list holds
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

#[derive(Args, Clone)]
#[command(next_help_heading = "Community")]
pub struct Policy {
    /// The longest post, in grapheme clusters
    #[arg(long, env = "TIDINGS_MAX_POST_LENGTH", default_value = "5000", value_name = "N", value_parser = count(1..=65_536))]
    pub max_post_length: usize,
    /// How far back posts count towards a trend
    #[arg(long, env = "TIDINGS_TREND_WINDOW", default_value = "24h", value_name = "TIME", value_parser = duration)]
    pub trend_window: Duration,
    /// Whether anyone may register; the identity provider's users get in either way
    #[arg(long, env = "TIDINGS_REGISTRATION", default_value = "open", value_name = "open|closed", value_parser = ["open", "closed"], hide_possible_values = true)]
    registration: String,
    #[command(flatten)]
    pub tokens: TokenConfig,
}

impl Policy {
    pub fn registration_is_open(&self) -> bool {
        self.registration == "open"
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Identity provider")]
pub struct ProviderConfig {
    /// Accept JWTs that are signed by the keys at this address
    #[arg(long, env = "TIDINGS_JWKS_URL", value_name = "URL", value_parser = secure_url, requires_all = ["jwt_issuer", "jwt_audience"])]
    pub jwks_url: Option<url::Url>,
    /// The `iss` that a JWT must have
    #[arg(long, env = "TIDINGS_JWT_ISSUER", value_name = "ISSUER", requires = "jwks_url")]
    pub jwt_issuer: Option<String>,
    /// The `aud` that a JWT must have
    #[arg(long, env = "TIDINGS_JWT_AUDIENCE", value_name = "AUDIENCE", requires = "jwks_url")]
    pub jwt_audience: Option<String>,
    /// How often the keys are fetched again; a JWT with an unknown key fetches them at once
    #[arg(long, env = "TIDINGS_JWKS_REFRESH", default_value = "5m", value_name = "TIME", value_parser = duration)]
    pub jwks_refresh: Duration,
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
    /// The proxies whose X-Forwarded-For is believed
    #[arg(long, env = "TIDINGS_TRUSTED_PROXIES", value_delimiter = ',', value_name = "CIDR,...", value_parser = network)]
    pub trusted_proxies: Vec<IpNet>,
    /// Whether GraphiQL is served at /
    #[arg(long, env = "TIDINGS_PLAYGROUND", default_value = "on", value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub playground: bool,
    /// Serve GraphiQL's files from this folder rather than from a CDN
    #[arg(long, env = "TIDINGS_PLAYGROUND_ASSETS", value_name = "DIR")]
    pub playground_assets: Option<PathBuf>,
    /// The bearer token that opens /metrics, which is closed without one
    #[arg(long, env = "TIDINGS_METRICS_TOKEN", hide_env_values = true, value_name = "TOKEN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub metrics_token: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The largest request body or WebSocket message
    #[arg(long, env = "TIDINGS_MAX_BODY_SIZE", default_value = "1MiB", value_name = "SIZE")]
    pub max_body_size: ByteSize,
    /// The most operations in a batch
    #[arg(long, env = "TIDINGS_MAX_BATCH", default_value = "10", value_name = "N")]
    pub max_batch: u64,
    #[command(flatten)]
    pub query: QueryLimits,
    /// The most operations running at once; more are turned away
    #[arg(long, env = "TIDINGS_MAX_REQUESTS", default_value = "1024", value_name = "N", value_parser = count(1..=1_000_000))]
    pub max_requests: usize,
    /// The most open connections, sockets included
    #[arg(long, env = "TIDINGS_MAX_CONNECTIONS", default_value = "50000", value_name = "N", value_parser = count(1..=10_000_000))]
    pub max_connections: usize,
    /// How long a body may take to arrive, and an operation to run
    #[arg(long, env = "TIDINGS_REQUEST_TIMEOUT", default_value = "10s", value_name = "TIME", value_parser = duration)]
    pub request_timeout: Duration,
    /// How long a connection may wait for a request's headers, idle time included
    #[arg(long, env = "TIDINGS_HEADER_TIMEOUT", default_value = "30s", value_name = "TIME", value_parser = duration)]
    pub header_timeout: Duration,
    /// How often sockets are pinged, and how long they have to answer, to read, and to initialise
    #[arg(long, env = "TIDINGS_SOCKET_PING_INTERVAL", default_value = "20s", value_name = "TIME", value_parser = duration)]
    pub socket_ping_interval: Duration,
    #[command(flatten)]
    pub rates: RateConfig,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Rate limits")]
pub struct RateConfig {
    /// Whether requests are limited per user and per address
    #[arg(long, env = "TIDINGS_RATE_LIMITS", default_value = "on", value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub rate_limits: bool,
    /// Requests a minute from one address
    #[arg(long, env = "TIDINGS_RATE_PER_ADDRESS", default_value = "6000", value_name = "N")]
    pub rate_per_address: NonZeroU32,
    /// Requests a minute by one user
    #[arg(long, env = "TIDINGS_RATE_PER_USER", default_value = "1200", value_name = "N")]
    pub rate_per_user: NonZeroU32,
    /// Mutations a minute by one user
    #[arg(long, env = "TIDINGS_RATE_WRITES", default_value = "120", value_name = "N")]
    pub rate_writes: NonZeroU32,
    /// Logins, registrations and other password checks a minute from one address
    #[arg(long, env = "TIDINGS_RATE_SIGN_INS", default_value = "10", value_name = "N")]
    pub rate_sign_ins: NonZeroU32,
}

#[derive(Args, Clone)]
pub struct QueryLimits {
    /// The most lexical tokens in a query
    #[arg(long, env = "TIDINGS_MAX_TOKENS", default_value = "10000", value_name = "N")]
    pub max_tokens: u64,
    /// The deepest nesting of fields
    #[arg(long, env = "TIDINGS_MAX_DEPTH", default_value = "20", value_name = "N", value_parser = clap::value_parser!(u64).range(1..=50))]
    pub max_depth: u64,
    /// The most fields and spreads in a query, with its fragments expanded
    #[arg(long, env = "TIDINGS_MAX_FIELDS", default_value = "2000", value_name = "N")]
    pub max_fields: u64,
    /// The most aliases in a query, with its fragments expanded
    #[arg(long, env = "TIDINGS_MAX_ALIASES", default_value = "200", value_name = "N")]
    pub max_aliases: u64,
    /// The highest cost of a request: about one for each field that it could return
    #[arg(long, env = "TIDINGS_MAX_COST", default_value = "100000", value_name = "N")]
    pub max_cost: u64,
}

#[derive(Args, Clone, Default)]
pub struct ImportOptions {
    /// Check everything, and write nothing
    #[arg(long, env = "TIDINGS_DRY_RUN", value_parser = BoolishValueParser::new())]
    pub dry_run: bool,
    /// Leave bad rows out and list them, rather than stop
    #[arg(long, env = "TIDINGS_SKIP_BAD_ROWS", value_parser = BoolishValueParser::new())]
    pub skip_bad_rows: bool,
    /// Make up a user, named like user42, for each id that has none
    #[arg(long, env = "TIDINGS_CREATE_MISSING_USERS", value_parser = BoolishValueParser::new())]
    pub create_missing_users: bool,
    /// The zone of times that have no offset, such as Asia/Shanghai, UTC or +08:00
    #[arg(long, env = "TIDINGS_TIMEZONE", value_name = "ZONE", value_parser = time_zone, allow_hyphen_values = true)]
    pub timezone: Option<jiff::tz::TimeZone>,
    /// How to read a date such as 03/04/2024
    #[arg(long, env = "TIDINGS_DATE_ORDER", value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// The encoding of files that are not UTF-8, UTF-16 or GB18030, such as windows-1252
    #[arg(long, env = "TIDINGS_ENCODING", value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// Whether \n, \t and \\ are escapes, as in the tab-separated output of psql and mysql
    #[arg(long, env = "TIDINGS_ESCAPES", value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub escapes: Option<bool>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
}

fn time_zone(text: &str) -> Result<jiff::tz::TimeZone, String> {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text);
    zone.map_err(|_| "write it as Asia/Shanghai, UTC or +08:00".into())
}

fn encoding(text: &str) -> Result<&'static encoding_rs::Encoding, String> {
    encoding_rs::Encoding::for_label_no_replacement(text.as_bytes())
        .ok_or_else(|| "write it as gb18030, big5 or windows-1252".into())
}

fn count(range: std::ops::RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

fn duration(text: &str) -> Result<Duration, String> {
    const CENTURY: Duration = Duration::from_hours(24 * 365 * 100);
    match humantime::parse_duration(text) {
        Ok(duration) if duration.is_zero() || duration > CENTURY => {
            Err("it must be above zero and under 100 years".into())
        }
        parsed => parsed.map_err(|error| format!("{error}; write it as 500ms, 30s, 12h or 7d")),
    }
}

/// Whoever could tamper with the keys could sign in as anyone.
fn secure_url(text: &str) -> Result<url::Url, String> {
    let url = url::Url::parse(text).map_err(|error| error.to_string())?;
    let is_safe = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    if is_safe { Ok(url) } else { Err("it must be https, unless it is on this machine".into()) }
}

pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn origin(text: &str) -> Result<String, String> {
    match url::Url::parse(text.trim()).map(|url| url.origin()) {
        _ if text == "*" => Ok(text.into()),
        Ok(origin) if origin.is_tuple() => Ok(origin.ascii_serialization()),
        _ => Err("write it as https://example.com, or *".into()),
    }
}

/// Not resolved here: the server may come up after this one.
fn host_and_port(text: &str) -> Result<String, String> {
    match text.trim().rsplit_once(':') {
        Some((host, port)) if url::Host::parse(host).is_ok() && port.parse::<u16>().is_ok() => {
            Ok(text.trim().into())
        }
        _ => Err("write it as HOST:PORT, such as cache1:11211".into()),
    }
}

fn network(text: &str) -> Result<IpNet, String> {
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "write it as 10.0.0.0/8, or as one address".into())
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let resolved =
        std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|mut found| found.next());
    resolved.ok_or_else(|| "write it as HOST:PORT, such as 127.0.0.1:8000 or [::]:8000".into())
}
