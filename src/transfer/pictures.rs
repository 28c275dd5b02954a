//! Pictures' files in an export. Their rows hold their digests.

use std::path::Path;

use anyhow::{Context, bail};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::media::{Files, blocking, digest};
use crate::model::{Picture, PictureKey, Result};
use crate::store::Store;

const AT_ONCE: usize = 8;

/// Those that have files.
pub(super) async fn all(store: &Store) -> Result<Vec<Picture>> {
    let (mut all, mut last) = (Vec::new(), None);
    loop {
        let page = store.pictures_after(last, 5_000).await?;
        let Some(end) = page.last() else { return Ok(all) };
        last = Some(end.key);
        all.extend(page.into_iter().filter(|it| it.state.has_files()));
    }
}

pub(super) fn folder_of(export: &Path) -> anyhow::Result<Files> {
    Files::in_folder(&export.join("media"))
}

/// Returns those whose files are missing or damaged.
pub(super) async fn copy(
    pictures: Vec<Picture>,
    from: &Files,
    to: Option<&Files>,
) -> Result<Vec<PictureKey>> {
    let copy = |picture: Picture| async move {
        let [full, small] = picture.files().map(|name| from.read(name));
        let (Some(full), Some(small)) = tokio::try_join!(full, small)? else {
            return Ok(Some(picture.key));
        };
        let files = [full.clone(), small.clone()];
        if blocking(move || digest([&full, &small])).await? != picture.digest {
            return Ok(Some(picture.key));
        }
        for (to, (name, file)) in to.into_iter().cycle().zip(picture.files().into_iter().zip(files))
        {
            to.put(name, &file).await?;
        }
        Ok(None)
    };
    let outcomes: Result<Vec<_>> =
        stream::iter(pictures).map(copy).buffer_unordered(AT_ONCE).try_collect().await;
    Ok(outcomes?.into_iter().flatten().collect())
}

/// One that has been erased since the snapshot is no loss.
pub(super) async fn must_be_erased(
    store: &Store,
    files: &Files,
    missing: &[PictureKey],
) -> anyhow::Result<()> {
    let pictures = store.pictures(missing).await.context("cannot read the pictures' rows")?;
    let lost = pictures.iter().filter(|it| it.state.has_files()).count();
    if lost > 0 {
        bail!("the export is complete but for pictures: {lost} are missing or damaged in {files}");
    }
    Ok(())
}
