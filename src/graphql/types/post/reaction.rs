use std::sync::Arc;

use async_graphql::Object;

use crate::graphql::types::int;
use crate::graphql::{Context, caller};
use crate::model::{Mark, Result};

pub struct Reaction(Arc<str>, i64);

impl Reaction {
    pub async fn list(
        ctx: &Context<'_>,
        counts: impl Iterator<Item = (Mark, i64)>,
    ) -> Result<Vec<Self>> {
        let named = caller(ctx).named_reactions(counts).await?;
        Ok(named.into_iter().map(|(emoji, count)| Self(emoji, count)).collect())
    }

    pub async fn emoji_of(ctx: &Context<'_>, mark: Option<Mark>) -> Result<Option<String>> {
        Ok(caller(ctx).emoji(mark).await?.as_deref().map(str::to_owned))
    }
}

/// The likes that have one emoji.
#[Object(crate = "crate::engine::bridge")]
impl Reaction {
    /// As `instance.reactions` spells it. It may have been taken off that list since.
    fn emoji(&self) -> &str {
        &self.0
    }

    /// How many people gave it.
    fn count(&self) -> i32 {
        int(self.1)
    }
}
