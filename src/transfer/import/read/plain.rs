//! The plain layout: users, follows and posts, told apart by their headers.

use super::row::{Row, Trouble};
use super::table::Layout;
use crate::transfer::import::{PostRecord, Stage, UserRecord};

pub(super) const LAYOUTS: [Layout; 3] = [
    Layout::new("posts", "tid", &["tid", "uid", "content", "timeline"], post),
    Layout::new("follows", "follow_uid", &["uid", "follow_uid"], follow),
    Layout::new("users", "uid", &["uid", "name"], user),
];

fn user(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let user = UserRecord {
        display_name: row.optional_text("display_name")?.unwrap_or_default(),
        bio: row.optional_text("bio")?.unwrap_or_default(),
        avatar_url: row.optional_text("avatar_url")?,
        created_at: row.optional("created_at", |text| row.time(text, None))?,
        ..UserRecord::new(row.id("uid")?, row.text("name")?)
    };
    stage.add_user(row.place, user);
    Ok(())
}

fn follow(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    stage.add_follow(row.place, row.id("uid")?, row.id("follow_uid")?);
    Ok(())
}

fn post(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let post = PostRecord {
        id: row.id("tid")?,
        author: row.id("uid")?,
        parent: row.optional_id("src_tid")?,
        // The word NULL could be someone's post; this could not.
        content: Some(row.text("content")?).filter(|content| content != "\\N").unwrap_or_default(),
        attachments: Vec::new(),
        created_at: row.get("timeline", |text| row.time(text, None))?,
    };
    Ok(stage.add_post(row.place, post, false)?)
}
