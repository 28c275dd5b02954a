//! An ordinary answer is compressed in one call, by a compressor that its thread keeps: making one
//! costs more than a page does. Whatever else is worth it is gzipped as it is sent.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use libdeflater::CompressionLvl;
use tower::util::MapRequestLayer;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{
    DefaultPredicate, NotForContentType, Predicate, SizeAbove,
};

use super::accept::{Coding, Media, settle_codings};
use crate::engine::Answer;

const MIN_BYTES: u16 = 1024;
/// A longer one would keep its thread for more than a millisecond.
const IN_ONE_CALL: RangeInclusive<usize> = MIN_BYTES as usize..=256 << 10;
/// The next level makes a page a twelfth smaller, and takes a quarter longer.
const ZSTD_LEVEL: i32 = -1;

thread_local! {
    static GZIP: RefCell<libdeflater::Compressor> = RefCell::new(libdeflater::Compressor::new(
        CompressionLvl::new(1).expect("it is the fastest that compresses"),
    ));
    static ZSTD: RefCell<zstd::bulk::Compressor<'static>> =
        RefCell::new(zstd::bulk::Compressor::new(ZSTD_LEVEL).expect("the level is in range"));
}

impl Coding {
    pub fn reply(self, media: Media, mut answer: Answer) -> Response {
        let is_compressed = media != Media::EventStream
            && IN_ONE_CALL.contains(&answer.as_ref().len())
            && answer.encode(|json| self.compress(json));
        let mut response = media.single(Ok(answer));
        if is_compressed {
            let headers = response.headers_mut();
            headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static(self.into()));
            headers.append(header::VARY, header::ACCEPT_ENCODING.into());
        }
        response
    }

    /// None unless it is shorter for it.
    fn compress(self, json: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Gzip => GZIP.with_borrow_mut(|gzip| {
                let mut compressed = vec![0; json.len()];
                let length = gzip.gzip_compress(json, &mut compressed).ok()?;
                compressed.truncate(length);
                Some(compressed)
            }),
            Self::Zstd => ZSTD.with_borrow_mut(|zstd| {
                let mut compressed = Vec::with_capacity(json.len());
                zstd.compress_to_buffer(json, &mut compressed).ok().map(|_| compressed)
            }),
        }
    }
}

pub(super) fn layer()
-> (MapRequestLayer<impl Fn(Request) -> Request + Clone>, CompressionLayer<impl Predicate>) {
    // A compressor would hold a stream's events back. The default leaves event streams alone.
    let worthwhile = DefaultPredicate::new()
        .and(SizeAbove::new(MIN_BYTES.into()))
        .and(NotForContentType::const_new("multipart/"));
    let gzip = CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(worthwhile);
    (MapRequestLayer::new(settle_codings), gzip)
}
