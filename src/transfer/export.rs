//! Everything stored, or one person's part of it, as of one moment.

use std::collections::{BTreeMap, HashSet};
use std::fs::{DirBuilder, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::mpsc::{Receiver, channel};

use super::manifest::{self, Contents, Manifest};
use crate::model::{PostId, Relation, Result, Sight, UserId, quote};
use crate::store::{Bookmark, Database, DumpedRow, FORMAT, Store, tables};

/// Returns the number of rows.
pub async fn everything(database: &Database, folder: &Path) -> anyhow::Result<u64> {
    create_folder(folder)?;
    // Another thread formats and writes, and nothing is flushed to disk until the snapshot is let
    // go, so that it is held only for as long as reading takes.
    let (pages, received) = channel(32);
    let files = tokio::task::spawn_blocking({
        let folder = folder.to_owned();
        move || write_tables(&folder, received)
    });
    let snapshot = database.snapshot().await?;
    let head = snapshot.head().await?;
    for table in tables() {
        let mut bookmark = Bookmark::default();
        loop {
            let rows = snapshot.dump(&table, None, &mut bookmark).await?;
            let is_last = rows.is_empty();
            if pages.send(rows).await.is_err() || is_last {
                break;
            }
        }
    }
    snapshot.commit().await?;

    let manifest = Manifest::new(&head, files.await??);
    let mut file = create_file(&folder.join(manifest::FILE))?;
    file.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
    file.sync_all()?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(manifest.rows())
}

/// An empty page ends each table.
fn write_tables(
    folder: &Path,
    mut pages: Receiver<Vec<DumpedRow>>,
) -> anyhow::Result<BTreeMap<String, Contents>> {
    let (mut contents, mut files) = (BTreeMap::new(), Vec::new());
    for table in tables() {
        let mut file = BufWriter::new(create_file(&manifest::table_file(folder, table.name))?);
        let (mut rows, mut digest) = (0, Sha256::new());
        while let Some(page) = Some(pages.blocking_recv().context("the export was cut short")?)
            .filter(|page| !page.is_empty())
        {
            for row in page {
                let mut line = serde_json::to_vec(&table.to_json(row))?;
                line.push(b'\n');
                digest.update(&line);
                file.write_all(&line)?;
                rows += 1;
            }
        }
        contents.insert(
            table.name.to_owned(),
            Contents { rows, sha256: hex::encode(digest.finalize()) },
        );
        files.push(file.into_inner()?);
    }
    files.iter().try_for_each(File::sync_all)?;
    Ok(contents)
}

/// One JSON object, with the user's rows under the name of each table, and no secrets.
pub async fn one_user(database: &Database, name: &str) -> anyhow::Result<String> {
    let snapshot = database.snapshot().await?;
    let user = snapshot
        .user_named(name)
        .await?
        .with_context(|| format!("there is no user named {}", quote(name)))?;
    let mut document = serde_json::Map::from_iter([("format".to_owned(), FORMAT.into())]);
    for table in tables().into_iter().filter(|table| table.is_personal) {
        let (mut rows, mut bookmark) = (Vec::<Value>::new(), Bookmark::default());
        while let Some(page) = Some(snapshot.dump(&table, Some(user.id), &mut bookmark).await?)
            .filter(|page| !page.is_empty())
        {
            let mut page: Vec<Value> =
                page.into_iter().map(|row| table.to_json(row).into()).collect();
            if table.name == "mentions" {
                keep_known(&snapshot, user.id, &mut page).await?;
            }
            rows.extend(page);
        }
        document.insert(table.name.to_owned(), rows.into());
    }
    Ok(serde_json::to_string_pretty(&document)?)
}

/// A post can mention someone who is not in its audience.
async fn keep_known(store: &Store, user: UserId, mentions: &mut Vec<Value>) -> Result<()> {
    let (follows, post) = ((Relation::Follow, user), |row: &Value| row["tid"].as_i64().map(PostId));
    let sight = Sight {
        viewer: Some(user),
        followed: store.related(&[follows]).await?.remove(&follows).unwrap_or_default(),
        mutuals: store.mutuals(&[user]).await?.remove(&user).unwrap_or_default(),
        ..Sight::default()
    };
    let posts = store.posts(&mentions.iter().filter_map(post).collect::<Vec<_>>()).await?;
    let known: HashSet<_> = posts.iter().filter(|it| sight.knows(it)).map(|it| it.id).collect();
    mentions.retain(|row| post(row).is_some_and(|post| known.contains(&post)));
    Ok(())
}

pub fn create_folder(folder: &Path) -> anyhow::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        folder.read_dir()?.next().is_none(),
        "{} is not empty; name a new folder",
        folder.display()
    );
    Ok(())
}

/// Private to its owner from the first byte.
pub fn create_file(path: &Path) -> anyhow::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .write(true)
        .create_new(true)
        .open(path)
        .with_context(|| format!("cannot create {}", path.display()))
}
