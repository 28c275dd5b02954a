//! Passwords, tokens, and identities at an outside provider.

use entity::{identity, password, token};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait, Value};

use super::{Store, Transaction};
use crate::model::{Error, Result, Scan, Subject, Timestamp, Token, TokenHash, TokenId, UserId};

impl Store {
    pub async fn password_hash(&self, user: UserId) -> Result<Option<String>> {
        Ok(self.password_hashes(&[user]).await?.pop().map(|(_, hash)| hash))
    }

    pub async fn password_hashes(&self, users: &[UserId]) -> Result<Vec<(UserId, String)>> {
        let rows =
            self.rows_with::<password::Entity>(password::Column::Uid, users.iter().map(|it| it.0));
        Ok(rows.await?.into_iter().map(|row| (UserId(row.uid), row.hash)).collect())
    }

    pub async fn identities(&self, subjects: &[Subject]) -> Result<Vec<(Subject, UserId)>> {
        let hashes = subjects.iter().map(|subject| subject.0.to_vec());
        let rows =
            self.rows_with::<identity::Entity>(identity::Column::SubjectHash, hashes).await?;
        Ok(rows
            .into_iter()
            .filter_map(|row| Some((Subject(row.subject_hash.try_into().ok()?), UserId(row.uid))))
            .collect())
    }

    /// Those that have not expired by `now`.
    pub async fn tokens_of(&self, user: UserId, now: Timestamp, scan: Scan) -> Result<Vec<Token>> {
        let mut select = token::Entity::find()
            .filter(token::Column::Uid.eq(user.0))
            .filter(token::Column::ExpiresAt.gt(now.0));
        scan.apply_by_id(QueryTrait::query(&mut select), token::Column::Id.into_expr());
        select.all(&self.sql).await?.into_iter().map(Token::try_from).collect()
    }

    /// Expired ones too.
    pub async fn every_token_of(&self, users: &[UserId]) -> Result<Vec<Token>> {
        self.tokens_with(token::Column::Uid, users.iter().map(|user| user.0)).await
    }

    pub async fn tokens_numbered(&self, ids: &[TokenId]) -> Result<Vec<Token>> {
        self.tokens_with(token::Column::Id, ids.iter().map(|id| id.0)).await
    }

    pub async fn tokens(&self, hashes: &[TokenHash]) -> Result<Vec<Token>> {
        self.tokens_with(token::Column::Hash, hashes.iter().map(|hash| hash.0.to_vec())).await
    }

    async fn tokens_with(
        &self,
        column: token::Column,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Result<Vec<Token>> {
        let rows = self.rows_with::<token::Entity>(column, values).await?;
        rows.into_iter().map(Token::try_from).collect()
    }
}

impl Transaction {
    pub async fn save_passwords(&self, hashes: Vec<(UserId, String)>) -> Result<()> {
        let row = |(UserId(uid), hash)| password::Model { uid, hash };
        self.save(hashes.into_iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn delete_passwords(&self, users: &[UserId]) -> Result<()> {
        self.delete_with::<password::Entity>(password::Column::Uid, users.iter().map(|it| it.0))
            .await
    }

    pub async fn save_identities(&self, identities: Vec<(Subject, UserId)>) -> Result<()> {
        let row =
            |(Subject(hash), UserId(uid))| identity::Model { subject_hash: hash.to_vec(), uid };
        self.save(identities.into_iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn insert_tokens(&self, tokens: &[Token]) -> Result<()> {
        let row = |token: &Token| token::Model {
            id: token.id.0,
            hash: token.hash.0.to_vec(),
            uid: token.user.0,
            created_at: token.created_at.0,
            expires_at: token.expires_at.0,
        };
        self.insert(tokens.iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn delete_tokens(&self, ids: &[TokenId]) -> Result<()> {
        self.delete_with::<token::Entity>(token::Column::Id, ids.iter().map(|id| id.0)).await
    }
}

impl TryFrom<token::Model> for Token {
    type Error = Error;

    fn try_from(row: token::Model) -> Result<Self> {
        Ok(Self {
            id: TokenId(row.id),
            hash: TokenHash(row.hash.as_slice().try_into().map_err(Error::internal)?),
            user: UserId(row.uid),
            created_at: Timestamp(row.created_at),
            expires_at: Timestamp(row.expires_at),
        })
    }
}
