//! Idempotency keys.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Batch;
use crate::model::RejectionCode::KeyReused;
use crate::model::{Error, Receipt, ReceiptKey, Result, Timestamp, UserId};

/// A request to make something, which does nothing here unless it has a key.
pub(super) struct Request(Option<Receipt>);

impl Request {
    /// `what` tells a retry from another request under the same key.
    pub fn new(user: UserId, key: Option<&str>, what: &impl Serialize) -> Result<Self> {
        let Some(key) = key else { return Ok(Self(None)) };
        let request_hash =
            Sha256::digest(serde_json::to_vec(what).map_err(Error::internal)?).to_vec();
        Ok(Self(Some(Receipt {
            key: receipt_key(user, key),
            request_hash,
            made: 0,
            created_at: Timestamp(0),
        })))
    }

    /// The id of what an earlier try made.
    pub async fn made_earlier(&self, batch: &mut Batch) -> Result<Option<i64>> {
        let Some(ours) = &self.0 else { return Ok(None) };
        batch.load_receipts(std::slice::from_ref(&ours.key)).await?;
        let earlier = batch.receipts[&ours.key].as_ref();
        if earlier.is_some_and(|earlier| earlier.request_hash != ours.request_hash) {
            return Err(KeyReused
                .on("idempotencyKey", "this idempotency key was used for a different request"));
        }
        Ok(earlier.map(|earlier| earlier.made))
    }

    pub fn record(self, batch: &mut Batch, made: i64) {
        if let Some(receipt) = self.0 {
            let receipt = Receipt { made, created_at: batch.now(), ..receipt };
            batch.receipts.insert(receipt.key.clone(), Some(receipt.clone()));
            batch.unsaved.receipts.push(receipt);
        }
    }
}

pub(super) fn receipt_key(user: UserId, key: &str) -> ReceiptKey {
    (user, Sha256::digest(key).to_vec())
}

impl Batch {
    pub(super) async fn load_receipts(&mut self, keys: &[ReceiptKey]) -> Result<()> {
        let unread: Vec<_> =
            keys.iter().filter(|&key| !self.receipts.contains_key(key)).cloned().collect();
        let found = self.saved().receipts(&unread).await?;
        self.receipts.extend(unread.into_iter().map(|key| (key, None)));
        self.receipts.extend(found.into_iter().map(|receipt| (receipt.key.clone(), Some(receipt))));
        Ok(())
    }
}
