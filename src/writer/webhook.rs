//! Adding and removing webhooks, and which node may send to each.

use std::time::Duration;

use url::Url;

use super::{Batch, Command};
use crate::model::{Change, Error, EventKinds, Progress, Result, Timestamp, Webhook};

pub struct AddWebhook {
    pub url: Url,
    pub secret: Vec<u8>,
    pub kinds: EventKinds,
}

impl Command for AddWebhook {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if let Some(same) =
            batch.read().await?.webhooks().await?.iter().find(|it| it.url == self.url)
        {
            return Err(Error::bad_input(format!("webhook {} has that address", same.id)));
        }
        let webhook = Webhook {
            id: batch.next_row_id(),
            url: self.url.clone(),
            secret: self.secret.clone(),
            kinds: self.kinds,
            progress: Progress { delivered: batch.next_position(), ..Progress::default() },
            sender: None,
            held_until: Timestamp(0),
        };
        batch.write().await?.save_webhook(webhook).await?;
        batch.webhooks_changed().await
    }
}

/// By its id or its address.
pub struct RemoveWebhook(pub String);

impl Command for RemoveWebhook {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let is_named =
            |it: &Webhook| self.0.parse() == Ok(it.id) || self.0.parse().as_ref() == Ok(&it.url);
        let named = batch.read().await?.webhooks().await?.into_iter().find(is_named);
        let unknown =
            || Error::bad_input("there is no such webhook; `tidings webhook list` has their ids");
        let id = named.ok_or_else(unknown)?.id;
        batch.write().await?.delete_webhook(id).await?;
        batch.webhooks_changed().await
    }
}

/// Takes a webhook for one node, keeps it, or lets it go. The database's clock decides.
pub struct HoldWebhook {
    pub id: i64,
    pub node: i64,
    /// None to take it.
    pub progress: Option<Progress>,
    pub hold: Hold,
}

#[derive(Clone, Copy)]
pub enum Hold {
    Sending(Duration),
    /// No node sends for this long, and then any may.
    Resting(Duration),
}

impl Command for HoldWebhook {
    /// None if it is gone, is resting, or is another node's.
    type Output = Option<Webhook>;

    async fn run(&self, batch: &mut Batch) -> Result<Option<Webhook>> {
        let now = batch.now();
        let is_ours = |it: &Webhook| {
            it.sender == Some(self.node) || self.progress.is_none() && it.held_until <= now
        };
        let Some(mut webhook) = batch.read().await?.webhook(self.id).await?.filter(is_ours) else {
            return Ok(None);
        };
        webhook.progress = self.progress.clone().unwrap_or(webhook.progress);
        (webhook.sender, webhook.held_until) = match self.hold {
            Hold::Sending(time) => (Some(self.node), now.plus(time)),
            Hold::Resting(time) => (None, now.plus(time)),
        };
        batch.write().await?.save_webhook(webhook.clone()).await?;
        Ok(Some(webhook))
    }
}

impl Batch {
    async fn webhooks_changed(&mut self) -> Result<()> {
        self.record_events_if_wanted().await?;
        self.log(Change::WebhooksChanged);
        Ok(())
    }
}
