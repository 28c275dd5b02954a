//! One person's rows, under the name of each table, and no secrets.

use std::collections::HashSet;

use anyhow::Context;
use serde_json::Value;

use crate::model::{GroupId, PostId, Relation, Result, Sight, UserId, quote};
use crate::store::{Bookmark, Database, FORMAT, Store, StoredTable, tables};

const ROWS: u64 = 5_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Ids {
    Numbers,
    /// JavaScript would round the numbers.
    Strings,
}

/// As one JSON object, from one snapshot.
pub async fn document(database: &Database, name: &str, ids: Ids) -> anyhow::Result<String> {
    let snapshot = database.snapshot().await?;
    let user = snapshot
        .user_named(name)
        .await?
        .with_context(|| format!("there is no user named {}", quote(name)))?;
    let mut document = serde_json::Map::from_iter([("format".to_owned(), FORMAT.into())]);
    for mut pages in Pages::of(user.id, ids) {
        let mut rows = Vec::new();
        while let Some(page) = pages.next(&snapshot, ROWS).await? {
            rows.extend(page);
        }
        document.insert(pages.table().to_owned(), rows.into());
    }
    Ok(serde_json::to_string_pretty(&document)?)
}

/// A user's rows in one table.
pub struct Pages {
    table: StoredTable,
    user: UserId,
    ids: Ids,
    bookmark: Bookmark,
}

impl Pages {
    pub fn of(user: UserId, ids: Ids) -> Vec<Self> {
        let personal = tables().into_iter().filter(|table| table.is_personal);
        personal.map(|table| Self { table, user, ids, bookmark: Bookmark::default() }).collect()
    }

    pub fn table(&self) -> &'static str {
        self.table.name
    }

    /// None at the end.
    pub async fn next(&mut self, store: &Store, limit: u64) -> Result<Option<Vec<Value>>> {
        let rows = store.dump(&self.table, Some(self.user), &mut self.bookmark, limit).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        let mut rows =
            Vec::from_iter(rows.into_iter().map(|row| Value::from(self.table.to_json(row))));
        if self.table.name == "mentions" {
            keep_known(store, self.user, &mut rows).await?;
        }
        if self.table.name == "user_lists" {
            add_members(store, self.ids, &mut rows).await?;
        }
        if self.ids == Ids::Strings {
            let cells = rows.iter_mut().filter_map(Value::as_object_mut).flatten();
            cells
                .filter(|(column, cell)| is_id(column) && cell.is_number())
                .for_each(|(_, cell)| *cell = cell.to_string().into());
        }
        Ok(Some(rows))
    }
}

fn is_id(column: &str) -> bool {
    matches!(column.rsplit('_').next(), Some("id" | "uid" | "tid" | "kid" | "position"))
}

/// Their rows are not the members' own, but the list's.
async fn add_members(store: &Store, ids: Ids, groups: &mut [Value]) -> Result<()> {
    let lists =
        Vec::from_iter(groups.iter().map(|row| GroupId(row["id"].as_i64().unwrap_or(0)).members()));
    let id = |user: &UserId| {
        if ids == Ids::Strings { user.to_string().into() } else { Value::from(user.0) }
    };
    for (row, members) in groups.iter_mut().zip(store.far_ends(&lists).await?) {
        row["members"] = members.as_slice().iter().map(id).collect();
    }
    Ok(())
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
