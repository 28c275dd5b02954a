//! A set of memcached servers, any of which may be slow or dead. Nothing here fails: an answer
//! that does not come in time is a miss.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use metrics::counter;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use super::memcached_client::Client;

const CONNECTIONS: usize = 8;
/// How long a server that failed is left alone.
const REST: Duration = Duration::from_secs(1);
const LIFETIME_SECONDS: u32 = 24 * 60 * 60;

pub struct Memcached {
    servers: Vec<Server>,
    timeout: Duration,
}

struct Server {
    address: String,
    idle: Mutex<Vec<Client>>,
    connections: Semaphore,
    failed_at: Mutex<Option<Instant>>,
}

impl Memcached {
    pub fn new(addresses: &[String], timeout: Duration) -> Self {
        let server = |address: &String| Server {
            address: address.clone(),
            idle: Mutex::default(),
            connections: Semaphore::new(CONNECTIONS),
            failed_at: Mutex::default(),
        };
        Self { servers: addresses.iter().map(server).collect(), timeout }
    }

    pub async fn get(&self, keys: &[String]) -> HashMap<String, Vec<u8>> {
        let asks =
            self.by_server(keys.iter().map(String::as_str), |key| key).map(|(server, keys)| {
                server.ask(self.timeout, move |mut client| async move {
                    let found = client.get(&keys).await?;
                    Ok((client, found))
                })
            });
        join_all(asks).await.into_iter().flatten().flatten().collect()
    }

    /// Returns how many were stored.
    pub async fn set(&self, items: &[(String, Vec<u8>)]) -> usize {
        let items = items.iter().map(|(key, value)| (key.as_str(), value.as_slice()));
        let asks = self.by_server(items, |item| item.0).map(|(server, items)| {
            server.ask(self.timeout, move |mut client| async move {
                let stored = client.set(&items, LIFETIME_SECONDS).await?;
                Ok((client, stored))
            })
        });
        join_all(asks).await.into_iter().flatten().sum()
    }

    fn by_server<T>(
        &self,
        items: impl Iterator<Item = T>,
        key: fn(&T) -> &str,
    ) -> std::vec::IntoIter<(&Server, Vec<T>)> {
        let mut groups: Vec<_> = self.servers.iter().map(|server| (server, Vec::new())).collect();
        for item in items {
            if let Some((_, group)) =
                groups.iter_mut().max_by_key(|(server, _)| affinity(&server.address, key(&item)))
            {
                group.push(item);
            }
        }
        groups.retain(|(_, items)| !items.is_empty());
        groups.into_iter()
    }
}

/// Rendezvous hashing: a key goes to the server that scores highest for it, so adding or removing
/// a server moves only that server's keys, and the order of the list does not matter.
fn affinity(address: &str, key: &str) -> [u8; 32] {
    Sha256::new().chain_update(key).chain_update(address).finalize().into()
}

impl Server {
    async fn ask<T, F>(&self, timeout: Duration, exchange: impl FnOnce(Client) -> F) -> Option<T>
    where
        F: Future<Output = std::io::Result<(Client, T)>>,
    {
        if self.failed_at.lock().is_some_and(|failed| failed.elapsed() < REST) {
            return None;
        }
        let attempt = async {
            let _connection = self.connections.acquire().await;
            let idle = self.idle.lock().pop();
            let client = match idle {
                Some(client) => client,
                None => Client::connect(&self.address).await?,
            };
            let (client, answer) = exchange(client).await?;
            self.idle.lock().push(client);
            std::io::Result::Ok(answer)
        };
        let answer = tokio::time::timeout(timeout, attempt).await.ok().and_then(Result::ok);
        let was_down =
            std::mem::replace(&mut *self.failed_at.lock(), answer.is_none().then(Instant::now))
                .is_some();
        if answer.is_none() {
            self.idle.lock().clear();
            counter!("tidings_memcached_failures_total").increment(1);
            if !was_down {
                tracing::warn!(
                    server = self.address,
                    "memcached does not answer; reading from the database"
                );
            }
        }
        answer
    }
}
