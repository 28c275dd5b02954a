use std::time::{Duration, Instant};

/// Only turns a hang into a failure, so it is far beyond what a loaded machine needs.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `condition` holds.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}
