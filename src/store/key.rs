use entity::service_key::{Column, Entity, Model};
use sea_orm::{EntityTrait, QueryOrder};

use super::{Store, Transaction};
use crate::model::{Error, KeyId, Result, Scopes, ServiceKey, Timestamp, TokenHash};

impl Store {
    /// Revoked ones too, oldest first.
    pub async fn keys(&self) -> Result<Vec<ServiceKey>> {
        let key = |row: Model| {
            Ok(ServiceKey {
                id: KeyId(row.id),
                hash: TokenHash(row.hash.as_slice().try_into().map_err(Error::internal)?),
                name: row.name,
                scopes: Scopes(row.scopes),
                created_at: Timestamp(row.created_at),
                revoked_at: row.revoked_at.map(Timestamp),
            })
        };
        Entity::find().order_by_asc(Column::Id).all(&self.sql).await?.into_iter().map(key).collect()
    }
}

impl Transaction {
    pub async fn save_key(&self, key: ServiceKey) -> Result<()> {
        self.save([Model {
            id: key.id.0,
            name: key.name,
            hash: key.hash.0.to_vec(),
            scopes: key.scopes.0,
            created_at: key.created_at.0,
            revoked_at: key.revoked_at.map(|time| time.0),
        }])
        .await
    }
}
