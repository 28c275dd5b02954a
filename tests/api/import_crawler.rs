//! `tidings import` of what weibo-crawler saves, and of edge lists.

use std::fs;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{Community, TestApp, TestDatabase, csv_folder};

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

#[tokio::test]
async fn an_edge_list_creates_users_only_when_asked() {
    let edges = b"# follower followed\n1 2\n2\t7\n1 2\n7 1\n";
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(edges).unwrap();

    for (name, bytes) in [("a.edges", edges.to_vec()), ("a.edges.gz", gzip.finish().unwrap())] {
        let db = TestDatabase::with(&Community::of(&["ann", "bob"])).await;
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let (path, before) = (path.to_str().unwrap(), db.dump().await);

        db.run(&["import", path]).await.fails_with("--create-missing-users");
        assert_eq!(db.dump().await, before);

        db.run(&["import", path, "--create-missing-users"]).await.succeeds();
        assert_eq!(db.ints("SELECT uid FROM follows ORDER BY uid").await, [1, 2, 7]);
        assert_eq!(db.ints("SELECT follow_uid FROM follows ORDER BY uid").await, [2, 7, 1]);
        assert_eq!(db.ints("SELECT uid FROM users WHERE name = 'user7'").await, [7]);
        db.assert_consistent().await;

        let report = db.run(&["import", path]).await.succeeds();
        assert!(report.contains("Follows: 0 added, 3 already present"), "{report}");
    }
}
