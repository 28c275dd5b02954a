//! Passwords and bearer tokens.

mod password;
mod token;

pub use password::Passwords;
pub use token::Secret;
