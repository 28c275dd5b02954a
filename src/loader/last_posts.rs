//! When authors last posted: from their dense table, or else through the `users` loader.

use super::Loaders;
use crate::model::{Result, SortKey, UserId};

impl Loaders {
    /// Calls `found` for each author, in no order, with `SortKey::MIN` if they have no posts.
    pub async fn last_posts(
        &self,
        authors: impl Iterator<Item = UserId>,
        mut found: impl FnMut(UserId, SortKey),
    ) -> Result<()> {
        let vacancies = self.last_posts.read(authors, &mut found);
        if !vacancies.authors.is_empty() {
            let users = self.users.many(&vacancies.authors).await?.into_iter();
            let keys: Vec<SortKey> = users
                .map(|user| user.map_or(SortKey::MIN, |user| user.counts.last_posts.newest()))
                .collect();
            self.last_posts.fill(&vacancies, &keys);
            vacancies.authors.into_iter().zip(keys).for_each(|(author, key)| found(author, key));
        }
        Ok(())
    }
}
