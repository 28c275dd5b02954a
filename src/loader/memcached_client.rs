//! Two commands of memcached's text protocol. async-memcached cannot connect over IPv6.

use std::io::{Error, ErrorKind, Result};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufStream};
use tokio::net::TcpStream;

const MAX_LINE_BYTES: u64 = 512;
const MAX_VALUE_BYTES: usize = 1 << 20;

/// After an error or a cancellation it is out of step, and must be dropped. Keys have no spaces.
pub(super) struct Client(BufStream<TcpStream>);

impl Client {
    pub async fn connect(address: &str) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self(BufStream::new(stream)))
    }

    pub async fn get(&mut self, keys: &[&str]) -> Result<Vec<(String, Vec<u8>)>> {
        self.0.write_all(format!("get {}\r\n", keys.join(" ")).as_bytes()).await?;
        self.0.flush().await?;
        let mut found = Vec::new();
        loop {
            let line = self.line().await?;
            let (key, size) = match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                ["END"] => return Ok(found),
                ["VALUE", key, _flags, size] if found.len() < keys.len() => (key, size.parse()),
                _ => return Err(unexpected(&line)),
            };
            let size = size
                .ok()
                .filter(|&size| size <= MAX_VALUE_BYTES)
                .ok_or_else(|| unexpected(&line))?;
            let mut value = vec![0; size + "\r\n".len()];
            self.0.read_exact(&mut value).await?;
            value.truncate(size);
            found.push((key.to_owned(), value));
        }
    }

    /// Returns how many were stored.
    pub async fn set(&mut self, items: &[(&str, &[u8])], seconds: u32) -> Result<usize> {
        for (key, value) in items {
            let command = format!("set {key} 0 {seconds} {}\r\n", value.len());
            self.0.write_all(&[command.as_bytes(), value, b"\r\n"].concat()).await?;
        }
        self.0.flush().await?;
        let mut stored = 0;
        for _ in items {
            stored += usize::from(self.line().await? == "STORED\r\n");
        }
        Ok(stored)
    }

    async fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        (&mut self.0).take(MAX_LINE_BYTES).read_line(&mut line).await?;
        if line.ends_with('\n') { Ok(line) } else { Err(unexpected(&line)) }
    }
}

fn unexpected(line: &str) -> Error {
    Error::new(ErrorKind::InvalidData, format!("memcached answered {line:?}"))
}
