//! One kept-alive connection, with just enough HTTP to stay cheaper than the fastest server.

use std::net::Ipv4Addr;

use anyhow::{Context, ensure};
use memchr::memmem;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// None of these can occur inside a JSON string, where a quote is escaped.
const FAILURES: [&str; 3] = [r#""errors":"#, r#""userErrors":[{"#, r#""viewer":null"#];
const MAX_DECODED_BYTES: usize = 256 << 10;

pub fn request(token: &str, encodings: Option<&str>, body: &str) -> String {
    let accept = encodings.map(|it| format!("accept-encoding: {it}\r\n")).unwrap_or_default();
    format!(
        "POST /graphql HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{accept}\
         authorization: Bearer {token}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub struct Connection {
    stream: TcpStream,
    received: Vec<u8>,
    failures: [memmem::Finder<'static>; 3],
    /// If answers must be compressed.
    decoder: Option<Decoder>,
}

impl Connection {
    pub async fn open(port: u16, is_compressed: bool) -> anyhow::Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
        stream.set_nodelay(true)?;
        let (received, decoder) =
            (Vec::with_capacity(64 << 10), is_compressed.then(Decoder::default));
        Ok(Self { stream, received, failures: FAILURES.map(memmem::Finder::new), decoder })
    }

    /// Fails unless the answer is data, with no error of any kind.
    pub async fn ask(&mut self, request: &str) -> anyhow::Result<()> {
        self.stream.write_all(request.as_bytes()).await?;
        self.received.clear();
        let body = loop {
            ensure!(self.stream.read_buf(&mut self.received).await? > 0, "the server hung up");
            if let Some(body) = body_of(&self.received)? {
                break body;
            }
        };
        let body = self.decoder.as_mut().map_or(Ok(body), |decoder| decoder.decode(body))?;
        ensure!(
            self.received.starts_with(b"HTTP/1.1 200")
                && body.starts_with(br#"{"data":{"#)
                && self.failures.iter().all(|failure| failure.find(body).is_none()),
            "a response holds an error: {}",
            String::from_utf8_lossy(body)
        );
        Ok(())
    }
}

#[derive(Default)]
struct Decoder {
    gzip: libdeflater::Decompressor,
    zstd: zstd::bulk::Decompressor<'static>,
    decoded: Vec<u8>,
}

impl Decoder {
    fn decode(&mut self, body: &[u8]) -> anyhow::Result<&[u8]> {
        self.decoded.resize(MAX_DECODED_BYTES, 0);
        let length = match body {
            [0x1f, 0x8b, ..] => self.gzip.gzip_decompress(body, &mut self.decoded)?,
            _ => self.zstd.decompress_to_buffer(body, &mut self.decoded[..])?,
        };
        Ok(&self.decoded[..length])
    }
}

/// None until all of it has arrived.
fn body_of(received: &[u8]) -> anyhow::Result<Option<&[u8]>> {
    let mut headers = [httparse::EMPTY_HEADER; 24];
    let mut response = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(start) = response.parse(received)? else { return Ok(None) };
    let length = response.headers.iter().find(|it| it.name.eq_ignore_ascii_case("content-length"));
    let length: usize =
        str::from_utf8(length.context("a response has no length")?.value)?.parse()?;
    Ok(received.get(start..start + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn is_accepted(status: u16, body: &str) -> bool {
        is_accepted_as(false, status, body.as_bytes()).await
    }

    async fn is_accepted_as(is_compressed: bool, status: u16, body: &[u8]) -> bool {
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut connection = Connection::open(port, is_compressed).await.unwrap();
        let (mut server, _) = listener.accept().await.unwrap();
        let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n", body.len());
        server.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
        connection.ask(&request("token", None, "{}")).await.is_ok()
    }

    #[tokio::test]
    async fn an_answer_that_should_be_compressed_must_be_and_is_still_checked() {
        let (good, bad) = (br#"{"data":{"a":1}}"#, br#"{"data":{"viewer":null}}"#);
        assert!(is_accepted_as(true, 200, &zstd::bulk::compress(good, 1).unwrap()).await);
        assert!(!is_accepted_as(true, 200, &zstd::bulk::compress(bad, 1).unwrap()).await);
        assert!(!is_accepted_as(true, 200, good).await);
    }

    #[tokio::test]
    async fn any_error_in_a_response_fails_the_run() {
        assert!(is_accepted(200, r#"{"data":{"a":{"userErrors":[],"b":"\"errors\":"}}}"#).await);
        assert!(!is_accepted(503, r#"{"data":{"a":1}}"#).await);
        for body in [
            r#"{"data":null}"#,
            r#"{"data":{"a":null},"errors":[{}]}"#,
            r#"{"data":{"a":{"userErrors":[{}]}}}"#,
            r#"{"data":{"viewer":null}}"#,
        ] {
            assert!(!is_accepted(200, body).await, "{body}");
        }
    }
}
