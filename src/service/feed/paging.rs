//! Makes pages out of scans.

use futures_util::future::Either;

use crate::loader::Batches;
use crate::model::{Page, PageRequest, Result, Scan, SortKey};
use crate::service::Caller;

const MAX_ROWS_PER_READ: usize = 8192;
/// A read of more rows than this is wide. No page needs one, unless a filter leaves very few.
const WIDE: usize = 512;
/// Enough for a badge and a page of groups of notifications, twice over.
const FREE_WIDE_SCANS: usize = 8;

/// Whether a step is wide only because a filter left so few rows.
pub fn is_long_skip(step: Scan, wanted: usize) -> bool {
    step.limit > wanted.max(WIDE)
}

/// Reads on, in ever larger steps, until `scan.limit` rows are kept or the list ends. Filters are
/// applied here rather than in SQL, so that each exists once. `read` gives None for a row that it
/// leaves out.
///
/// The steps of a long skip take turns with other slow reads, and so do a request's wide steps
/// after its first few.
pub async fn scan_kept<T, F>(
    caller: &Caller,
    scan: Scan,
    read: impl Fn(Scan) -> F,
) -> Result<Vec<(SortKey, T)>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    scan_kept_from(caller, scan.limit, scan, read).await
}

/// The same, where the first step reads more or fewer than are `wanted`.
pub async fn scan_kept_from<T, F>(
    caller: &Caller,
    wanted: usize,
    scan: Scan,
    read: impl Fn(Scan) -> F,
) -> Result<Vec<(SortKey, T)>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    let first = scan.limit.max(wanted);
    let step = move |step: Scan| {
        let is_slow = is_long_skip(step, first)
            || step.limit > WIDE && Batches::count_wide_scan() > FREE_WIDE_SCANS;
        match is_slow {
            true => Either::Left(Box::pin(caller.in_turn(read(step)))),
            false => Either::Right(read(step)),
        }
    };
    scan_until(wanted, scan, step).await
}

/// Scans and filters until `wanted` rows are kept, for a `read` that takes its own turns.
pub async fn scan_until<T, F>(
    wanted: usize,
    mut scan: Scan,
    read: impl Fn(Scan) -> F,
) -> Result<Vec<(SortKey, T)>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    let mut kept = Vec::new();
    loop {
        let rows = read(scan).await?;
        let more = rows
            .last()
            .filter(|_| rows.len() == scan.limit)
            .map(|&(last, _)| scan.span.past(last, scan.direction));
        kept.extend(
            rows.into_iter().filter_map(|(key, row)| Some((key, row?))).take(wanted - kept.len()),
        );
        match more {
            Some(span) if kept.len() < wanted => {
                scan = Scan { span, limit: (scan.limit * 4).clamp(64, MAX_ROWS_PER_READ), ..scan }
            }
            _ => return Ok(kept),
        }
    }
}

/// A page of the list that `read` scans, less the rows that `read` leaves out.
pub async fn filtered_page<T, F>(
    caller: &Caller,
    request: PageRequest,
    read: impl Fn(Scan) -> F + Copy,
) -> Result<Page<T>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    stored_page(request, |scan| scan_kept(caller, scan, read)).await
}

/// A page of the list that `read` scans.
pub async fn stored_page<T, F>(request: PageRequest, read: impl Fn(Scan) -> F) -> Result<Page<T>>
where
    F: Future<Output = Result<Vec<(SortKey, T)>>>,
{
    let found = read(Scan::new(request.span, request.direction, request.size + 1)).await?;
    let span = request.behind();
    // From the top, which a window is likeliest to hold.
    let any_behind = !span.is_empty() && !read(Scan { span, ..Scan::newest(1) }).await?.is_empty();
    Ok(Page::new(&request, found, any_behind))
}
