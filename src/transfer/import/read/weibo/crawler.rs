//! weibo-crawler's tables.

use std::path::Path;

use super::post::{BEIJING, Columns, nicknamed, post_and_source, profile};
use super::versions;
use crate::model::UserId;
use crate::transfer::import::read::id;
use crate::transfer::import::read::row::{Row, Trouble};
use crate::transfer::import::read::table::Layout;
use crate::transfer::import::report::Fault;
use crate::transfer::import::{Naming, Stage, UserRecord};

pub const POSTS: Layout = Layout {
    own_columns: versions::of_crawler,
    ..Layout::new("weibo-crawler's posts", "正文", &["id", "正文", "日期"], post)
};
pub const USERS: Layout = Layout::new(
    "weibo-crawler's users",
    "用户id",
    &["用户id", "昵称", "微博数"],
    |row, stage| profile(row, ["用户id", "昵称", "简介", "高清头像"], stage),
);

macro_rules! columns {
    ($post:literal, $user:literal) => {
        Columns {
            id: concat!($post, "id"),
            text: concat!($post, "正文"),
            pictures: concat!($post, "原始图片url"),
            videos: concat!($post, "视频url"),
            live_photos: Some(concat!($post, "live_photo视频url")),
            links: None,
            time: concat!($post, "日期"),
            full_time: Some(concat!($post, "完整日期")),
            author: concat!($user, "id"),
            author_name: concat!($user, "昵称"),
        }
    };
}

const COLUMNS: [Columns; 2] = [columns!("", "用户"), columns!("源微博", "源用户")];

fn post(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    // Some versions write the time of each crawl as a row of its own.
    if row.text("日期")?.is_empty()
        && row.get("id", |text| Ok(text.contains(':') && row.time(text, Some(&BEIJING)).is_ok()))?
    {
        return Ok(());
    }
    post_and_source(row, &COLUMNS, author(row)?, stage)
}

/// The tool saves a user's posts as NAME/UID.csv or UID/UID.csv. Forks add columns for the author.
fn author(row: &Row) -> Result<UserRecord, Fault> {
    let (path, name) = (row.file.path, row.text(COLUMNS[0].author_name)?);
    let owner = path.file_prefix().and_then(|name| id::parse(name.to_str()?).ok()).map(UserId);
    let given = row
        .optional_id(COLUMNS[0].author)?
        .map_or_else(|| row.optional_id("uid"), |id| Ok(Some(id)))?;
    let id = given.or(owner).ok_or_else(|| {
        Fault::new(
            "id",
            "the author is known only from the file's path, which must be NAME/UID.csv",
        )
    })?;
    if !name.is_empty() {
        return Ok(nicknamed(id, name));
    }
    Ok(match folder_name(path) {
        name if owner == Some(id) && name != id.to_string() && !name.is_empty() => {
            UserRecord { naming: Naming::Folder, ..UserRecord::new(id, name) }
        }
        _ => UserRecord { naming: Naming::Unknown, ..UserRecord::new(id, format!("user{id}")) },
    })
}

fn folder_name(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_default();
    path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
}
