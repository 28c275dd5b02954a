//! Pictures against what holds them, and against their files.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt};

use super::{Findings, Fix, ROWS};
use crate::media::Files;
use crate::model::{FileName, Holder, Picture, PictureKey, PictureState, Result};
use crate::store::Store;

const FILES_AT_ONCE: usize = 32;

/// Returns the last key, unless there were none.
pub(super) async fn examine(
    store: &Store,
    after: Option<PictureKey>,
    findings: &mut Findings,
) -> Result<Option<PictureKey>> {
    let pictures = store.pictures_after(after, ROWS).await?;
    let keys = Vec::from_iter(pictures.iter().map(|it| it.key));
    for holder @ (kind, id) in store.stale_holders(&keys).await? {
        findings.add(
            format!("picture_uses: {kind:?} {id} is gone, but holds a picture"),
            Fix::Release(holder),
        );
    }
    let holders = store.holder_kinds(&keys).await?;
    for &Picture { key, state, due_at, .. } in &pictures {
        let actual = PictureState::held_by(holders.get(&key).map_or(&[], Vec::as_slice));
        // One that nothing holds must have a time to go.
        if actual != PictureState::Doomed || due_at.is_none() {
            findings.compare(
                format!("picture {key}"),
                "state",
                state,
                actual,
                &Fix::PictureState(key),
            );
        }
    }
    Ok(keys.last().copied())
}

/// Each of these shows its picture, and so must hold it.
pub(super) async fn uses(
    store: &Store,
    shown: Vec<(Holder, PictureKey)>,
    findings: &mut Findings,
) -> Result<()> {
    let (holders, keys): (Vec<_>, Vec<_>) = shown.iter().copied().unzip();
    let held = HashSet::<_>::from_iter(store.pictures_held_by(&holders).await?);
    let known = HashSet::<_>::from_iter(
        store.pictures(&keys).await?.iter().filter(|it| it.state.has_files()).map(|it| it.key),
    );
    for (holder @ (kind, id), key) in shown {
        if !known.contains(&key) {
            findings.add(format!("picture {key}: it is gone, but {kind:?} {id} shows it"), None);
        } else if !held.contains(&(holder, key)) {
            findings.add(
                format!("picture {key}: {kind:?} {id} shows it, but does not hold it"),
                Fix::Hold(holder, key),
            );
        }
    }
    Ok(())
}

/// Servers may be adding and erasing meanwhile, so each suspect is looked at again.
pub(super) async fn files(store: &Store, files: &Files) -> Result<Findings> {
    let (mut findings, mut last) = (Findings::default(), None);
    while let page @ [.., end] = &store.pictures_after(last, FILES_AT_ONCE as u64).await?[..] {
        let names =
            Vec::from_iter(page.iter().filter(|it| it.state.has_files()).flat_map(Picture::files));
        let found = try_join_all(names.iter().map(|&name| files.has(name))).await?;
        for (name, _) in names.iter().zip(found).filter(|it| !it.1) {
            if store.pictures(&[name.key]).await?.iter().any(|it| it.state.has_files()) {
                findings.add(format!("picture {}: {name} is missing from {files}", name.key), None);
            }
        }
        last = Some(end.key);
    }
    let mut listed = files.list().chunks(ROWS as usize).map(Result::<Vec<FileName>>::from_iter);
    while let Some(mut names) = listed.try_next().await? {
        let rows = store.pictures(&Vec::from_iter(names.iter().map(|it| it.key))).await?;
        let known = HashSet::<_>::from_iter(rows.iter().map(|it| it.key));
        names.retain(|name| !known.contains(&name.key));
        for name in names {
            if files.has(name).await? {
                findings
                    .add(format!("{name} is in {files}, but is no picture of this database"), None);
            }
        }
    }
    Ok(findings)
}
