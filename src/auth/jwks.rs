//! An identity provider's signing keys, kept fresh as it rotates them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{AlgorithmParameters, Jwk, PublicKeyUse};
use parking_lot::RwLock;
use url::Url;

use crate::model::{Error, Result};

const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
/// So that made-up key ids cannot have us flood the provider.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const MAX_BYTES: usize = 1 << 20;

pub(super) struct KeySet {
    /// Differs from every earlier set's.
    pub generation: u64,
    keys: Vec<(Option<String>, DecodingKey)>,
}

impl KeySet {
    pub fn matching<'a>(&'a self, id: Option<&'a str>) -> impl Iterator<Item = &'a DecodingKey> {
        self.keys
            .iter()
            .filter(move |(own, _)| id.is_none() || own.as_deref() == id)
            .map(|(_, key)| key)
    }
}

pub(super) struct Jwks {
    url: Url,
    client: reqwest::Client,
    current: RwLock<Option<Arc<KeySet>>>,
    /// When the last fetch ended. Held during one, so that callers share it.
    fetched: tokio::sync::Mutex<Option<Instant>>,
}

impl Jwks {
    pub fn start(url: Url, refresh: Duration) -> anyhow::Result<Arc<Self>> {
        let client = crate::outbound::client(&url, FETCH_TIMEOUT)?;
        let jwks =
            Arc::new(Self { url, client, current: RwLock::default(), fetched: Default::default() });
        let refreshed = jwks.clone();
        tokio::spawn(async move {
            loop {
                refreshed.refresh().await.ok();
                tokio::time::sleep(refresh).await;
            }
        });
        Ok(jwks)
    }

    pub fn current(&self) -> Option<Arc<KeySet>> {
        self.current.read().clone()
    }

    /// The keys as of a fetch that is under way or very recent. If it fails, the old ones stay.
    pub async fn refresh(&self) -> Result<Arc<KeySet>> {
        let mut fetched = self.fetched.lock().await;
        if fetched.is_none_or(|at| at.elapsed() >= MIN_INTERVAL) {
            match self.fetch().await {
                Ok(keys) => {
                    let generation = self.current().map_or(0, |old| old.generation + 1);
                    *self.current.write() = Some(Arc::new(KeySet { generation, keys }));
                }
                Err(error) => tracing::warn!(
                    error = format!("{error:#}"),
                    "cannot fetch the identity provider's keys"
                ),
            }
            *fetched = Some(Instant::now());
        }
        self.current().ok_or(Error::Unavailable(
            "the identity provider's keys cannot be fetched; retry later",
            None,
        ))
    }

    async fn fetch(&self) -> anyhow::Result<Vec<(Option<String>, DecodingKey)>> {
        #[derive(serde::Deserialize)]
        struct Document {
            keys: Vec<serde_json::Value>,
        }
        let (mut response, mut body) =
            (self.client.get(self.url.clone()).send().await?.error_for_status()?, Vec::new());
        while let Some(chunk) = response.chunk().await? {
            body.extend(chunk);
            anyhow::ensure!(body.len() <= MAX_BYTES, "the key set is over {MAX_BYTES} bytes");
        }
        // A kind of key that we do not know must not spoil the others.
        let keys = serde_json::from_slice::<Document>(&body)?
            .keys
            .into_iter()
            .filter_map(|key| serde_json::from_value(key).ok());
        let signs = |key: &Jwk| {
            !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))
                && key.common.public_key_use != Some(PublicKeyUse::Encryption)
        };
        Ok(keys
            .filter(signs)
            .filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)))
            .collect())
    }
}
