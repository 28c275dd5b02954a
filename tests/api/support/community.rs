//! Fixtures, which reach a database through `tidings import`.

use chrono::{DateTime, SecondsFormat};
use tempfile::TempDir;

/// The time `n` seconds into 2020, in milliseconds.
pub fn second(n: i64) -> i64 {
    1_577_836_800_000 + n * 1000
}

pub fn rfc3339(millis: i64) -> String {
    let time = DateTime::from_timestamp_millis(millis).unwrap();
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// A folder of files, given by name and content.
pub fn csv_folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

/// Users, follows and posts. Ids count up from 1 in the order given.
#[derive(Default)]
pub struct Community {
    users: Vec<String>,
    follows: Vec<String>,
    posts: Vec<String>,
}

impl Community {
    pub fn of(names: &[&str]) -> Self {
        let mut community = Self::default();
        for name in names {
            community.user(name);
        }
        community
    }

    pub fn user(&mut self, name: &str) -> i64 {
        let uid = self.users.len() as i64 + 1;
        self.users.push(format!("{uid},{name}\n"));
        uid
    }

    pub fn follow(&mut self, uid: i64, follow_uid: i64) {
        self.follows.push(format!("{uid},{follow_uid}\n"));
    }

    pub fn post(&mut self, uid: i64, content: &str, timeline: i64) -> i64 {
        self.repost(uid, 0, content, timeline)
    }

    pub fn repost(&mut self, uid: i64, src_tid: i64, content: &str, timeline: i64) -> i64 {
        let tid = self.posts.len() as i64 + 1;
        let (content, timeline) = (content.replace('"', "\"\""), rfc3339(timeline));
        self.posts.push(format!("{tid},{uid},{src_tid},\"{content}\",{timeline}\n"));
        tid
    }

    pub fn to_csv(&self) -> TempDir {
        csv_folder(&[
            ("users.csv", &format!("uid,name\n{}", self.users.concat())),
            ("follows.csv", &format!("uid,follow_uid\n{}", self.follows.concat())),
            ("posts.csv", &format!("tid,uid,src_tid,content,timeline\n{}", self.posts.concat())),
        ])
    }
}
