//! Bringing data in.

pub mod import;
