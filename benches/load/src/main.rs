//! The two parts of the comparison that must be faster than anything that it measures.

mod ceiling;
mod connection;
mod load;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Send requests to a loopback port, and print their rate and latency as JSON
    Load(load::Load),
    /// Answer every request with the same bytes
    Ceiling(ceiling::Ceiling),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Load(load) => load.run().await,
        Command::Ceiling(ceiling) => ceiling.run().await,
    }
}
