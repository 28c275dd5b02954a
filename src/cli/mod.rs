//! The command line, a file for each subcommand.

mod admin;
mod check;
mod clock;
mod erasures;
mod export;
mod import;
mod key;
mod media;
mod password;
mod redact;
mod replay;
mod serve;
mod token;
mod webhook;
mod words;

use crate::telemetry::{self, LogFormat};
use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::app::Core;
use crate::config::DatabaseConfig;
use crate::graphql;
use crate::store::Access;
use crate::writer;
use redact::redact;

/// The back end of a Weibo-style microblog: one binary, one GraphQL endpoint.
#[derive(Parser)]
#[command(name = "tidings", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How log lines are written to standard error
    #[arg(
        long,
        env = "TIDINGS_LOG_FORMAT",
        global = true,
        default_value = "text",
        value_name = "text|json",
        hide_possible_values = true,
        help_heading = "Logs"
    )]
    log_format: LogFormat,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the API, migrating the database first
    Serve(Box<serve::Serve>),
    /// Load users, follows and posts from files, or restore an export
    Import(import::Import),
    /// Write a consistent snapshot of everything, or one person's data
    Export(export::Export),
    /// Erase again, after a restore, those who were erased since the backup
    #[command(subcommand)]
    Erasures(erasures::Erasures),
    /// Manage bearer tokens
    #[command(subcommand)]
    Token(token::Token),
    /// Manage the service keys of an app's back end
    #[command(subcommand)]
    Key(key::Key),
    /// Manage where events are sent
    #[command(subcommand)]
    Webhook(webhook::Webhook),
    /// Manage passwords
    #[command(subcommand)]
    Password(password::Password),
    /// Manage who may moderate
    #[command(subcommand)]
    Admin(admin::Admin),
    /// Manage the list of words that are refused or held
    #[command(subcommand)]
    Words(words::Words),
    /// Verify every stored counter and copy against the rows that it comes from
    Check(check::Check),
    /// Manage the store of pictures
    #[command(subcommand)]
    Media(media::Media),
    /// Recover from a clock that was ahead
    #[command(subcommand)]
    Clock(clock::Clock),
    /// Create the tables, or bring them up to date
    Migrate(DatabaseConfig),
    /// Print the GraphQL schema
    Schema {
        /// As the Apollo Federation subgraph that --federation serves
        #[arg(long)]
        subgraph: bool,
    },
}

/// Runs the `tidings` command with this process's arguments.
pub fn run() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            eprint!("{}", redact(&error.to_string()));
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    let is_server = matches!(cli.command, Command::Serve(_));
    let outcome = telemetry::start(cli.log_format, is_server)
        .and_then(|_telemetry| tokio::runtime::Runtime::new()?.block_on(cli.command.run()));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", redact(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

impl Command {
    async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Serve(serve) => serve.run().await,
            Self::Import(import) => import.run().await,
            Self::Export(export) => export.run().await,
            Self::Erasures(erasures) => erasures.run().await,
            Self::Token(token) => token.run().await,
            Self::Key(key) => key.run().await,
            Self::Webhook(webhook) => webhook.run().await,
            Self::Password(password) => password.run().await,
            Self::Admin(admin) => admin.run().await,
            Self::Words(words) => words.run().await,
            Self::Check(check) => check.run().await,
            Self::Media(media) => media.run().await,
            Self::Clock(clock) => clock.run().await,
            Self::Migrate(database) => {
                Core::briefly_as(&database, Access::Migrate.into(), async |_| {
                    say("The database is up to date.")
                })
                .await
            }
            Self::Schema { subgraph: false } => say(graphql::schema().sdl.trim_end()),
            Self::Schema { subgraph: true } => {
                say(graphql::subgraph_sdl(&graphql::schema()).trim_end())
            }
        }
    }
}

/// Opens the database for one write.
async fn write<C: writer::Command>(
    database: &DatabaseConfig,
    command: C,
) -> anyhow::Result<C::Output> {
    Core::briefly(database, async |core| Ok(core.writer.run(command).await?)).await
}

/// `println!` would panic on a closed pipe.
fn say(line: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
