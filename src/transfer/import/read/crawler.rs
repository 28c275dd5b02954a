//! What the weibo-crawler tool saves. Its columns vary by version, so all go by name.

use std::borrow::Cow;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use jiff::tz::{TimeZone, offset};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, de::Error};
use serde_json::Value;

use super::id;
use super::row::{Row, Trouble};
use super::table::Layout;
use crate::config::ImportOptions;
use crate::model::{Attachment, AttachmentKind, PostId, UserId};
use crate::transfer::import::report::{Fault, Place};
use crate::transfer::import::{PostRecord, Stage, UserRecord};

static BEIJING: TimeZone = TimeZone::fixed(offset(8));

pub(super) const LAYOUTS: [Layout; 2] = [
    Layout { signs: &["正文"], required: &["id", "正文", "日期"], stage: csv_post },
    Layout {
        signs: &["用户id"], required: &["用户id", "昵称", "微博数"], stage: csv_user
    },
];

/// The columns of one post.
struct Columns {
    id: &'static str,
    text: &'static str,
    pictures: &'static str,
    videos: &'static str,
    time: &'static str,
    /// Later versions have it, and `time` may be just the day.
    full_time: &'static str,
    author: &'static str,
    author_name: &'static str,
}

macro_rules! columns {
    ($prefix:literal: $($field:ident $name:literal)*; $author:literal $author_name:literal) => {
        Columns { $($field: concat!($prefix, $name),)* author: $author, author_name: $author_name }
    };
}

const CSV: [Columns; 2] = [
    columns!("": id "id" text "正文" pictures "原始图片url" videos "视频url" time "日期" full_time "完整日期"; "用户id" "用户昵称"),
    columns!("源微博": id "id" text "正文" pictures "原始图片url" videos "视频url" time "日期" full_time "完整日期"; "源用户id" "源用户昵称"),
];
const JSON: [Columns; 2] = [
    columns!("": id "id" text "text" pictures "pics" videos "video_url" time "created_at" full_time "full_created_at"; "user_id" "screen_name"),
    columns!("retweet.": id "id" text "text" pictures "pics" videos "video_url" time "created_at" full_time "full_created_at"; "retweet.user_id" "retweet.screen_name"),
];

fn csv_post(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    // Some versions write the time of each crawl as a row of its own.
    if row.text("日期")?.is_empty()
        && row.get("id", |text| Ok(text.contains(':') && row.time(text, Some(&BEIJING)).is_ok()))?
    {
        return Ok(());
    }
    let author = match row.optional_id(CSV[0].author)? {
        Some(id) => nicknamed(id, row.text(CSV[0].author_name)?),
        None => author_from_path(row.path)?,
    };
    post_and_source(row, &CSV, author, stage)
}

/// The tool saves a user's posts as NAME/UID.csv.
fn author_from_path(path: &Path) -> Result<UserRecord, Fault> {
    let id = path.file_prefix().and_then(|name| id::parse(name.to_str()?).ok());
    let id = id.ok_or_else(|| {
        Fault::new(
            "id",
            "the author is known only from the file's path, which must be NAME/UID.csv",
        )
    })?;
    let path = std::path::absolute(path).unwrap_or_default();
    let name = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    Ok(nicknamed(UserId(id), name.into_owned()))
}

fn nicknamed(id: UserId, name: String) -> UserRecord {
    UserRecord { is_nickname: true, ..UserRecord::new(id, name) }
}

fn csv_user(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    profile(row, ["用户id", "昵称", "简介", "高清头像"], stage)
}

fn profile(
    row: &Row,
    [id, name, bio, avatar]: [&str; 4],
    stage: &mut Stage,
) -> Result<(), Trouble> {
    let user = UserRecord {
        bio: row.text(bio)?,
        avatar_url: row.optional_text(avatar)?,
        ..nicknamed(row.id(id)?, row.text(name)?)
    };
    stage.add_user(row.place, user);
    Ok(())
}

fn post_and_source(
    row: &Row,
    [own, quoted]: &[Columns; 2],
    author: UserRecord,
    stage: &mut Stage,
) -> Result<(), Trouble> {
    let source_id = row.optional_id(quoted.id)?;
    let mut found = vec![(post(row, own, author.id, source_id)?, author, false)];
    // A source with no author had been deleted, and its text is Weibo's notice of that.
    if let (Some(_), Some(id)) = (source_id, row.optional_id(quoted.author)?) {
        found.push((
            post(row, quoted, id, None)?,
            nicknamed(id, row.text(quoted.author_name)?),
            true,
        ));
    }
    for (post, author, is_quoted) in found {
        if stage.users.iter().rev().take(2).all(|(_, recent)| recent.id != author.id) {
            stage.add_user(row.place, author);
        }
        stage.add_post(row.place, post, is_quoted)?;
    }
    Ok(())
}

fn post(
    row: &Row,
    columns: &Columns,
    author: UserId,
    parent: Option<PostId>,
) -> Result<PostRecord, Fault> {
    let mut attachments = Vec::new();
    // A video's address may hold commas.
    for (column, separator, kind) in [
        (columns.pictures, ',', AttachmentKind::Image),
        (columns.videos, ';', AttachmentKind::Video),
    ] {
        let urls = row.optional_text(column)?.unwrap_or_default();
        let urls =
            urls.split(separator).map(str::trim).filter(|url| !url.is_empty() && *url != "无");
        attachments.extend(urls.map(|url| Attachment {
            kind,
            url: url.to_owned(),
            width: None,
            height: None,
            alt: String::new(),
        }));
    }
    let time = |text: &str| row.time(text, Some(&BEIJING));
    let created_at =
        row.optional(columns.full_time, time)?.map_or_else(|| row.get(columns.time, time), Ok)?;
    Ok(PostRecord {
        id: row.id(columns.id)?,
        author,
        parent,
        content: row.text(columns.text)?,
        attachments,
        created_at,
    })
}

/// Returns why the file is not the tool's, if it is not.
pub(super) fn read_json(
    path: &Path,
    file: File,
    options: &ImportOptions,
    stage: &mut Stage,
) -> anyhow::Result<Option<String>> {
    let place = Place { line: 0, ..stage.open(path.display().to_string(), "item") };
    let mut document = Document { path, options, stage, place, has_posts: false };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(file));
    json.deserialize_map(&mut document).and_then(|()| json.end())?;
    Ok((!document.has_posts).then(|| "it is JSON with no `weibo` list".into()))
}

/// Takes the posts one at a time, rather than the whole list into memory.
struct Document<'a> {
    path: &'a Path,
    options: &'a ImportOptions,
    stage: &'a mut Stage,
    place: Place,
    has_posts: bool,
}

impl Document<'_> {
    fn take<E: Error>(
        &mut self,
        item: &Value,
        stage: impl FnOnce(&Row, &mut Stage) -> Result<(), Trouble>,
    ) -> Result<(), E> {
        let cell =
            |column: &str| match column.split('.').try_fold(item, |value, key| value.get(key)) {
                None if column == JSON[0].text => Err("it is missing".to_owned()),
                None | Some(Value::Null) => Ok(Cow::Borrowed("")),
                Some(Value::String(text)) => Ok(Cow::Borrowed(text.as_str())),
                Some(Value::Number(number)) => Ok(Cow::Owned(number.to_string())),
                Some(_) => Err("it must be a string or a number".to_owned()),
            };
        match stage(
            &Row { place: self.place, path: self.path, options: self.options, cell: &cell },
            self.stage,
        ) {
            Ok(()) => {}
            Err(Trouble::Row(fault)) => self.stage.refuse(self.place, fault),
            Err(Trouble::Spool(error)) => return Err(E::custom(error)),
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Document<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object with a list of posts under `weibo`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut user = None;
        while let Some(key) = fields.next_key::<String>()? {
            match key.as_str() {
                "user" => user = Some(fields.next_value::<Value>()?),
                "weibo" => fields.next_value_seed(&mut *self)?,
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        self.place.line = 0;
        match user.filter(|_| self.has_posts) {
            Some(user) => self.take(&user, |row, stage| {
                profile(row, ["id", "screen_name", "description", "avatar_hd"], stage)
            }),
            None => Ok(()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut posts: A) -> Result<(), A::Error> {
        self.has_posts = true;
        while let Some(post) = posts.next_element::<Value>()? {
            self.place.line += 1;
            self.take(&post, |row, stage| {
                post_and_source(
                    row,
                    &JSON,
                    nicknamed(row.id(JSON[0].author)?, row.text(JSON[0].author_name)?),
                    stage,
                )
            })?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Document<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, list: D) -> Result<(), D::Error> {
        list.deserialize_seq(self)
    }
}
