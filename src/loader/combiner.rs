//! Joins the batches of concurrent requests, so that a crowd's misses take few statements.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use crate::telemetry;
use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tracing::{Instrument, Span};

use crate::cache::{Fetched, Key, Layer, Value};
use crate::model::{Error, Result};

/// A batch that comes while a read is under way waits this long at most, for others to join it.
const LONGEST_WAIT: Duration = Duration::from_millis(2);
const MAX_BATCHES: usize = 256;

pub(super) type Read<K, V> =
    dyn Fn(Vec<K>) -> BoxFuture<'static, Result<Fetched<K, V>>> + Send + Sync;
type Batch<K, V> = (Vec<K>, oneshot::Sender<Result<Arc<Fetched<K, V>>>>, Span);

#[derive(Clone)]
pub(super) struct Combiner<K, V>(mpsc::UnboundedSender<Batch<K, V>>);

impl<K: Key, V: Value> Combiner<K, V> {
    pub fn start(layer: Arc<Layer<K, V>>, read: Arc<Read<K, V>>) -> Self {
        let (queue, mut arrivals) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut batches = Vec::new();
            while arrivals.recv_many(&mut batches, MAX_BATCHES).await > 0 {
                let fill = fill(layer.clone(), read.clone(), std::mem::take(&mut batches));
                tokio::time::timeout(LONGEST_WAIT, tokio::spawn(fill)).await.ok();
            }
        });
        Self(queue)
    }

    pub async fn load(&self, keys: &[K]) -> Result<Fetched<K, V>> {
        let (reply, found) = oneshot::channel();
        self.0.send((keys.to_vec(), reply, telemetry::current())).ok();
        let found = found.await.map_err(Error::internal)??;
        Ok(keys.iter().filter_map(|key| Some((key.clone(), found.get(key)?.clone()))).collect())
    }
}

async fn fill<K: Key, V: Value>(
    layer: Arc<Layer<K, V>>,
    read: Arc<Read<K, V>>,
    batches: Vec<Batch<K, V>>,
) {
    let keys: HashSet<_> = batches.iter().flat_map(|(keys, ..)| keys).collect();
    let (keys, span) = (
        Vec::from_iter(keys.into_iter().cloned()),
        telemetry::first_traced(batches.iter().map(|it| &it.2)),
    );
    let found = layer.fill(&keys, &*read).instrument(span).await.map(Arc::new);
    batches.into_iter().for_each(|(_, reply, _)| drop(reply.send(found.clone())));
}

impl<K: Key, V: Value> PartialEq for Combiner<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.0.same_channel(&other.0)
    }
}
