//! Passwords, bearer tokens, an outside identity provider, and rate limits.

mod jwks;
mod jwt;
mod password;
mod rate;
mod token;

pub use jwt::{Identity, Provider};
pub use password::Passwords;
pub use rate::{RateLimits, network};
pub use token::Secret;
