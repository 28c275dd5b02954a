use std::sync::Arc;

use super::{Caller, stored_page};
use crate::model::{Page, PageRequest, Result, Topic, TopicId};
use crate::text;

impl Caller {
    pub async fn topic(&self, id: TopicId) -> Result<Option<Arc<Topic>>> {
        self.loaders().topics.one(id).await
    }

    /// Those that exist, in the order of `ids`.
    pub async fn topics(&self, ids: &[TopicId]) -> Result<Vec<Arc<Topic>>> {
        Ok(self.loaders().topics.many(ids).await?.into_iter().flatten().collect())
    }

    pub async fn topic_titled(&self, title: &str) -> Result<Option<TopicId>> {
        self.loaders().titles.one(text::key(title)).await
    }

    pub async fn active_topics(&self, request: PageRequest) -> Result<Page<Arc<Topic>>> {
        let page = stored_page(request, |scan| self.store().active_topics(scan)).await?;
        let topics = self.loaders().topics.many(&page.values()).await?;
        Ok(page.replace(topics))
    }
}
