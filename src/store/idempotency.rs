use entity::idempotency_key::{self, Column};
use sea_orm::{ColumnTrait, EntityTrait, IdenStatic, QueryFilter};

use super::{Store, Transaction};
use crate::model::{Result, UserId};

/// The record that a request with an idempotency key was carried out.
pub type Receipt = idempotency_key::Model;

/// Whose key it is, and its hash.
pub type ReceiptKey = (UserId, Vec<u8>);

impl Store {
    pub async fn receipts(&self, keys: &[ReceiptKey]) -> Result<Vec<Receipt>> {
        let pairs = keys.iter().map(|(user, hash)| [user.0.into(), hash.clone().into()]).collect();
        let mut found = Vec::new();
        for condition in self.pairs_in([Column::Uid.as_str(), Column::KeyHash.as_str()], pairs) {
            found.extend(idempotency_key::Entity::find().filter(condition).all(&self.sql).await?);
        }
        Ok(found)
    }
}

impl Transaction {
    pub async fn insert_receipts(&self, receipts: Vec<Receipt>) -> Result<()> {
        self.insert(receipts).await
    }

    pub async fn delete_receipts(&self, user: UserId, key_hashes: Vec<Vec<u8>>) -> Result<()> {
        let rows = idempotency_key::Entity::delete_many().filter(Column::Uid.eq(user.0));
        rows.filter(Column::KeyHash.is_in(key_hashes)).exec(&self.sql).await?;
        Ok(())
    }
}
