//! Reads the values of flags, and says how to write one that is wrong.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use ipnet::IpNet;

pub(super) fn count(range: std::ops::RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

pub(super) fn duration(text: &str) -> Result<Duration, String> {
    const CENTURY: Duration = Duration::from_hours(24 * 365 * 100);
    match humantime::parse_duration(text) {
        Ok(duration) if duration.is_zero() || duration > CENTURY => {
            Err("it must be above zero and under 100 years".into())
        }
        parsed => parsed.map_err(|error| format!("{error}; write it as 500ms, 30s, 12h or 7d")),
    }
}

/// Whoever could tamper with the keys could sign in as anyone.
pub(super) fn secure_url(text: &str) -> Result<url::Url, String> {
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

/// With one slash at its end.
pub(super) fn base_url(text: &str) -> Result<String, String> {
    let is_base = |url: &url::Url| {
        matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none()
    };
    let url = url::Url::parse(text).ok().filter(is_base);
    let url = url.ok_or("write it as https://cdn.example.com/media")?;
    Ok(format!("{}/", url.as_str().trim_end_matches('/')))
}

pub(super) fn origin(text: &str) -> Result<String, String> {
    match url::Url::parse(text.trim()).map(|url| url.origin()) {
        _ if text == "*" => Ok(text.into()),
        Ok(origin) if origin.is_tuple() => Ok(origin.ascii_serialization()),
        _ => Err("write it as https://example.com, or *".into()),
    }
}

/// Not resolved here: the server may come up after this one.
pub(super) fn host_and_port(text: &str) -> Result<String, String> {
    match text.trim().rsplit_once(':') {
        Some((host, port)) if url::Host::parse(host).is_ok() && port.parse::<u16>().is_ok() => {
            Ok(text.trim().into())
        }
        _ => Err("write it as HOST:PORT, such as cache1:11211".into()),
    }
}

pub(super) fn network(text: &str) -> Result<IpNet, String> {
    // No peer has this address.
    let text = if text == "none" { "0.0.0.0" } else { text };
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "write it as 10.0.0.0/8, as one address, or as none".into())
}

pub(super) fn address(text: &str) -> Result<SocketAddr, String> {
    let resolved =
        std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|mut found| found.next());
    resolved.ok_or_else(|| "write it as HOST:PORT, such as 127.0.0.1:8000 or [::]:8000".into())
}

/// One at least, each in its full spelling, and none twice.
#[derive(Clone, derive_more::Deref)]
pub struct Reactions(Vec<&'static str>);

pub(super) fn reactions(text: &str) -> Result<Reactions, String> {
    let mut all = Vec::new();
    for given in text.split([',', '，', ' ']).filter(|it| !it.is_empty()) {
        let emoji = emoji(given)
            .ok_or_else(|| format!("{given:?} is not one emoji; put commas between them"))?;
        if all.contains(&emoji) {
            return Err(format!("{emoji} is there twice"));
        }
        all.push(emoji);
    }
    (1..=16).contains(&all.len()).then_some(Reactions(all)).ok_or("list from 1 to 16 emoji".into())
}

/// The one spelling of an emoji, however its variation selectors were typed. None for anything else.
pub fn emoji(text: &str) -> Option<&'static str> {
    emojis::get(&text.trim().replace(['\u{fe0e}', '\u{fe0f}'], "")).map(emojis::Emoji::as_str)
}
