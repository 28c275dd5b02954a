//! The plain layout: users, follows and posts as CSV, told apart by their headers.

use std::path::Path;

use anyhow::bail;
use csv::{ByteRecord, ReaderBuilder};

use super::report::{Fault, Place};
use super::{PostRecord, Stage, UserRecord, value};
use crate::model::{PostId, UserId};

struct Row<'a> {
    header: &'a [String],
    cells: &'a ByteRecord,
}

impl Row<'_> {
    fn get<T>(
        &self,
        column: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, Fault> {
        let cell =
            self.header.iter().position(|name| name == column).and_then(|at| self.cells.get(at));
        let text = str::from_utf8(cell.unwrap_or_default())
            .map_err(|_| Fault::new(column, "it is not UTF-8"))?;
        read(text).map_err(|cause| Fault::new(column, cause))
    }

    fn text(&self, column: &str) -> Result<String, Fault> {
        self.get(column, |text| Ok(text.to_owned()))
    }

    fn user(&self) -> Result<UserRecord, Fault> {
        Ok(UserRecord {
            id: UserId(self.get("uid", value::id)?),
            name: self.text("name")?,
            display_name: self.text("display_name")?,
            bio: self.text("bio")?,
            created_at: None,
        })
    }

    fn follow(&self) -> Result<(UserId, UserId), Fault> {
        Ok((UserId(self.get("uid", value::id)?), UserId(self.get("follow_uid", value::id)?)))
    }

    fn post(&self) -> Result<PostRecord, Fault> {
        Ok(PostRecord {
            id: PostId(self.get("tid", value::id)?),
            author: UserId(self.get("uid", value::id)?),
            parent: self.get("src_tid", value::optional_id)?.map(PostId),
            content: self.text("content")?,
            created_at: self.get("timeline", value::time)?,
        })
    }
}

pub(super) fn read(path: &Path, stage: &mut Stage) -> anyhow::Result<()> {
    let mut reader = ReaderBuilder::new().flexible(true).from_path(path)?;
    let header: Vec<String> = reader.headers()?.iter().map(str::to_owned).collect();
    let has = |column: &&str| header.iter().any(|name| name == column);
    let columns: &[&str] = match () {
        () if has(&"tid") || has(&"content") => &["tid", "uid", "content", "timeline"],
        () if has(&"follow_uid") => &["follow_uid", "uid"],
        () => &["name", "uid"],
    };
    if let Some(missing) = columns.iter().find(|column| !has(column)) {
        bail!("line 1 has no column {missing}");
    }

    let (file, mut cells) = (stage.open(path.display().to_string()), ByteRecord::new());
    while reader.read_byte_record(&mut cells)? {
        let place = Place { line: cells.position().map_or(0, |at| at.line() as u32), ..file };
        let row = Row { header: &header, cells: &cells };
        let outcome = match columns[0] {
            _ if cells.len() > header.len() => {
                Err(Fault::new(&cells.len().to_string(), "the header has fewer columns"))
            }
            "tid" => row.post().map(|post| stage.add_post(place, post)),
            "name" => row.user().map(|user| stage.add_user(place, user)).map(Ok),
            _ => row.follow().map(|(user, target)| stage.add_follow(place, user, target)).map(Ok),
        };
        match outcome {
            Ok(spooled) => spooled?,
            Err(fault) => stage.refuse(place, fault),
        }
    }
    Ok(())
}
