use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Subcommand;
use regex::Regex;

use super::say;
use crate::app::Core;
use crate::config::DatabaseConfig;
use crate::model::ErasedAccount;
use crate::writer::erasure::{EraseAgain, Found, Purge};

/// A whole message of the log, as text or as JSON, so that no one's words in a log can pass for one.
const MESSAGE: &str =
    r#"(?:^|: )erased the account \[([^\]]*)\]$|"message": ?"erased the account \[([^\]]*)\]""#;

#[derive(Subcommand)]
pub(super) enum Erasures {
    /// Print a line for each account that was erased in this database
    List(DatabaseConfig),
    /// Erase the accounts that these files name, where this database still has them
    Repeat {
        /// What `tidings erasures list` printed, or the servers' logs
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        database: DatabaseConfig,
    },
}

impl Erasures {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::List(database) => {
                let list = async |core: &Core| Ok(core.database.reads.erased_accounts().await?);
                Core::briefly(&database, list).await?.iter().try_for_each(say)
            }
            Self::Repeat { files, database } => {
                let mut accounts = Vec::new();
                for file in files {
                    accounts.extend(
                        read(&file).with_context(|| format!("cannot read {}", file.display()))?,
                    );
                }
                // Of the lines that name one account, that with the longest ban counts.
                accounts
                    .sort_unstable_by_key(|it| (it.user, it.joined_at, Reverse(it.banned_until)));
                accounts.dedup_by_key(|it| (it.user, it.joined_at));
                Core::briefly(&database, async |core| repeat(core, &accounts).await).await
            }
        }
    }
}

fn read(file: &Path) -> anyhow::Result<Vec<ErasedAccount>> {
    let bytes = std::fs::read(file)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // A crash can leave zeros further on in a log.
    ensure!(!text.chars().take(512).any(|it| it == '\0'), "it is not text; unpack it first");
    let (message, mut accounts) = (Regex::new(MESSAGE)?, Vec::new());
    for (number, line) in (1..).zip(text.lines()).filter(|it| it.1.contains("erased the account "))
    {
        let words = message.captures(line.trim()).map(|found| found.extract().1);
        let account = words.and_then(|[words]| ErasedAccount::read(words));
        accounts.push(account.with_context(|| {
            format!("line {number} is cut short, or only quotes an erasure. Give logs as the server wrote them, as `journalctl -o cat` and `docker logs` print them")
        })?);
    }
    Ok(accounts)
}

async fn repeat(core: &Core, accounts: &[ErasedAccount]) -> anyhow::Result<()> {
    let mut found = Vec::new();
    for &account in accounts {
        found.push(core.writer.run(EraseAgain(account)).await?);
    }
    core.writer.repeat(Purge).await?;
    let count = |wanted| found.iter().filter(|&&it| it == wanted).count();
    let [now, before, absent] = [Found::Standing, Found::Erased, Found::Absent].map(count);
    say(format_args!(
        "Accounts named: {}. Erased now: {now}. Erased here before: {before}. Never in this database: {absent}.",
        found.len()
    ))
}
