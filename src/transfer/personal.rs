//! One person's rows, under the name of each table, and no secrets.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io::Write;

use anyhow::Context;
use serde_json::Value;

use crate::model::{
    Circle, CommunityId, GroupId, Mark, Memberships, PostId, Relation, Result, Sight, User, UserId,
    quote,
};
use crate::store::{Database, FORMAT, OwnerCursor, Store, StoredTable, tables};

/// A post can take most of a megabyte.
const POSTS_AT_ONCE: usize = 16;

/// From one snapshot. `open` is called once the user is known to exist.
pub async fn write<W: Write>(
    database: &Database,
    name: &str,
    open: impl FnOnce() -> anyhow::Result<W>,
) -> anyhow::Result<()> {
    let snapshot = database.snapshot().await?;
    let user = snapshot
        .user_named(name)
        .await?
        .with_context(|| format!("there is no user named {}", quote(name)))?;
    let (mut document, mut output) = (Document::of(user.id), open()?);
    while let Some(piece) = document.next(&snapshot).await? {
        output.write_all(piece.as_bytes())?;
    }
    Ok(output.flush()?)
}

/// One JSON object, in pieces that each hold a page of rows at most.
pub struct Document {
    unfinished: VecDeque<Pages>,
    has_begun: bool,
    /// Whether the first unfinished table has had a row.
    has_rows: bool,
}

impl Document {
    pub fn of(user: UserId) -> Self {
        let personal = tables().into_iter().filter(StoredTable::is_personal);
        let pages = personal.map(|table| Pages { table, user, cursor: OwnerCursor::new(user) });
        Self { unfinished: pages.collect(), has_begun: false, has_rows: false }
    }

    /// None at the end.
    pub async fn next(&mut self, store: &Store) -> Result<Option<String>> {
        if !std::mem::replace(&mut self.has_begun, true) {
            return Ok(Some(format!(r#"{{"format":{FORMAT}{}"#, self.next_opening())));
        }
        let Some(pages) = self.unfinished.front_mut() else { return Ok(None) };
        let Some(rows) = pages.next(store).await? else {
            self.unfinished.pop_front();
            self.has_rows = false;
            return Ok(Some(format!("]{}", self.next_opening())));
        };
        let line = |row| {
            let separator = if std::mem::replace(&mut self.has_rows, true) { "," } else { "" };
            format!("{separator}\n{row}")
        };
        Ok(Some(rows.iter().map(line).collect()))
    }

    /// Opens the next table, or closes the object.
    fn next_opening(&self) -> String {
        match self.unfinished.front() {
            Some(pages) => format!(",\n\"{}\":[", pages.table.name),
            None => "}\n".to_owned(),
        }
    }
}

/// A user's rows in one table.
struct Pages {
    table: StoredTable,
    user: UserId,
    cursor: OwnerCursor,
}

impl Pages {
    /// None at the end.
    async fn next(&mut self, store: &Store) -> Result<Option<Vec<Value>>> {
        let rows = store.own_rows(&self.table, &mut self.cursor).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        let mut rows =
            Vec::from_iter(rows.into_iter().map(|row| Value::from(self.table.to_json(row))));
        if self.table.name == "mentions" {
            keep_known(store, self.user, &mut rows).await?;
        }
        if self.table.name == "user_lists" {
            add_members(store, &mut rows).await?;
        }
        if self.table.name == "memberships" {
            add_communities(store, self.user, &mut rows).await?;
        }
        if ["likes", "votes"].contains(&self.table.name) {
            explain_marks(store, self.table.name, &mut rows).await?;
        }
        add_names(store, &mut rows).await?;
        // JavaScript would round the numbers.
        let cells = rows.iter_mut().filter_map(Value::as_object_mut).flatten();
        cells
            .filter(|(column, cell)| is_id(column) && cell.is_number())
            .for_each(|(_, cell)| *cell = cell.to_string().into());
        Ok(Some(rows))
    }
}

fn is_id(column: &str) -> bool {
    matches!(column.rsplit('_').next(), Some("id" | "uid" | "tid" | "kid" | "position"))
}

/// Puts `follow_name` beside `follow_uid`, and so on.
async fn add_names(store: &Store, rows: &mut [Value]) -> Result<()> {
    let others = |row: &Value| {
        let cells = row.as_object().into_iter().flatten();
        Vec::from_iter(cells.filter_map(|(column, cell)| {
            Some((format!("{}_name", column.strip_suffix("_uid")?), UserId(cell.as_i64()?)))
        }))
    };
    let users = store.users(&Vec::from_iter(rows.iter().flat_map(others).map(|it| it.1))).await?;
    let names = HashMap::<_, _>::from_iter(
        users.into_iter().filter(User::exists).map(|it| (it.id, it.name)),
    );
    for row in rows {
        for (column, user) in others(row) {
            row[column] = names.get(&user).cloned().into();
        }
    }
    Ok(())
}

/// Puts a like's `emoji`, or the numbers of a vote's `choices`, in the place of its mark.
async fn explain_marks(store: &Store, table: &str, rows: &mut [Value]) -> Result<()> {
    let emoji = store.emoji().await?;
    for row in rows.iter_mut().filter_map(Value::as_object_mut) {
        let mark = Mark(row.remove("mark").and_then(|it| it.as_i64()).unwrap_or(0) as i16);
        match table {
            "likes" => row.insert("emoji".into(), emoji.named(mark).map(|it| &**it).into()),
            _ => row.insert("choices".into(), mark.options().map(|it| it + 1).collect()),
        };
    }
    Ok(())
}

/// Their rows are not the members' own, but the list's.
async fn add_members(store: &Store, groups: &mut [Value]) -> Result<()> {
    let lists =
        Vec::from_iter(groups.iter().map(|row| GroupId(row["id"].as_i64().unwrap_or(0)).members()));
    for (row, members) in groups.iter_mut().zip(store.far_ends(&lists).await?) {
        let mut members = store.users(members.as_slice()).await?;
        members.sort_unstable_by_key(|it| it.id);
        row["members"] = members.iter().map(|it| it.id.to_string()).collect();
        row["member_names"] = members.into_iter().map(|it| it.name).collect();
    }
    Ok(())
}

/// With their names. A ban from one that is secret would tell of it.
async fn add_communities(store: &Store, user: UserId, rows: &mut Vec<Value>) -> Result<()> {
    let id = |row: &Value| CommunityId(row["community_id"].as_i64().unwrap_or(0));
    let own = Memberships::from_iter(store.memberships_of(&[user]).await?);
    let communities = store.communities(&Vec::from_iter(rows.iter().map(id))).await?;
    rows.retain_mut(|row| {
        let known =
            communities.iter().find(|it| it.id == id(row) && it.is_known_to(own.standing(it.id)));
        known.map(|it| row["community_name"] = it.name.clone().into()).is_some()
    });
    Ok(())
}

/// A post can mention someone who is not in its audience.
async fn keep_known(store: &Store, user: UserId, mentions: &mut Vec<Value>) -> Result<()> {
    let post = |row: &Value| row["tid"].as_i64().map(PostId);
    let keys = [Circle::Blockers, Relation::Follow.into(), Circle::Mutuals].map(|it| (it, user));
    let mut sets = store.related(&keys).await?;
    let [blockers, followed, mutuals] = keys.map(|key| sets.remove(&key).unwrap_or_default());
    let memberships = store.memberships_of(&[user]).await?.into_iter().collect();
    let sight =
        Sight { viewer: Some(user), blockers, followed, mutuals, memberships, ..Sight::default() };
    let mut known = HashSet::new();
    for ids in Vec::from_iter(mentions.iter().filter_map(post)).chunks(POSTS_AT_ONCE) {
        let posts = store.posts(ids).await?;
        let authors = store.users(&Vec::from_iter(posts.iter().filter_map(|it| it.author))).await?;
        let private = Vec::from_iter(authors.iter().filter(|it| it.is_private).map(|it| it.id));
        let sight = Sight { private: private.into(), ..sight.clone() };
        known.extend(posts.iter().filter(|it| sight.knows(it)).map(|it| it.id));
    }
    mentions.retain(|row| post(row).is_some_and(|post| known.contains(&post)));
    Ok(())
}
