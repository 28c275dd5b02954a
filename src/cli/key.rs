use anyhow::ensure;
use clap::Subcommand;
use strum::VariantArray;

use super::{say, write};
use crate::app::Core;
use crate::auth::Secret;
use crate::config::DatabaseConfig;
use crate::model::{KeyScope, quote};
use crate::writer::key::{IssueKey, RevokeKey};

const MAX_NAME_CHARS: usize = 64;

#[derive(Subcommand)]
pub(super) enum Key {
    /// Print a new service key, which cannot be shown again
    Issue {
        /// What the moderation log and `key list` call it
        name: String,
        /// What it may do
        #[arg(
            long,
            value_delimiter = ',',
            default_value = "users,act,events,moderate",
            value_name = "SCOPE,..."
        )]
        scopes: Vec<KeyScope>,
        #[command(flatten)]
        database: DatabaseConfig,
    },
    /// Print each key's name, scopes and time of issue
    List(DatabaseConfig),
    /// Make a key stop working
    Revoke {
        /// The key's name
        name: String,
        #[command(flatten)]
        database: DatabaseConfig,
    },
}

impl Key {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Issue { name, scopes, database } => {
                check_name(&name)?;
                let secret = Secret::generate_key();
                let issue =
                    IssueKey { name, hash: secret.hash(), scopes: scopes.into_iter().collect() };
                write(&database, issue).await?;
                say(secret.reveal())
            }
            Self::List(database) => {
                let keys =
                    Core::briefly(&database, async |core| Ok(core.database.reads.keys().await?))
                        .await?;
                keys.iter().filter(|key| key.is_live()).try_for_each(|key| {
                    let scopes = KeyScope::VARIANTS.iter().filter(|&&scope| key.scopes.has(scope));
                    let scopes = Vec::from_iter(scopes.map(ToString::to_string)).join(",");
                    say(format_args!("{}\t{scopes}\t{}", key.name, key.created_at))
                })
            }
            Self::Revoke { name, database } => {
                check_name(&name)?;
                write(&database, RevokeKey(name.clone())).await?;
                say(format_args!("The key {} is revoked.", quote(&name)))
            }
        }
    }
}

fn check_name(name: &str) -> anyhow::Result<()> {
    // Or it would be stored, or echoed, in clear.
    ensure!(!Secret::looks_like_key(name), "give the key's name, not the key itself");
    let is_plain = !name.trim().is_empty() && !name.contains(char::is_control);
    ensure!(
        is_plain && name.chars().count() <= MAX_NAME_CHARS,
        "a key's name is one line of 1 to {MAX_NAME_CHARS} characters"
    );
    Ok(())
}
