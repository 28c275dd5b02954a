//! Times the engine without HTTP, for the `engine` section of `benches/run`.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, anyhow, ensure};

use super::say;
use crate::auth::Secret;
use crate::engine::{Client, Engine, Refusal, RequestId};

const PASSES_TO_WARM: usize = 5;
const PASSES: usize = 11;

/// Each line has a kind, a token and a body, between tabs. It prints each kind's rate in each pass.
pub(super) async fn replay(engine: &Engine, file: &Path) -> anyhow::Result<()> {
    let (text, mut kinds) = (std::fs::read_to_string(file)?, BTreeMap::<_, Vec<_>>::new());
    for line in text.lines() {
        let (kind, rest) = line.split_once('\t').context("a line has no tab")?;
        kinds.entry(kind).or_default().push(rest.split_once('\t').context("a line has one tab")?);
    }
    let mut rates = BTreeMap::<_, Vec<f64>>::new();
    for pass in 0..PASSES_TO_WARM + PASSES {
        for (kind, requests) in &kinds {
            let start = Instant::now();
            for (token, body) in requests {
                Box::pin(ask(engine, token, body)).await?;
            }
            let rate = requests.len() as f64 / start.elapsed().as_secs_f64();
            rates.entry(kind).or_default().extend((pass >= PASSES_TO_WARM).then_some(rate));
        }
    }
    say(serde_json::to_string(&rates)?)
}

async fn ask(engine: &Engine, token: &str, body: &str) -> anyhow::Result<()> {
    let client = Client {
        secret: Secret::from_headers(&format!("Bearer {token}"), None),
        address: Ipv4Addr::LOCALHOST.into(),
        origin: "http://localhost".into(),
        request_id: RequestId::generate(),
        trace_parent: Default::default(),
        endpoint: Default::default(),
    };
    let refused = |refusal: Refusal| anyhow!(refusal.to_json());
    let operation = engine.admit(serde_json::from_str(body)?, &client).await.map_err(refused)?;
    let answer = engine.execute(operation, &client, &mut engine.allowance()).await;
    // Errors come last, as a list.
    ensure!(answer.map_err(refused)?.as_ref().ends_with(b"}}"), "an answer holds an error");
    Ok(())
}
