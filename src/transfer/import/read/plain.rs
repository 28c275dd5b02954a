//! The plain layout: users, follows and posts, told apart by their headers.

use super::id;
use super::row::{Row, Trouble};
use super::table::Layout;
use crate::model::UserId;
use crate::transfer::import::external::is_stand_in;
use crate::transfer::import::report::Fault;
use crate::transfer::import::{PostRecord, Stage, UserRecord};

pub(super) const LAYOUTS: [Layout; 8] = [
    Layout::new("posts", "tid", &["tid", "uid", "content", "timeline"], |row, stage| {
        post(row, row.id("uid")?, stage)
    }),
    Layout::new("follows", "follow_uid", &["uid", "follow_uid"], follow),
    Layout::new("follows", "follow_external_id", &["uid", "follow_external_id"], |row, stage| {
        external_follow(row, row.id("uid")?, stage)
    }),
    Layout::new("users", "uid", &["uid", "name"], |row, stage| user(row, row.id("uid")?, stage)),
    Layout::new("posts", "tid", &["tid", "external_id", "content", "timeline"], |row, stage| {
        post(row, known_as(row, "external_id", stage)?, stage)
    }),
    Layout::new(
        "follows",
        "follow_external_id",
        &["external_id", "follow_external_id"],
        |row, stage| external_follow(row, known_as(row, "external_id", stage)?, stage),
    ),
    Layout::new("users", "external_id", &["external_id", "name"], external_user),
    Layout::new("users", "external_id", &["external_id", "display_name"], external_user),
];

fn known_as(row: &Row, column: &str, stage: &mut Stage) -> Result<UserId, Fault> {
    Ok(stage.external_ids.stand_in(row.get(column, id::external)?))
}

fn external_user(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    match row.optional_id("uid")? {
        Some(id) => user(row, id, stage),
        None => user(row, known_as(row, "external_id", stage)?, stage),
    }
}

fn external_follow(row: &Row, user: UserId, stage: &mut Stage) -> Result<(), Trouble> {
    let target = known_as(row, "follow_external_id", stage)?;
    stage.add_follow(row.place, user, target);
    Ok(())
}

fn user(row: &Row, id: UserId, stage: &mut Stage) -> Result<(), Trouble> {
    // Someone with a number may be called NULL; for others, a display name will do.
    let name = if is_stand_in(id) {
        row.optional_text("name")?.unwrap_or_default()
    } else {
        row.text("name")?
    };
    let display_name = row.optional_text("display_name")?.unwrap_or_default();
    // Or a line of totals would pass for a user.
    if is_stand_in(id) && name.trim().is_empty() && display_name.trim().is_empty() {
        return Err(Fault::new("name", "the name and the display name are both blank").into());
    }
    let user = UserRecord {
        display_name,
        bio: row.optional_text("bio")?.unwrap_or_default(),
        avatar_url: row.optional_text("avatar_url")?,
        created_at: row.optional("created_at", |text| row.time(text, None))?,
        external_id: row.optional("external_id", id::external)?,
        ..UserRecord::new(id, name)
    };
    stage.add_user(row.place, user);
    Ok(())
}

fn follow(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    stage.add_follow(row.place, row.id("uid")?, row.id("follow_uid")?);
    Ok(())
}

fn post(row: &Row, author: UserId, stage: &mut Stage) -> Result<(), Trouble> {
    let post = PostRecord {
        id: row.id("tid")?,
        author,
        parent: row.optional_id("src_tid")?,
        // The word NULL could be someone's post; this could not.
        content: Some(row.text("content")?).filter(|content| content != "\\N").unwrap_or_default(),
        attachments: Vec::new(),
        created_at: row.get("timeline", |text| row.time(text, None))?,
    };
    Ok(stage.add_post(row.place, post, false)?)
}
