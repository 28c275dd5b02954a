use clap::{Args, Subcommand};

use super::{say, write};
use crate::config::DatabaseConfig;
use crate::model::quote;
use crate::writer::moderation::SetAdmin;

#[derive(Subcommand)]
pub(super) enum Admin {
    /// Let a user moderate
    Grant(NamedUser),
    /// Take that away
    Revoke(NamedUser),
}

#[derive(Args)]
pub(super) struct NamedUser {
    /// The user's name
    pub name: String,
    #[command(flatten)]
    pub database: DatabaseConfig,
}

impl Admin {
    pub async fn run(self) -> anyhow::Result<()> {
        let is_admin = matches!(self, Self::Grant(_));
        let (Self::Grant(user) | Self::Revoke(user)) = self;
        let command = SetAdmin { name: user.name.clone(), is_admin };
        write(&user.database, command).await?;
        say(format_args!(
            "{} is {} admin.",
            quote(&user.name),
            if is_admin { "an" } else { "not an" }
        ))
    }
}
