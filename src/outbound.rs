//! Calls to the addresses that the operator names.

use std::time::Duration;

use url::Url;

use crate::config::is_loopback;

/// It follows no redirect, since that could lead anywhere.
pub fn client(url: &Url, timeout: Duration) -> reqwest::Result<reqwest::Client> {
    choose_tls();
    let client = reqwest::Client::builder()
        .user_agent(concat!("tidings/", env!("CARGO_PKG_VERSION")))
        .timeout(timeout)
        .redirect(reqwest::redirect::Policy::none());
    if is_loopback(url) { client.no_proxy() } else { client }.build()
}

/// Before any HTTP client is made.
pub fn choose_tls() {
    #[expect(deprecated, reason = "the database drivers use ring, and one is enough to build")]
    rustls::crypto::ring::default_provider().install_default().ok();
}
