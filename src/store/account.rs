//! Passwords and tokens.

use entity::{password, token};
use sea_orm::EntityTrait;

use super::{Store, Transaction};
use crate::model::{Error, Result, Timestamp, Token, TokenHash, UserId};

impl Store {
    pub async fn password_hash(&self, user: UserId) -> Result<Option<String>> {
        Ok(password::Entity::find_by_id(user.0).one(&self.sql).await?.map(|row| row.hash))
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

    pub async fn insert_tokens(&self, tokens: &[Token]) -> Result<()> {
        let row = |token: &Token| token::Model {
            id: token.id,
            hash: token.hash.0.to_vec(),
            uid: token.user.0,
            created_at: token.created_at.0,
            expires_at: token.expires_at.0,
        };
        self.insert(tokens.iter().map(row).collect::<Vec<_>>()).await
    }

    pub async fn delete_tokens(&self, tokens: &[Token]) -> Result<()> {
        self.delete_with::<token::Entity>(token::Column::Id, tokens.iter().map(|token| token.id))
            .await
    }
}

impl TryFrom<token::Model> for Token {
    type Error = Error;

    fn try_from(row: token::Model) -> Result<Self> {
        Ok(Self {
            id: row.id,
            hash: TokenHash(row.hash.as_slice().try_into().map_err(Error::internal)?),
            user: UserId(row.uid),
            created_at: Timestamp(row.created_at),
            expires_at: Timestamp(row.expires_at),
        })
    }
}
