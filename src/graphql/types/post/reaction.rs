use std::cmp::Reverse;
use std::sync::Arc;

use async_graphql::Object;

use crate::graphql::types::int;
use crate::graphql::{Context, caller};
use crate::model::{Mark, Result};

pub struct Reaction(Arc<str>, i64);

impl Reaction {
    /// The commonest first, and then in the order in which this site first had them.
    pub async fn list(
        ctx: &Context<'_>,
        counts: impl Iterator<Item = (Mark, i64)>,
    ) -> Result<Vec<Self>> {
        let mut named = Vec::new();
        for (mark, count) in counts {
            let emoji = match ctx.known_emoji(mark) {
                None => Box::pin(caller(ctx).emoji(Some(mark))).await?,
                known => known,
            };
            named.extend(emoji.map(|it| Self(it, count)));
        }
        named.sort_by_key(|it| Reverse(it.1));
        Ok(named)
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
