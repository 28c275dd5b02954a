//! Tidings, the back end of a Weibo-style microblog.
//!
//! Its interfaces are the GraphQL schema and the command line; this library only holds the
//! program. A module imports only from those that `docs/architecture.md` lists below it.

// Proving a resolver `Send` follows the types that it returns, through every layer.
#![recursion_limit = "256"]
// The unit tests leave out `run`, so that the whole program is not compiled a second time.
#![cfg_attr(test, allow(dead_code, unused_imports))]

mod app;
mod audit;
mod auth;
mod cache;
mod changelog;
mod cli;
mod config;
mod demo;
mod engine;
mod graphql;
mod http;
mod live;
mod loader;
mod media;
mod model;
mod outbound;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod properties;
mod service;
mod store;
mod telemetry;
mod text;
mod transfer;
mod webhook;
mod writer;

#[cfg(not(test))]
pub use cli::run;
