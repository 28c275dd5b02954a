//! The names in a header: what they are read as, and those that must not be passed over.

use anyhow::bail;
use csv::ByteRecord;

use super::row::Source;
use crate::model::quote;

/// Any table of the plain layout may have these.
const ALWAYS_KNOWN: [&str; 4] = ["created_at", "updated_at", "deleted_at", "escaped"];

/// A column whose name holds one of these may say that its row is not for everyone.
const RESTRICTING_PARTS: [&str; 47] = [
    "visib",
    "priva",
    "public",
    "publish",
    "draft",
    "status",
    "hidden",
    "delet",
    "remov",
    "archiv",
    "protect",
    "restrict",
    "secret",
    "audience",
    "suspen",
    "banned",
    "block",
    "disabl",
    "deactiv",
    "approv",
    "pending",
    "request",
    "accept",
    "moderat",
    "spam",
    "flagged",
    "schedul",
    "send_at",
    "post_at",
    "embargo",
    "expir",
    "unlisted",
    "confirm",
    "permission",
    "anonym",
    "trash",
    "discard",
    "shadow",
    "communit",
    "可见",
    "私密",
    "状态",
    "删除",
    "权限",
    "隐藏",
    "草稿",
    "屏蔽",
];
/// These do only as whole words.
const RESTRICTING_WORDS: [&str; 17] = [
    "state",
    "scope",
    "access",
    "active",
    "live",
    "enabled",
    "locked",
    "islocked",
    "isactive",
    "only",
    "hide",
    "direct",
    "ban",
    "acl",
    "circle",
    "group",
    "recipient",
];

/// And these do in a table of posts, where they may name a private community.
const PLACE_WORDS: [&str; 9] =
    ["class", "classroom", "course", "club", "team", "channel", "forum", "room", "space"];

pub(super) fn name_of(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    text.trim().trim_matches(['"', '`', '\u{feff}']).trim().to_lowercase().replace([' ', '-'], "_")
}

impl Source<'_> {
    /// The file's name, in small letters and without its extensions.
    pub(super) fn stem(&self) -> String {
        self.path.file_prefix().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// After `--column`. One that is to be ignored gets a name that nothing reads.
    pub(super) fn header(&self, cells: &ByteRecord) -> Vec<String> {
        let (stem, options) = (self.stem(), self.options);
        let read_as = |name: String| {
            let renamed = |given: &str| {
                options
                    .columns
                    .iter()
                    .find(|it| name_of(it.0.as_bytes()) == given)
                    .map(|it| it.1.clone())
            };
            let ignored = |given: &str| {
                options
                    .ignored_columns
                    .iter()
                    .any(|it| name_of(it.as_bytes()) == given)
                    .then(|| "-".to_owned())
            };
            let own = name_of(format!("{stem}.{name}").as_bytes());
            [&own, &name]
                .into_iter()
                .find_map(|it| renamed(it).or_else(|| ignored(it)))
                .unwrap_or_else(|| name.clone())
        };
        cells.iter().map(name_of).map(read_as).collect()
    }
}

/// The columns that are not read. It fails if one of them may keep a row from someone.
pub(super) fn unknown_among<'a>(
    header: &'a [String],
    table: &str,
    own: &[&str],
) -> anyhow::Result<Vec<&'a str>> {
    let known = Vec::from_iter(own.iter().flat_map(|it| it.split('|')).chain(ALWAYS_KNOWN));
    if let Some(name) = known.iter().find(|&name| header.iter().filter(|it| it == name).count() > 1)
    {
        bail!("it has more than one column {name}");
    }
    let unknown = Vec::from_iter(
        header
            .iter()
            .map(String::as_str)
            .filter(|it| !["", "-"].contains(it) && !known.contains(it)),
    );
    let has_audiences = known.contains(&"audience");
    let restricts = |name: &&&str| {
        RESTRICTING_PARTS.iter().any(|it| name.contains(it))
            || name.split('_').any(|it| RESTRICTING_WORDS.contains(&it))
            || has_audiences && name.split('_').any(|it| PLACE_WORDS.contains(&it))
    };
    if let Some(name) = unknown.iter().find(restricts) {
        let ours = [
            "audience",
            "state",
            "is_draft",
            "is_private",
            "is_suspended",
            "is_removed",
            "deleted_at",
            "publish_at",
            "community_external_id",
        ];
        let ours = Vec::from_iter(ours.into_iter().filter(|it| known.contains(it)));
        bail!(
            "its column {} looks as if it restricts who sees a row, and no column of {table} has that \
             name. Read it as one of {} with --column {name}=OURS, and say with --value if its words \
             mean something else; or leave it out with --ignore-column {name}",
            quote(name),
            ours.join(", "),
        );
    }
    Ok(unknown)
}
