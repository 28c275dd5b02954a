//! Passwords, bearer tokens, an outside identity provider, and rate limits.

mod claims;
mod jwks;
mod jwt;
mod password;
mod rate;
mod token;

pub use claims::Identity;
pub use jwt::Provider;
pub use password::Passwords;
pub use rate::{RateLimits, network};
pub use token::Secret;
