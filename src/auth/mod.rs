//! Passwords, bearer tokens and rate limits.

mod password;
mod rate;
mod token;

pub use password::Passwords;
pub use rate::RateLimits;
pub use token::Secret;
