//! Which version of a tool wrote a row. Some versions left new columns out of the header, and all
//! append to a file without mending its header, so a row's own shape has the last word.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use csv::ByteRecord;

use crate::transfer::import::read::table::OwnColumns;

/// Each version has some of these, in this order. A repost's row then has its source's.
const CRAWLER: [&str; 18] = [
    "id",
    "bid",
    "正文",
    "头条文章url",
    "原始图片url",
    "视频url",
    "live_photo视频url",
    "位置",
    "日期",
    "工具",
    "点赞数",
    "评论数",
    "转发数",
    "话题",
    "@用户",
    "完整日期",
    "是否编辑过",
    "编辑次数",
];
const BEFORE_SOURCE: [&str; 3] = ["是否原创", "源用户id", "源用户昵称"];
const OF_SOURCE: &str = "源微博";

/// Later versions have more at the end.
const SEARCH: [&str; 17] = [
    "id",
    "bid",
    "user_id",
    "用户昵称",
    "微博正文",
    "头条文章url",
    "发布位置",
    "艾特用户",
    "话题",
    "转发数",
    "评论数",
    "点赞数",
    "发布时间",
    "发布工具",
    "微博图片url",
    "微博视频url",
    "retweet_id",
];

struct Cells<'a>(&'a ByteRecord);

impl Cells<'_> {
    fn get(&self, at: usize) -> &[u8] {
        self.0.get(at).unwrap_or_default().trim_ascii()
    }

    /// A spreadsheet may have written it as `7.0`.
    fn is_count(&self, at: usize) -> bool {
        str::from_utf8(self.get(at)).is_ok_and(|cell| cell.parse::<f64>().is_ok())
    }

    fn is_time(&self, at: usize) -> bool {
        let numbers = self.get(at).split(|byte| !byte.is_ascii_digit()).filter(|it| !it.is_empty());
        self.get(at).first().is_some_and(u8::is_ascii_digit) && numbers.count() >= 3
    }

    /// Which of these places has the time, going by the three counts that start `offset` from it.
    fn time_among(&self, places: RangeInclusive<usize>, offset: isize) -> Option<usize> {
        let counts = |&at: &usize| {
            (offset..offset + 3).filter(|&by| self.is_count(at.saturating_add_signed(by))).count()
        };
        places.filter(|at| self.is_time(*at) && counts(at) > 0).max_by_key(counts)
    }

    fn is_flag(&self, at: usize) -> bool {
        ["true", "false"].iter().any(|flag| self.get(at).eq_ignore_ascii_case(flag.as_bytes()))
    }

    fn may_be_addresses(&self, at: usize) -> bool {
        let cell = self.get(at);
        cell.is_empty()
            || ["http", "[", "无"].iter().any(|start| cell.starts_with(start.as_bytes()))
    }
}

/// Names each version's columns once, however many rows it wrote.
fn by_version<V: Copy + Ord + 'static>(
    version_of: impl Fn(&ByteRecord) -> Option<V> + 'static,
    columns: fn(V) -> Rc<[String]>,
) -> OwnColumns {
    let mut named: BTreeMap<V, Rc<[String]>> = BTreeMap::new();
    Box::new(move |row: &ByteRecord| {
        let version = version_of(row)?;
        Some(Rc::clone(named.entry(version).or_insert_with(|| columns(version))))
    })
}

/// None if the header is a fork's.
pub fn of_crawler(header: &[String]) -> Option<OwnColumns> {
    let mut known = CRAWLER.iter();
    let mut own = header.iter().take_while(|name| !["", BEFORE_SOURCE[0]].contains(&name.as_str()));
    let is_stock = |name: &String| {
        let name = name.trim_start_matches(OF_SOURCE);
        name.is_empty() || CRAWLER.contains(&name) || BEFORE_SOURCE.contains(&name)
    };
    if !own.all(|name| known.any(|known| known == name))
        || !header.iter().all(is_stock)
        || header.get(1)? != "bid"
    {
        return None;
    }
    let has_article = header.iter().any(|name| name == "头条文章url");
    let time_without_article =
        header.iter().position(|name| name == "日期").filter(|_| !has_article);
    Some(by_version(
        move |row: &ByteRecord| crawler_version(row, time_without_article),
        crawler_columns,
    ))
}

/// Whether the row has an article, live photos, a full time, and edits. None if it fits no version.
fn crawler_version(row: &ByteRecord, time_without_article: Option<usize>) -> Option<[bool; 4]> {
    let cells = Cells(row);
    let time = cells.time_among(6..=8, 2)?;
    (3..time - 1).all(|at| cells.may_be_addresses(at)).then_some(())?;
    let has_full_time = cells.is_time(time + 7);
    // `False,0` says that it was never edited, unless a source's author and id follow.
    let next = time + 7 + usize::from(has_full_time);
    let has_edits = cells.is_flag(next)
        && cells.is_count(next + 1)
        && (cells.is_flag(next + 2) || cells.get(next + 3).is_empty());
    let lacks_article = time_without_article == Some(time);
    let has_live_photos = time > 7 || time > 6 && lacks_article;
    Some([time > 6 && !lacks_article, has_live_photos, has_full_time, has_edits])
}

fn crawler_columns(
    [has_article, has_live_photos, has_full_time, has_edits]: [bool; 4],
) -> Rc<[String]> {
    let own = CRAWLER.into_iter().filter(|&name| match name {
        "头条文章url" => has_article,
        "live_photo视频url" => has_live_photos,
        "完整日期" => has_full_time,
        "是否编辑过" | "编辑次数" => has_edits,
        _ => true,
    });
    let of_source = own.clone().map(|name| format!("{OF_SOURCE}{name}"));
    own.chain(BEFORE_SOURCE).map(str::to_owned).chain(of_source).collect()
}

pub fn of_search(header: &[String]) -> Option<OwnColumns> {
    let is_header =
        |has_article| search_names(has_article).zip(header).all(|(ours, name)| ours == name);
    (is_header(true) || is_header(false)).then(|| by_version(search_version, search_columns))
}

/// Whether the row has an article, and how many cells. None if it fits no version.
fn search_version(row: &ByteRecord) -> Option<(bool, usize)> {
    let cells = Cells(row);
    let time = cells.time_among(11..=12, -3)?;
    (time == 11 || cells.may_be_addresses(5)).then_some((time == 12, row.len()))
}

fn search_columns((has_article, width): (bool, usize)) -> Rc<[String]> {
    let names = search_names(has_article).chain(std::iter::repeat("later"));
    names.take(width).map(str::to_owned).collect()
}

fn search_names(has_article: bool) -> impl Iterator<Item = &'static str> {
    SEARCH.into_iter().filter(move |&name| has_article || name != "头条文章url")
}
