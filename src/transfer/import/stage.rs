//! Holds what has been read until all of it is known to be good.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use super::external::{ExternalIds, is_stand_in};
use super::report::{Fault, Place, Remarks};
use crate::model::{Attachment, MAX_ATTACHMENTS, PostId, Timestamp, UserId, quote};
use crate::text::{self, MAX_POST_BYTES};

/// An edge list may count from 0, which is no id. Shifting them all would part them from their
/// users, and the next free id may be someone's in the next file.
pub const USER_ZERO: UserId = UserId(999_999_999_999);

/// The number that the file gave.
pub(super) fn number(user: UserId) -> i64 {
    if user == USER_ZERO { 0 } else { user.0 }
}

pub struct UserRecord {
    pub id: UserId,
    pub name: String,
    /// Empty means the name.
    pub display_name: String,
    pub bio: String,
    pub avatar_url: Option<String>,
    pub external_id: Option<String>,
    pub created_at: Option<Timestamp>,
    pub naming: Naming,
    pub is_twin: bool,
}

/// Where a name comes from. Of several for one user the first of these is taken, and only two that
/// were both given are a conflict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Given,
    /// What the user was called on the day.
    Nickname,
    Folder,
    Unknown,
}

impl UserRecord {
    pub fn new(id: UserId, name: String) -> Self {
        Self {
            id,
            name,
            display_name: String::new(),
            bio: String::new(),
            avatar_url: None,
            external_id: None,
            created_at: None,
            naming: Naming::Given,
            is_twin: false,
        }
    }
}

pub struct PostRecord {
    pub id: PostId,
    pub author: UserId,
    /// What it reposts, which may itself be a repost.
    pub parent: Option<PostId>,
    pub content: String,
    pub attachments: Vec<Attachment>,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy)]
pub(super) struct StagedFollow {
    pub user: UserId,
    pub target: UserId,
    pub place: Place,
}

/// A post without its text and attachments, which wait in the spool.
#[derive(Clone, Copy)]
pub(super) struct StagedPost {
    pub id: PostId,
    pub author: UserId,
    pub parent: Option<PostId>,
    pub created_at: Timestamp,
    pub place: Place,
    offset: u64,
    content_bytes: u32,
    pub attachment_bytes: u32,
    /// How many staged ancestors must be written first.
    pub depth: u32,
    /// Whether it was met only as quoted in a repost, which may abridge it.
    pub is_quoted: bool,
}

pub struct Stage {
    /// Each file's name, and what its places are numbered in.
    files: Vec<(String, &'static str)>,
    pub(super) users: Vec<(Place, UserRecord)>,
    pub(super) follows: Vec<StagedFollow>,
    pub(super) posts: Vec<StagedPost>,
    pub(super) external_ids: ExternalIds,
    /// Stored users, each with the external id that they are to get.
    pub(super) links: Vec<(UserId, String)>,
    spool: BufWriter<File>,
    spooled: u64,
    pub(super) problems: Remarks,
    pub(super) notes: Remarks,
    pub(super) passed_over: Remarks,
    /// How many rows of edge lists have been read.
    pub(super) edges: usize,
    has_user_zero: bool,
}

impl Stage {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            files: Vec::new(),
            users: Vec::new(),
            follows: Vec::new(),
            posts: Vec::new(),
            external_ids: ExternalIds::default(),
            links: Vec::new(),
            spool: BufWriter::new(tempfile::tempfile()?),
            spooled: 0,
            problems: Remarks::default(),
            notes: Remarks::default(),
            passed_over: Remarks::default(),
            edges: 0,
            has_user_zero: false,
        })
    }

    /// The first place in a new file, whose places are counted in `unit`.
    pub fn open(&mut self, name: String, unit: &'static str) -> Place {
        self.files.push((name, unit));
        Place { file: self.files.len() as u32 - 1, line: 1 }
    }

    pub fn add_user(&mut self, place: Place, mut user: UserRecord) {
        user.name = self.without_controls(place, "name", user.name.trim());
        user.display_name = self.without_controls(place, "display_name", user.display_name.trim());
        user.bio = self.without_controls(place, "bio", &user.bio);
        user.avatar_url = user.avatar_url.and_then(|url| self.web_url(place, "avatar_url", &url));
        if text::key(&user.name).is_empty() && !is_stand_in(user.id) {
            return self.refuse(place, Fault::new("name", "the name is blank"));
        }
        self.users.push((place, user));
    }

    pub fn add_follow(&mut self, place: Place, user: UserId, target: UserId) {
        if user == target {
            let (column, user) = self.as_written("follow_uid", user);
            return self.refuse(
                place,
                Fault::new(&column, format!("user {user} cannot follow themselves")),
            );
        }
        self.follows.push(StagedFollow { user, target, place });
    }

    /// An edge of a published graph, where loops are common.
    pub fn add_edge(&mut self, place: Place, from: UserId, to: UserId, is_mutual: bool) {
        self.edges += 1;
        if from == to {
            return self
                .note(place, Fault::new("2", "a loop was left out: no one follows themselves"));
        }
        if [from, to].contains(&USER_ZERO) && !std::mem::replace(&mut self.has_user_zero, true) {
            let remark = format!("ids start at 1, so user 0 is kept as user {USER_ZERO}");
            self.note(place, Fault::new(if from == USER_ZERO { "1" } else { "2" }, remark));
        }
        self.add_follow(place, from, to);
        if is_mutual {
            self.add_follow(place, to, from);
        }
    }

    pub fn add_post(&mut self, place: Place, post: PostRecord, is_quoted: bool) -> io::Result<()> {
        let PostRecord { id, author, parent, content, attachments, created_at } = post;
        let content = self.without_controls(place, "content", &content);
        if content.len() > MAX_POST_BYTES {
            let cause =
                format!("it is {} bytes long; the limit is {MAX_POST_BYTES}", content.len());
            self.refuse(place, Fault::new("content", cause));
            return Ok(());
        }
        let attachments = self.attachments(place, attachments)?;
        let (offset, content_bytes, attachment_bytes) =
            (self.spooled, content.len() as u32, attachments.len() as u32);
        self.spool.write_all(content.as_bytes())?;
        self.spool.write_all(&attachments)?;
        self.spooled += u64::from(content_bytes + attachment_bytes);
        self.posts.push(StagedPost {
            id,
            author,
            parent,
            created_at,
            place,
            offset,
            content_bytes,
            attachment_bytes,
            depth: 0,
            is_quoted,
        });
        Ok(())
    }

    /// As JSON, or no bytes for none.
    fn attachments(&mut self, place: Place, given: Vec<Attachment>) -> io::Result<Vec<u8>> {
        let checked = |it: Attachment| {
            match it.preview {
                // An upload of the demo's. No reader makes one.
                Some(_) => Some(it),
                None => {
                    Some(Attachment { url: self.web_url(place, "attachments", &it.url)?, ..it })
                }
            }
        };
        let mut kept: Vec<Attachment> = given.into_iter().filter_map(checked).collect();
        if kept.len() > MAX_ATTACHMENTS {
            self.note(
                place,
                Fault::new("attachments", format!("only the first {MAX_ATTACHMENTS} were kept")),
            );
            kept.truncate(MAX_ATTACHMENTS);
        }
        Ok(if kept.is_empty() { Vec::new() } else { serde_json::to_vec(&kept)? })
    }

    /// Only once every post has been added.
    pub(super) fn record(&mut self, post: &StagedPost) -> io::Result<PostRecord> {
        let StagedPost { id, author, parent, created_at, .. } = *post;
        self.spool.seek(SeekFrom::Start(post.offset))?;
        let mut content = vec![0; (post.content_bytes + post.attachment_bytes) as usize];
        self.spool.get_mut().read_exact(&mut content)?;
        let attachments = content.split_off(post.content_bytes as usize);
        let attachments =
            if attachments.is_empty() { Vec::new() } else { serde_json::from_slice(&attachments)? };
        Ok(PostRecord {
            id,
            author,
            parent,
            content: String::from_utf8(content).map_err(io::Error::other)?,
            attachments,
            created_at,
        })
    }

    /// The column that named a user, and the id that it gave.
    pub(super) fn as_written(&self, column: &str, user: UserId) -> (String, String) {
        match self.external_ids.of(user) {
            Some(id) => (column.replace("uid", "external_id"), quote(id)),
            None => (column.to_owned(), number(user).to_string()),
        }
    }

    pub(super) fn refuse(&mut self, place: Place, fault: Fault) {
        self.problems.add(self.describe(place, fault));
    }

    pub(super) fn note(&mut self, place: Place, fault: Fault) {
        self.notes.add(self.describe(place, fault));
    }

    fn describe(&self, place: Place, Fault { column, cause }: Fault) -> String {
        let (file, unit) = &self.files[place.file as usize];
        format!("{file}, {unit} {}, column {column}: {cause}", place.line)
    }

    fn web_url(&mut self, place: Place, column: &str, url: &str) -> Option<String> {
        let left_out = |error| {
            self.note(place, Fault::new(column, format!("{} was left out: it {error}", quote(url))))
        };
        text::web_url(url).map_err(left_out).ok()
    }

    fn without_controls(&mut self, place: Place, column: &str, text: &str) -> String {
        let (text, dropped) = text::strip_controls(text);
        if dropped {
            self.note(place, Fault::new(column, "control characters were dropped"));
        }
        text
    }
}
