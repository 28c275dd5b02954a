//! What axum and the kernel cost when there is nothing to work out.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::post;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

#[derive(clap::Args)]
pub struct Ceiling {
    /// The body of every response
    body: PathBuf,
}

impl Ceiling {
    pub async fn run(self) -> anyhow::Result<()> {
        let body = Bytes::from(std::fs::read(self.body)?);
        let answer = async move |_request: Bytes| ([(CONTENT_TYPE, "application/json")], body);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        println!("The ceiling is listening on http://{}", listener.local_addr()?);
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, Router::new().route("/graphql", post(answer))).await?)
    }
}
