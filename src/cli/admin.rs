use anyhow::Context;
use clap::{Args, Subcommand};

use super::{say, write};
use crate::app::Core;
use crate::config::DatabaseConfig;
use crate::model::{Role, Subject, User, quote};
use crate::writer::moderation::SetRole;

#[derive(Subcommand)]
pub(super) enum Admin {
    /// Let a user moderate
    Grant {
        #[command(flatten)]
        user: NamedUser,
        /// A moderator cannot erase users, change the word list, or act on admins and other moderators
        #[arg(long, default_value = "admin", value_parser = ["admin", "moderator"])]
        role: String,
    },
    /// Take that away
    Revoke(NamedUser),
}

#[derive(Args)]
pub(super) struct NamedUser {
    /// The user's name
    name: String,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    pub database: DatabaseConfig,
}

#[derive(Args, Clone, Copy)]
pub(super) struct Naming {
    /// Take your app's own id for a user in the place of their name
    #[arg(long)]
    pub external_id: bool,
}

impl Naming {
    pub async fn names(
        self,
        database: &DatabaseConfig,
        given: Vec<String>,
    ) -> anyhow::Result<Vec<String>> {
        if !self.external_id {
            return Ok(given);
        }
        Core::briefly(database, async |core| {
            let (store, mut names) = (&core.database.reads, Vec::new());
            for id in &given {
                let holder = store.identities(&[Subject::external(id)]).await?.pop().map(|it| it.1);
                let user = store.users(holder.as_slice()).await?.pop().filter(User::exists);
                names.push(
                    user.with_context(|| format!("no user has the external id {}", quote(id)))?
                        .name,
                );
            }
            Ok(names)
        })
        .await
    }
}

impl NamedUser {
    pub async fn name(&self) -> anyhow::Result<String> {
        Ok(self.naming.names(&self.database, vec![self.name.clone()]).await?.concat())
    }
}

impl Admin {
    pub async fn run(self) -> anyhow::Result<()> {
        let (user, role, title) = match self {
            Self::Grant { user, role } if role == "moderator" => {
                (user, Role::Moderator, "a moderator")
            }
            Self::Grant { user, .. } => (user, Role::ADMIN, "an admin"),
            Self::Revoke(user) => (user, Role::Member, "not an admin, nor a moderator"),
        };
        write(&user.database, SetRole { name: user.name().await?, role }).await?;
        say(format_args!("{} is {title}.", quote(&user.name)))
    }
}
