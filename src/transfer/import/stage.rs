//! Holds what has been read until all of it is known to be good.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use super::report::{Fault, Place, Remarks};
use crate::model::{PostId, Timestamp, UserId, quote};
use crate::text::{self, MAX_POST_BYTES};

pub struct UserRecord {
    pub id: UserId,
    pub name: String,
    /// Empty means the name.
    pub display_name: String,
    pub bio: String,
    pub created_at: Option<Timestamp>,
}

pub struct PostRecord {
    pub id: PostId,
    pub author: UserId,
    /// What it reposts, which may itself be a repost.
    pub parent: Option<PostId>,
    pub content: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy)]
pub(super) struct StagedFollow {
    pub user: UserId,
    pub target: UserId,
    pub place: Place,
}

/// A post without its text, which waits in the spool.
#[derive(Clone, Copy)]
pub(super) struct StagedPost {
    pub id: PostId,
    pub author: UserId,
    pub parent: Option<PostId>,
    pub created_at: Timestamp,
    pub place: Place,
    offset: u64,
    pub length: u32,
    /// How many staged ancestors must be written first.
    pub depth: u32,
}

pub struct Stage {
    files: Vec<String>,
    pub(super) users: Vec<(Place, UserRecord)>,
    pub(super) follows: Vec<StagedFollow>,
    pub(super) posts: Vec<StagedPost>,
    spool: BufWriter<File>,
    spooled: u64,
    pub(super) problems: Remarks,
    pub(super) notes: Remarks,
}

impl Stage {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            files: Vec::new(),
            users: Vec::new(),
            follows: Vec::new(),
            posts: Vec::new(),
            spool: BufWriter::new(tempfile::tempfile()?),
            spooled: 0,
            problems: Remarks::default(),
            notes: Remarks::default(),
        })
    }

    /// The first line of a new file.
    pub fn open(&mut self, name: String) -> Place {
        self.files.push(name);
        Place { file: self.files.len() as u32 - 1, line: 1 }
    }

    pub fn add_user(&mut self, place: Place, mut user: UserRecord) {
        user.name = self.without_controls(place, "name", user.name.trim());
        user.display_name = self.without_controls(place, "display_name", user.display_name.trim());
        user.bio = self.without_controls(place, "bio", &user.bio);
        if text::is_blank(&user.name) {
            return self.refuse(place, Fault::new("name", "the name is blank"));
        }
        if let Err(error) = text::check_name(&user.name) {
            let remark = format!(
                "{} was kept, though it could not be registered: it {error}",
                quote(&user.name)
            );
            self.note(place, Fault::new("name", remark));
        }
        self.users.push((place, user));
    }

    pub fn add_follow(&mut self, place: Place, user: UserId, target: UserId) {
        if user == target {
            return self.refuse(
                place,
                Fault::new("follow_uid", format!("user {user} cannot follow themselves")),
            );
        }
        self.follows.push(StagedFollow { user, target, place });
    }

    pub fn add_post(&mut self, place: Place, post: PostRecord) -> io::Result<()> {
        let PostRecord { id, author, parent, content, created_at } = post;
        let content = self.without_controls(place, "content", &content);
        if content.len() > MAX_POST_BYTES {
            let cause =
                format!("it is {} bytes long; the limit is {MAX_POST_BYTES}", content.len());
            self.refuse(place, Fault::new("content", cause));
            return Ok(());
        }
        let (offset, length) = (self.spooled, content.len() as u32);
        self.spool.write_all(content.as_bytes())?;
        self.spooled += u64::from(length);
        self.posts.push(StagedPost {
            id,
            author,
            parent,
            created_at,
            place,
            offset,
            length,
            depth: 0,
        });
        Ok(())
    }

    /// Only once every post has been added.
    pub(super) fn content(&mut self, post: &StagedPost) -> io::Result<String> {
        self.spool.seek(SeekFrom::Start(post.offset))?;
        let mut content = vec![0; post.length as usize];
        self.spool.get_mut().read_exact(&mut content)?;
        String::from_utf8(content).map_err(io::Error::other)
    }

    pub(super) fn refuse(&mut self, place: Place, fault: Fault) {
        self.problems.add(&self.files[place.file as usize], place.line, fault);
    }

    pub(super) fn note(&mut self, place: Place, fault: Fault) {
        self.notes.add(&self.files[place.file as usize], place.line, fault);
    }

    fn without_controls(&mut self, place: Place, column: &str, text: &str) -> String {
        let (text, dropped) = text::strip_controls(text);
        if dropped {
            self.note(place, Fault::new(column, "control characters were dropped"));
        }
        text
    }
}
