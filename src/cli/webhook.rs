use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use url::Url;

use super::{say, write};
use crate::app::Core;
use crate::config::DatabaseConfig;
use crate::model::{self, EventKind, EventKinds, Position};
use crate::writer::webhook::{AddWebhook, RemoveWebhook};

#[derive(Subcommand)]
pub(super) enum Webhook {
    /// Send every event from now on to an address, and print the secret that they are signed with
    Add {
        /// An http or https address
        #[arg(value_parser = web_address)]
        url: Url,
        /// Send only these kinds of event
        #[arg(long, value_delimiter = ',', ignore_case = true, value_name = "KIND,...", value_parser = PossibleValuesParser::new(EventKind::VARIANTS).try_map(|kind| kind.parse::<EventKind>()))]
        kinds: Option<Vec<EventKind>>,
        #[command(flatten)]
        database: DatabaseConfig,
    },
    /// Print each webhook's id, address, kinds of event and state
    List(DatabaseConfig),
    /// Stop sending to a webhook
    Remove {
        /// Its id or its address
        webhook: String,
        #[command(flatten)]
        database: DatabaseConfig,
    },
}

impl Webhook {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Add { url, kinds, database } => {
                let secret = rand::random::<[u8; 32]>();
                let add = AddWebhook { url, secret: secret.into(), kinds: EventKinds::of(kinds) };
                write(&database, add).await?;
                say(format_args!("whsec_{}", BASE64.encode(secret)))
            }
            Self::List(database) => {
                Core::briefly(&database, async |core| {
                    for webhook in core.database.reads.webhooks().await? {
                        say(describe(core, webhook).await?)?;
                    }
                    Ok(())
                })
                .await
            }
            Self::Remove { webhook, database } => {
                write(&database, RemoveWebhook(webhook)).await?;
                say("The webhook is removed.")
            }
        }
    }
}

async fn describe(core: &Core, webhook: model::Webhook) -> anyhow::Result<String> {
    let model::Webhook { id, mut url, kinds, progress, .. } = webhook;
    let oldest =
        core.database.reads.events([progress.delivered, Position(i64::MAX)], kinds, 1).await?;
    let state = match (oldest.first(), progress.failures) {
        (None, _) => "up to date".to_owned(),
        (Some(event), 0) => format!("behind since {}", event.created_at),
        (Some(event), failures) => format!(
            "behind since {}; failures: {failures}; {}",
            event.created_at, progress.last_failure
        ),
    };
    let names =
        |kinds: Vec<EventKind>| Vec::from_iter(kinds.iter().map(ToString::to_string)).join(",");
    url.set_password(url.password().map(|_| "***")).ok();
    Ok(format!("{id}\t{url}\t{}\t{state}", kinds.listed().map_or("all".into(), names)))
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("write it as https://example.com/hooks/tidings")
}
