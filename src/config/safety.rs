use std::time::Duration;

use clap::{Args, ValueEnum};

use super::parse::duration;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReviewMode {
    Off,
    NewAccounts,
    All,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Safety")]
pub struct SafetyConfig {
    /// Whose posts and comments wait for a moderator
    #[arg(
        long,
        env = "TIDINGS_REVIEW",
        default_value = "off",
        value_name = "off|new-accounts|all",
        hide_possible_values = true
    )]
    pub review: ReviewMode,
    /// For how long an account is under review as new
    #[arg(long, env = "TIDINGS_NEW_ACCOUNT_AGE", default_value = "3d", value_name = "TIME", value_parser = duration)]
    pub new_account_age: Duration,
    /// How long evidence and submissions are kept once they are settled
    #[arg(long, env = "TIDINGS_EVIDENCE_RETENTION", default_value = "180d", value_name = "TIME", value_parser = duration)]
    pub evidence_retention: Duration,
    /// The most notifications in an hour that one user can cause another who does not follow them
    #[arg(long, env = "TIDINGS_STRANGER_NOTIFICATIONS", default_value = "60", value_name = "N")]
    pub stranger_notifications: u32,
    /// How old an account must be to count towards a trend or a hot post
    #[arg(long, env = "TIDINGS_TREND_ACCOUNT_AGE", value_name = "TIME", value_parser = duration)]
    pub trend_account_age: Option<Duration>,
}
