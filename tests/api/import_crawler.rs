//! `tidings import` of what weibo-crawler and weibo-search save.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{TestApp, TestDatabase, csv_folder};

/// Names its author only in its path.
const EARLY: &str = "\u{feff}id,bid,正文,原始图片url,视频url,位置,日期,点赞数\n\
    101\t,Ab,#天气# 晴,\"https://example.com/a.jpg,https://example.com/b.jpg\",\
    \"https://example.com/v.mp4?size=1,2\",,2020-01-02,7\n";
/// Starts with the time of the crawl.
const LATE: &str = "\u{feff}id,正文,日期,完整日期,是否原创,源用户id,源用户昵称,\
    源微博id,源微博正文,源微博原始图片url,源微博日期,源微博完整日期\n\
    2020-02-01 10:00:00\n\
    201,转发,2020-01-03,2020-01-03 09:30:00,False,33,王五,\
    31,原文,https://example.com/c.jpg,2020-01-01,2020-01-01 08:00:00\n\
    202,可惜,2020-01-04,2020-01-04 09:30:00,False,,,32,抱歉，此微博已被作者删除。,,,\n\
    203,看看,2020-01-05,2020-01-05 09:30:00,False,11,张三,101,#天气#…,,2020-01-02,\n";

fn tree() -> TempDir {
    let json = json!({
        "user": { "id": "22", "screen_name": "李四", "description": "简介" },
        "weibo": [
            {
                "id": 201, "user_id": 22, "screen_name": "李四", "text": "转发",
                "created_at": "2020-01-03T09:30:00",
                "retweet": {
                    "id": 31, "user_id": 33, "screen_name": "王五", "text": "原文",
                    "created_at": "2020-01-01T08:00:00",
                },
            },
            {
                "id": 204, "user_id": 22, "screen_name": "李四", "text": "图",
                "pics": "https://example.com/d.jpg", "video_url": "",
                "created_at": "2020-01-06T09:30:00",
            },
        ],
    });
    let folder = csv_folder(&[("README.md", "# Notes\n"), ("README.txt", "Crawled in 2020.\n")]);
    for (name, file, text) in [
        ("张三", "11.csv", EARLY),
        ("李四", "22.csv", LATE),
        ("李四", "22.json", &json.to_string()),
    ] {
        fs::create_dir_all(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join(file), text).unwrap();
    }
    folder
}

#[tokio::test]
async fn a_tree_of_several_versions_gives_each_post_once() {
    let (db, folder) = (TestDatabase::new().await, tree());

    let report = db.run(&["import", folder.path().to_str().unwrap()]).await.succeeds();

    assert!(report.contains("README.txt was passed over"), "{report}");
    assert!(report.contains("Posts: 6 added"), "{report}");
    let tids = db.ints("SELECT tid FROM posts ORDER BY tid").await;
    assert_eq!(tids, [31, 32, 101, 201, 202, 203, 204]);
    db.assert_consistent().await;

    let app = TestApp::on(db, &[]).await;
    let reader = app.anonymous();
    let image =
        |name: &str| json!({ "kind": "IMAGE", "url": format!("https://example.com/{name}") });
    let video = json!({ "kind": "VIDEO", "url": "https://example.com/v.mp4?size=1,2" });
    for (tid, author, content, time, attachments) in [
        (31, "王五", "原文", "01T00:00", vec![image("c.jpg")]),
        (101, "张三", "#天气# 晴", "01T16:00", vec![image("a.jpg"), image("b.jpg"), video]),
        (201, "李四", "转发", "03T01:30", vec![]),
        (204, "李四", "图", "06T01:30", vec![image("d.jpg")]),
    ] {
        let fields = "author { name } content createdAt attachments { kind url }";
        let expected = json!({
            "author": { "name": author }, "content": content,
            "createdAt": format!("2020-01-{time}:00.000Z"), "attachments": attachments,
        });
        assert_eq!(reader.fetch("post", tid, fields).await, expected);
    }
    for (tid, source) in [
        (201, json!({ "tid": "31", "unavailable": null, "author": { "uid": "33" } })),
        (202, json!({ "tid": "32", "unavailable": "DELETED", "author": null })),
        (203, json!({ "tid": "101", "unavailable": null, "author": { "uid": "11" } })),
    ] {
        let post = reader.fetch("post", tid, "srcPost { tid unavailable author { uid } }").await;
        assert_eq!(post["srcPost"], source);
    }
    assert_eq!(reader.fetch("user", 22, "bio").await["bio"], "简介");
}

#[tokio::test]
async fn one_file_is_known_by_its_content() {
    let (db, folder) = (TestDatabase::new().await, tree());
    let path = folder.path().join("saved");
    fs::rename(folder.path().join("李四/22.json"), &path).unwrap();

    db.run(&["import", path.to_str().unwrap()]).await.succeeds();

    assert_eq!(db.ints("SELECT tid FROM posts ORDER BY tid").await, [31, 201, 204]);
}

/// Imports the files, and then again to no effect. Returns the first report, and the posts that
/// are not deleted, each as `tid<source name time: text | attachments`.
async fn imported(files: &[(&str, &str)]) -> (String, Vec<String>) {
    let (db, folder) = (TestDatabase::new().await, csv_folder(files));
    let command = ["import", folder.path().to_str().unwrap()];
    let report = db.run(&command).await.succeeds();
    let again = db.run(&command).await.succeeds();
    assert_eq!(again.matches(": 0 added").count(), 3, "{again}");
    assert!(!again.contains("other text"), "{again}");

    let tids = db.ints("SELECT tid FROM posts WHERE state = 0 ORDER BY tid").await;
    let (app, mut posts) = (TestApp::on(db, &[]).await, Vec::new());
    for tid in tids {
        let fields = "srcPost { tid } author { name } createdAt content attachments { kind url }";
        let post = app.anonymous().fetch("post", tid, fields).await;
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let source = post["srcPost"].get("tid").map(|tid| format!("<{}", text(tid)));
        let (name, time) = (text(&post["author"]["name"]), text(&post["createdAt"]));
        let (source, content) = (source.unwrap_or_default(), text(&post["content"]));
        let mut line = format!("{tid}{source} {name} {}: {content}", &time[11..16]);
        for it in post["attachments"].as_array().unwrap() {
            line += &format!(" | {} {}", text(&it["kind"]), text(&it["url"]));
        }
        posts.push(line);
    }
    (report, posts)
}

/// What the versions from the oldest to the newest have between the text and the place, and after
/// the mentions.
const VERSIONS: [(&str, &str); 5] = [
    ("原始图片url,视频url", ""),
    ("头条文章url,原始图片url,视频url", ""),
    ("头条文章url,原始图片url,视频url", ",完整日期"),
    ("头条文章url,原始图片url,视频url,Live Photo视频url", ",完整日期"),
    ("头条文章url,原始图片url,视频url,Live Photo视频url", ",完整日期,是否编辑过,编辑次数"),
];

fn columns(version: usize) -> String {
    let (media, late) = VERSIONS[version];
    format!("id,bid,正文,{media},位置,日期,工具,点赞数,评论数,转发数,话题,@用户{late}")
}

fn header(version: usize) -> String {
    let own = columns(version);
    format!("\u{feff}{own},是否原创,源用户id,源用户昵称,源微博{}\n", own.replace(',', ",源微博"))
}

fn cells(version: usize, tid: usize) -> String {
    let cell = |column| match column {
        "id" => format!("{tid}\t"),
        "正文" => format!("文{tid}"),
        "原始图片url" => format!("https://a.cn/{tid}.jpg"),
        "Live Photo视频url" => format!("https://a.cn/{tid}.mov"),
        "位置" => "798艺术区".into(),
        "日期" => "2022-05-06".into(),
        "完整日期" => "2022-05-06 17:30:00".into(),
        "是否编辑过" => "False".into(),
        "点赞数" => "100万+".into(),
        "评论数" => "7.0".into(),
        "转发数" | "编辑次数" => "0".into(),
        _ => String::new(),
    };
    Vec::from_iter(columns(version).split(',').map(cell)).join(",")
}

#[tokio::test]
async fn a_row_of_any_version_is_read_under_the_header_of_any_other() {
    let (mut files, mut expected) = (Vec::new(), Vec::new());
    for headed in 0..VERSIONS.len() {
        let (mut text, name) = (header(headed), format!("作者{headed}"));
        for version in 0..VERSIONS.len() {
            let tid = 100 * (headed + 1) + 10 * version;
            let [original, source, repost, only] = [0, 1, 2, 3].map(|n| cells(version, tid + n));
            text += &format!("{original},True\n\u{feff}{repost},False,9,他人,{source}\n{only}\n");
            for (n, source, name) in
                [(0, None, &*name), (1, None, "他人"), (2, Some(1), &name), (3, None, &name)]
            {
                let source = source.map(|n| format!("<{}", tid + n)).unwrap_or_default();
                let (tid, time) = (tid + n, if version < 2 { "16:00" } else { "09:30" });
                let live =
                    format!(" | VIDEO https://a.cn/{tid}.mov").repeat(usize::from(version > 2));
                expected.push(format!(
                    "{tid}{source} {name} {time}: 文{tid} | IMAGE https://a.cn/{tid}.jpg{live}"
                ));
            }
            text += &header(version).repeat(version % 2);
        }
        files.push((format!("{name}/{}.csv", headed + 1), text));
    }

    let files = Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text)));
    assert_eq!(imported(&files).await.1, expected);
}

#[tokio::test]
async fn a_comma_that_was_not_quoted_is_not_taken_for_another_version() {
    let text = header(1) + &cells(1, 7).replace("文7", "一,二") + ",True\n";
    let (db, folder) = (TestDatabase::new().await, csv_folder(&[("张三/11.csv", &text)]));

    db.run(&["import", folder.path().to_str().unwrap()]).await.fails_with("line 2");
}

#[tokio::test]
async fn an_author_gets_the_best_name_that_is_known_and_never_a_number_in_silence() {
    let posts = |tid: i64| format!("id,正文,日期\n{tid},好,2020-01-01\n");
    let (report, found) = imported(&[
        ("11/11.csv", &posts(1)),
        ("下载/22.csv", &posts(2)),
        ("33/33.csv", &posts(3)),
        ("赵六/44.csv", "uid,id,正文,日期\n44,4,好,2020-01-01\n55,5,好,2020-01-01\n"),
        ("users.csv", "用户id,昵称,微博数\n11,张三,1\n22,李四,1\n"),
    ])
    .await;

    let names = Vec::from_iter(found.iter().map(|post| post.split(' ').nth(1).unwrap()));
    assert_eq!(names, ["张三", "李四", "user33", "赵六", "user55"]);
    assert_eq!(report.matches("nothing gives the name of user").count(), 2, "{report}");
}

/// The text and attachments of a post with these fields in the JSON.
async fn from_json(posts: &[Value]) -> Vec<String> {
    let whole = |(id, post): (i64, &Value)| {
        let mut whole = json!({
            "id": id, "user_id": 1, "screen_name": "张三", "text": "", "created_at": "2020-01-01",
        });
        whole.as_object_mut().unwrap().extend(post.as_object().unwrap().clone());
        whole
    };
    let file = json!({ "weibo": Vec::from_iter((1..).zip(posts).map(whole)) });
    let (_, found) = imported(&[("1.json", &file.to_string())]).await;
    found.iter().map(|post| post.split_once(": ").unwrap().1.to_owned()).collect()
}

#[tokio::test]
async fn addresses_are_kept_whole() {
    let video = "https://video.weibo.com/show?fid=1";
    let found = from_json(&[
        json!({ "pics": "https://a.cn/1?k=x,y&sig=1,https://a.cn/2," }),
        json!({ "video_url": "https://a.cn/1?a;b", "live_photo_url": "https://a.cn/2;https://a.cn/3" }),
        json!({ "text": "见网页链接和\n网页链接", "links": ["https://a.cn/1,2", "https://b.cn/"] }),
        json!({ "text": "视频 网页链接", "links": [video, "https://a.cn/1"] }),
        json!({ "text": "网页链接 网页链接", "links": ["https://a.cn/1"] }),
        json!({ "text": "视频", "links": [video] }),
        json!({ "text": "#打开网页链接# 标题", "links": ["https://a.cn/1"] }),
    ])
    .await;

    assert_eq!(
        found,
        [
            " | IMAGE https://a.cn/1?k=x,y&sig=1 | IMAGE https://a.cn/2",
            " | VIDEO https://a.cn/1?a;b | VIDEO https://a.cn/2 | VIDEO https://a.cn/3",
            "见https://a.cn/1,2 和\nhttps://b.cn/",
            "视频 https://a.cn/1",
            "网页链接 网页链接\nhttps://a.cn/1",
            "视频",
            "#打开网页链接# 标题\nhttps://a.cn/1",
        ],
    );
}

#[tokio::test]
async fn html_is_read_as_what_it_shows_and_words_about_html_stay() {
    let icon =
        r#"<span class='url-icon'><img style='width: 1rem' src='https://a.cn/i.png'></span>"#;
    let link = format!(
        r#"<a data-url="http://t.cn/A" href="https://weibo.cn/sinaurl?u=https%3A%2F%2Fa.cn%2Fx">{icon}<span class="surl-text">网页链接</span></a>好"#
    );
    let html = [
        (
            r##"<a  href="https://m.weibo.cn/s"><span class="surl-text">#天气#</span></a>晴<br />1 &lt; 2"##,
            "#天气#晴\n1 < 2",
        ),
        (
            r#"<a href='/n/李四'>@李四</a> <span class="url-icon"><img alt=[笑] src="//a.cn/x.png" /></span>"#,
            "@李四 [笑]",
        ),
        (&link, "https://a.cn/x 好"),
        ("https://a.cn/?a=1&copy=2", "https://a.cn/?a=1&copy=2"),
        ("&quot;甲&amp;乙&quot;", "\"甲&乙\""),
    ];
    let plain = [
        "1 < 2 &amp; <b>粗</b>",
        "写作 &amp;",
        "用 <br> 换行",
        "<script>alert(1)</script>",
        "<span>字</span> <a href=\"https://a.cn\">点</a>",
    ];

    assert_eq!(
        from_json(&html.map(|(text, _)| json!({ "text": text }))).await,
        html.map(|it| it.1)
    );
    assert_eq!(from_json(&plain.map(|text| json!({ "text": text }))).await, plain);
}

#[tokio::test]
async fn the_rows_of_weibo_search_are_read_whichever_version_appended_them() {
    let file = "\u{feff}id,bid,user_id,用户昵称,微博正文,头条文章url,发布位置,艾特用户,话题,转发数,评论数,点赞数,\
        发布时间,发布工具,微博图片url,微博视频url,retweet_id\n\
        2,B,11,张三,转,,,,,0,0,0,2021-08-24 11:00,web,,,1\n\
        1,A,22,李四,原,,,,,1,0,0,2021-08-24 10:00,web,\"['https://a.cn/1', 'https://a.cn/2']\",,\n\
        3,C,11,张三改名,新,,,,,0,0,0,2021-08-24 12:00,web,,https://a.cn/v,,北京,普通用户\n\
        4,D,22,李四,旧,,,,0,0,0,2021-08-24 13:00,web,,,9\n";

    assert_eq!(
        imported(&[("天气/天气.csv", file)]).await.1,
        [
            "1 李四 02:00: 原 | IMAGE https://a.cn/1 | IMAGE https://a.cn/2",
            "2<1 张三 03:00: 转",
            "3 张三 04:00: 新 | VIDEO https://a.cn/v",
            "4<9 李四 05:00: 旧",
        ],
    );
}
