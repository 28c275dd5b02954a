use entity::idempotency_key;
use sea_orm::EntityTrait;

use super::{Store, Transaction};
use crate::model::{Result, UserId};

/// The record that a request with an idempotency key was carried out.
pub type Receipt = idempotency_key::Model;

impl Store {
    pub async fn receipt(&self, user: UserId, key_hash: &[u8]) -> Result<Option<Receipt>> {
        Ok(idempotency_key::Entity::find_by_id((user.0, key_hash.to_vec())).one(&self.sql).await?)
    }
}

impl Transaction {
    pub async fn insert_receipts(&self, receipts: Vec<Receipt>) -> Result<()> {
        self.insert(receipts).await
    }
}
