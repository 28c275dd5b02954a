//! Makes pages out of scans.

use crate::model::{Page, PageRequest, Result, Scan, SortKey};

const MAX_ROWS_PER_READ: usize = 8192;

/// Reads on, in ever larger steps, until `scan.limit` rows are kept or the list ends. Filters are
/// applied here rather than in SQL, so that each exists once. `read` gives None for a row that it
/// leaves out.
pub(super) async fn scan_kept<T, F>(
    scan: Scan,
    read: impl Fn(Scan) -> F,
) -> Result<Vec<(SortKey, T)>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    scan_until(scan.limit, scan, read).await
}

/// The same, until `wanted` rows are kept.
pub(super) async fn scan_until<T, F>(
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
pub(super) async fn filtered_page<T, F>(
    request: PageRequest,
    read: impl Fn(Scan) -> F + Copy,
) -> Result<Page<T>>
where
    F: Future<Output = Result<Vec<(SortKey, Option<T>)>>>,
{
    stored_page(request, |scan| scan_kept(scan, read)).await
}

/// A page of the list that `read` scans.
pub(super) async fn stored_page<T, F>(
    request: PageRequest,
    read: impl Fn(Scan) -> F,
) -> Result<Page<T>>
where
    F: Future<Output = Result<Vec<(SortKey, T)>>>,
{
    let found = read(Scan::new(request.span, request.direction, request.size + 1)).await?;
    let span = request.behind();
    // From the top, which a window is likeliest to hold.
    let any_behind = !span.is_empty() && !read(Scan { span, ..Scan::newest(1) }).await?.is_empty();
    Ok(Page::new(&request, found, any_behind))
}
