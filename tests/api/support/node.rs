//! One server process.

use std::sync::{Arc, Mutex};

use reqwest::{Client, Method, RequestBuilder};

use super::wait::PATIENCE;
use super::{Process, TestDatabase, tidings};

const METRICS_TOKEN: &str = "metrics-token-for-tests";

/// Where a node listens. Clones follow it to its new port when it restarts.
#[derive(Clone)]
pub struct Endpoint {
    origin: Arc<Mutex<String>>,
    client: Client,
}

impl Endpoint {
    /// The host and port.
    pub fn address(&self) -> String {
        self.origin.lock().unwrap().trim_start_matches("http://").to_owned()
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin.lock().unwrap()))
    }
}

pub struct Node {
    pub process: Process,
    pub endpoint: Endpoint,
    args: Vec<String>,
}

impl Node {
    /// As a flag's value, it stands for the URL of the node's database.
    pub const OWN_URL: &str = "$URL";

    /// Starts `tidings serve` with these further flags, and waits until it listens. One that begins
    /// with `OTEL_`, `AWS_` or `RUST_` is a variable, as `NAME=value`.
    pub async fn start(db: &TestDatabase, flags: &[&str]) -> Self {
        let usual = [
            ["--database-url", &db.url],
            ["--media-url", &db.media_url],
            ["--listen", "127.0.0.1:0"],
            ["--rate-limits", "off"],
            // A busy machine must not fail a test.
            ["--request-timeout", "1m"],
            ["--metrics-token", METRICS_TOKEN],
        ];
        let usual = usual.iter().filter(|[flag, _]| !flags.contains(flag)).flatten();
        let args: Vec<_> =
            usual.chain(flags).map(|arg| arg.replace(Self::OWN_URL, &db.url)).collect();
        let (process, origin) = launch(&args).await;
        #[expect(deprecated, reason = "reqwest wants a provider even for plain HTTP")]
        rustls::crypto::ring::default_provider().install_default().ok();
        let client =
            Client::builder().tls_certs_only([]).no_proxy().timeout(PATIENCE).build().unwrap();
        let endpoint = Endpoint { origin: Arc::new(Mutex::new(origin)), client };
        Self { process, endpoint, args }
    }

    /// Stops gracefully, and starts again with cold caches.
    pub async fn restart(&mut self) {
        self.process.terminate();
        self.process.finish().await.succeeds();
        self.revive().await;
    }

    /// Restarts with these too.
    pub async fn add_flags(&mut self, flags: &[&str]) {
        self.args.extend(flags.iter().map(|&flag| flag.to_owned()));
        self.restart().await;
    }

    /// Starts again after the process has ended.
    pub async fn revive(&mut self) {
        let (process, origin) = launch(&self.args).await;
        self.process = process;
        *self.endpoint.origin.lock().unwrap() = origin;
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.endpoint.request(Method::GET, path)
    }

    pub async fn metrics(&self) -> String {
        let response = self.get("/metrics").bearer_auth(METRICS_TOKEN).send().await.unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    }

    /// The value of one Prometheus series, labels included in its name.
    pub async fn metric(&self, series: &str) -> u64 {
        let text = self.metrics().await;
        text.lines()
            .find_map(|line| line.strip_prefix(series)?.strip_prefix(' '))
            .map_or(0, |value| value.parse::<f64>().unwrap() as u64)
    }

    /// How many SQL statements the node has run, apart from reading the change log.
    pub async fn statements(&self) -> u64 {
        self.metric("tidings_sql_statements_total").await
    }

    /// How many keys of a cache the node has filled from SQL.
    pub async fn fills(&self, cache: &str) -> u64 {
        self.metric(&format!("tidings_cache_fills_total{{cache=\"{cache}\"}}")).await
    }
}

async fn launch(args: &[String]) -> (Process, String) {
    let is_variable =
        |arg: &&String| ["OTEL_", "AWS_", "RUST_"].iter().any(|it| arg.starts_with(it));
    let (variables, flags): (Vec<_>, Vec<_>) = args.iter().partition(is_variable);
    let variables = variables.iter().filter_map(|it| it.split_once('='));
    let mut process = Process::spawn(tidings(&["serve"]).args(flags).envs(variables));
    let origin = process.line_after("Tidings is listening on ").await;
    (process, origin)
}
