//! Idempotency keys.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Batch;
use crate::model::RejectionCode::KeyReused;
use crate::model::{Error, Result, UserId};
use crate::store::Receipt;

/// A request to make something, which does nothing here unless it has a key.
pub(super) struct Request(Option<Receipt>);

impl Request {
    /// `what` tells a retry from another request under the same key.
    pub fn new(user: UserId, key: Option<&str>, what: &impl Serialize) -> Result<Self> {
        let Some(key) = key else { return Ok(Self(None)) };
        let request_hash =
            Sha256::digest(serde_json::to_vec(what).map_err(Error::internal)?).to_vec();
        Ok(Self(Some(Receipt {
            uid: user.0,
            key_hash: Sha256::digest(key).to_vec(),
            request_hash,
            tid: 0,
            created_at: 0,
        })))
    }

    /// The id of what an earlier try made.
    pub async fn made_earlier(&self, batch: &Batch) -> Result<Option<i64>> {
        let Some(ours) = &self.0 else { return Ok(None) };
        let earlier = match batch
            .unsaved
            .receipts
            .iter()
            .find(|other| (other.uid, &other.key_hash) == (ours.uid, &ours.key_hash))
        {
            Some(earlier) => Some(earlier.clone()),
            None => batch.saved().receipt(UserId(ours.uid), &ours.key_hash).await?,
        };
        if earlier.as_ref().is_some_and(|earlier| earlier.request_hash != ours.request_hash) {
            return Err(KeyReused
                .on("idempotencyKey", "this idempotency key was used for a different request"));
        }
        Ok(earlier.map(|earlier| earlier.tid))
    }

    pub fn record(self, batch: &mut Batch, made: i64) {
        let created_at = batch.now().0;
        batch.unsaved.receipts.extend(self.0.map(|receipt| Receipt {
            tid: made,
            created_at,
            ..receipt
        }));
    }
}
