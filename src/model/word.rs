/// An entry of the word list.
#[derive(Clone, Debug)]
pub struct Word {
    /// The folded text, which is its identity.
    pub key: String,
    pub text: String,
    pub action: WordAction,
}

/// The stricter is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum WordAction {
    /// Keep the text back for review
    Hold = 0,
    /// Turn the text away
    Refuse = 1,
}
