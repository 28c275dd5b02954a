//! Passwords, tokens, and identities at an outside provider.

use entity::{identity, password, token};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait};

use super::{Store, Transaction};
use crate::model::{Error, Result, Scan, Subject, Timestamp, Token, TokenHash, TokenId, UserId};

impl Store {
    pub async fn password_hash(&self, user: UserId) -> Result<Option<String>> {
        Ok(password::Entity::find_by_id(user.0).one(&self.sql).await?.map(|row| row.hash))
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

    pub async fn token(&self, id: TokenId) -> Result<Option<Token>> {
        token::Entity::find_by_id(id.0).one(&self.sql).await?.map(Token::try_from).transpose()
    }

    pub async fn tokens(&self, hashes: &[TokenHash]) -> Result<Vec<Token>> {
        let hashes = hashes.iter().map(|hash| hash.0.to_vec());
        let rows = self.rows_with::<token::Entity>(token::Column::Hash, hashes).await?;
        rows.into_iter().map(Token::try_from).collect()
    }
}

impl Transaction {
    pub async fn save_password(&self, user: UserId, hash: &str) -> Result<()> {
        self.save([password::Model { uid: user.0, hash: hash.to_owned() }]).await
    }

    pub async fn delete_password(&self, user: UserId) -> Result<()> {
        self.delete_with::<password::Entity>(password::Column::Uid, [user.0]).await
    }

    pub async fn save_identity(&self, subject: Subject, user: UserId) -> Result<()> {
        self.save([identity::Model { subject_hash: subject.0.to_vec(), uid: user.0 }]).await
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

    pub async fn delete_tokens(&self, tokens: &[Token]) -> Result<()> {
        self.delete_with::<token::Entity>(token::Column::Id, tokens.iter().map(|token| token.id.0))
            .await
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
