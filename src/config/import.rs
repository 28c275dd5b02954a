use clap::Args;
use clap::builder::BoolishValueParser;

#[derive(Args, Clone, Default)]
pub struct ImportOptions {
    /// Check everything, and write nothing
    #[arg(long, env = "TIDINGS_DRY_RUN", value_parser = BoolishValueParser::new())]
    pub dry_run: bool,
    /// Leave bad rows out and list them, rather than stop
    #[arg(long, env = "TIDINGS_SKIP_BAD_ROWS", value_parser = BoolishValueParser::new())]
    pub skip_bad_rows: bool,
    /// Make up a user, named like user42, for each id that has none
    #[arg(long, env = "TIDINGS_CREATE_MISSING_USERS", value_parser = BoolishValueParser::new())]
    pub create_missing_users: bool,
    /// The zone of times that have no offset, such as Asia/Shanghai, UTC or +08:00
    #[arg(long, env = "TIDINGS_TIMEZONE", value_name = "ZONE", value_parser = time_zone, allow_hyphen_values = true)]
    pub timezone: Option<jiff::tz::TimeZone>,
    /// How to read a date such as 03/04/2024
    #[arg(long, env = "TIDINGS_DATE_ORDER", value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// The encoding of files with no byte order mark, such as big5 [default: detected]
    #[arg(long, env = "TIDINGS_ENCODING", value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// Whether \n, \t and \\ are escapes, as in the tab-separated output of psql and mysql
    #[arg(long, env = "TIDINGS_ESCAPES", value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub escapes: Option<bool>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
}

fn time_zone(text: &str) -> Result<jiff::tz::TimeZone, String> {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text);
    zone.map_err(|_| "write it as Asia/Shanghai, UTC or +08:00".into())
}

pub fn encoding(text: &str) -> Result<&'static encoding_rs::Encoding, String> {
    encoding_rs::Encoding::for_label_no_replacement(text.as_bytes())
        .ok_or_else(|| "write it as gb18030, big5 or windows-1252".into())
}
