//! Holds what has been read until all of it is known to be good.

use std::io;

use foldhash::HashMap;

use super::external::{ExternalIds, is_stand_in};
use super::record::{
    CommentBody, CommentRecord, CommunityRecord, Fidelity, MemberRecord, PostRecord,
    ScheduledRecord, Tie, UserRecord, file_of,
};
use super::report::{Fault, Place, Remarks};
use super::spool::{Spool, Spooled};
use crate::model::{
    Attachment, CommentId, CommunityId, Emoji, FileName, MAX_ATTACHMENTS, Pair, PostId, PostState,
    Relation, Target, Timestamp, UserId, quote,
};
use crate::text::{self, MAX_POST_BYTES};

/// An edge list may count from 0, which is no id. Shifting them all would part them from their
/// users, and the next free id may be someone's in the next file.
pub const USER_ZERO: UserId = UserId(999_999_999_999);

/// The number that the file gave.
pub(super) fn number(user: UserId) -> i64 {
    if user == USER_ZERO { 0 } else { user.0 }
}

#[derive(Clone, Copy)]
pub(super) struct StagedTie {
    pub tie: Tie,
    pub place: Place,
}

/// A post or a comment without its text, which waits in the spool.
#[derive(Clone, Copy)]
pub(super) struct Staged<I> {
    pub id: I,
    /// The stand-in for its external id, or zero.
    pub alias: i32,
    pub author: UserId,
    pub parent: Option<I>,
    /// For a comment.
    pub post: PostId,
    pub created_at: Timestamp,
    pub state: PostState,
    pub place: Place,
    body: Spooled,
    pub has_attachments: bool,
    pub fidelity: Fidelity,
    /// How many staged ancestors must be written first.
    pub depth: u32,
}

pub(super) type StagedPost = Staged<PostId>;
pub(super) type StagedComment = Staged<CommentId>;

pub struct Stage {
    /// Each file's name, and what its places are numbered in.
    files: Vec<(String, &'static str)>,
    pub(super) users: Vec<(Place, UserRecord)>,
    pub(super) ties: Vec<StagedTie>,
    pub(super) posts: Vec<StagedPost>,
    pub(super) comments: Vec<StagedComment>,
    pub(super) scheduled: Vec<(Place, ScheduledRecord)>,
    /// Those that rows name.
    pub(super) emoji: Emoji,
    pub communities: Vec<(Place, CommunityRecord)>,
    pub members: Vec<(Place, MemberRecord)>,
    /// The posts that name a community.
    pub(super) posted_in: Vec<(Place, CommunityId)>,
    pub(super) community_ids: ExternalIds,
    pub(super) user_ids: ExternalIds,
    pub(super) post_ids: ExternalIds,
    pub(super) comment_ids: ExternalIds,
    /// Those of topics, which a file names by nothing else.
    pub(super) titles: ExternalIds,
    /// The external ids of users who were named by them, once they have numbers.
    pub(super) known_as: HashMap<UserId, String>,
    spool: Spool,
    pub(super) problems: Remarks,
    pub(super) notes: Remarks,
    pub(super) passed_over: Remarks,
    /// How many rows of edge lists have been read.
    pub(super) edges: usize,
    /// Whether a row names a picture's file.
    pub has_files: bool,
    has_user_zero: bool,
}

impl Stage {
    pub fn new() -> io::Result<Self> {
        let (files, users, ties, posts, comments, known_as) = Default::default();
        let (communities, members, posted_in, scheduled, emoji) = Default::default();
        let [user_ids, post_ids, comment_ids, community_ids, titles] = Default::default();
        let [problems, notes, passed_over] = Default::default();
        Ok(Self {
            files,
            users,
            ties,
            posts,
            comments,
            scheduled,
            emoji,
            communities,
            members,
            posted_in,
            community_ids,
            user_ids,
            post_ids,
            comment_ids,
            titles,
            known_as,
            spool: Spool::new()?,
            problems,
            notes,
            passed_over,
            edges: 0,
            has_files: false,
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
        user.display_name =
            user.display_name.map(|it| self.without_controls(place, "display_name", it.trim()));
        user.bio = user.bio.map(|it| self.without_controls(place, "bio", &it));
        user.avatar_url = user.avatar_url.and_then(|url| {
            if url.is_empty() { Some(url) } else { self.web_url(place, "avatar_url", &url) }
        });
        self.has_files |= user.avatar_file.is_some();
        if text::key(&user.name).is_empty() && !is_stand_in(user.id) && user.deleted_at.is_none() {
            return self.refuse(place, Fault::new("name", "the name is blank"));
        }
        self.users.push((place, user));
    }

    pub fn add_follow(&mut self, place: Place, user: UserId, target: UserId) {
        self.add_tie(place, Pair::tie(Relation::Follow, user, target).into());
    }

    pub fn add_reaction(&mut self, place: Place, tie: Tie, emoji: Option<&str>) {
        let mark = emoji.map(|it| self.emoji.add(it));
        self.add_tie(place, Tie { mark, ..tie });
    }

    pub fn add_tie(&mut self, place: Place, tie: Tie) {
        self.ties.push(StagedTie { tie, place });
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

    pub fn add_post(
        &mut self,
        place: Place,
        post: PostRecord,
        fidelity: Fidelity,
    ) -> io::Result<()> {
        let Some(PostRecord { id, author, parent, created_at, state, mut body, .. }) =
            self.cleaned(place, post)
        else {
            return Ok(());
        };
        let has_attachments = body.attachments.as_ref().is_some_and(|it| !it.is_empty());
        let alias =
            body.external_id.take().map_or(0, |it| self.post_ids.stand_in::<i64>(&it) as i32);
        let (post, body) = (id, self.spool.put(&body)?);
        self.posts.push(Staged {
            id,
            alias,
            author,
            parent,
            post,
            created_at,
            state,
            place,
            body,
            has_attachments,
            fidelity,
            depth: 0,
        });
        Ok(())
    }

    pub fn add_scheduled(&mut self, place: Place, post: PostRecord) {
        // One that has been called off is still known by its text.
        let (state, post) =
            (post.state, self.cleaned(place, PostRecord { state: PostState::Live, ..post }));
        self.scheduled.extend(post.map(|it| (place, ScheduledRecord(PostRecord { state, ..it }))));
    }

    /// None if it is refused.
    fn cleaned(&mut self, place: Place, mut post: PostRecord) -> Option<PostRecord> {
        let (body, state) = (&mut post.body, post.state);
        body.content = self.text(place, &body.content, state)?;
        let attachments = body.attachments.take().filter(|_| state == PostState::Live);
        body.attachments = attachments.map(|it| self.attachments(place, it));
        self.posted_in.extend(body.community.map(|it| (place, it)));
        Some(post)
    }

    pub fn add_comment(&mut self, place: Place, comment: CommentRecord) -> io::Result<()> {
        let CommentRecord { id, post, author, parent, created_at, state, mut body } = comment;
        let Some(content) = self.text(place, &body.content, state) else { return Ok(()) };
        let alias =
            body.external_id.take().map_or(0, |it| self.comment_ids.stand_in::<i64>(&it) as i32);
        let (body, fidelity) = (self.spool.put(&CommentBody { content, ..body })?, Fidelity::Exact);
        self.comments.push(Staged {
            id,
            alias,
            author,
            parent,
            post,
            created_at,
            state,
            place,
            body,
            has_attachments: false,
            fidelity,
            depth: 0,
        });
        Ok(())
    }

    /// None if it is refused. The text of what is deleted goes no further.
    fn text(&mut self, place: Place, given: &str, state: PostState) -> Option<String> {
        let text = self.without_controls(
            place,
            "content",
            if state == PostState::Live { given } else { "" },
        );
        if text.len() > MAX_POST_BYTES {
            let cause = format!("it is {} bytes long; the limit is {MAX_POST_BYTES}", text.len());
            self.refuse(place, Fault::new("content", cause));
            return None;
        }
        Some(text)
    }

    fn attachments(&mut self, place: Place, given: Vec<Attachment>) -> Vec<Attachment> {
        let checked = |it: Attachment| {
            self.has_files |= file_of(&it).is_some();
            // Only the demo's are uploads already.
            if it.preview.is_some() && FileName::at_path(&it.url).is_some()
                || it.url.starts_with("file:")
            {
                return Some(it);
            }
            let mut checked = |url: &String| self.web_url(place, "attachments", url);
            let poster = it.thumbnail_url().and_then(|url| {
                if file_of(&it).is_some() { Some(url.clone()) } else { checked(url) }
            });
            Some(Attachment { url: checked(&it.url)?, ..it }.with_thumbnail(poster))
        };
        let mut kept: Vec<Attachment> = given.into_iter().filter_map(checked).collect();
        if kept.len() > MAX_ATTACHMENTS {
            self.note(
                place,
                Fault::new("attachments", format!("only the first {MAX_ATTACHMENTS} were kept")),
            );
            kept.truncate(MAX_ATTACHMENTS);
        }
        kept
    }

    /// Only once every row has been added.
    pub(super) fn post(&mut self, post: &StagedPost) -> io::Result<PostRecord> {
        let mut record = PostRecord::new(
            post.id,
            post.author,
            post.parent,
            post.created_at,
            self.spool.get(post.body)?,
        );
        record.body.community = record.body.community.map(|it| self.community_ids.number(it));
        record.body.external_id = self.post_ids.text(post.alias).map(str::to_owned);
        Ok(PostRecord { state: post.state, ..record })
    }

    pub(super) fn comment(&mut self, comment: &StagedComment) -> io::Result<CommentRecord> {
        let Staged { id, post, author, parent, created_at, state, .. } = *comment;
        let external_id = self.comment_ids.text(comment.alias).map(str::to_owned);
        let body = CommentBody { external_id, ..self.spool.get(comment.body)? };
        Ok(CommentRecord { id, post, author, parent, created_at, state, body })
    }

    /// Wherever a row names one.
    pub(super) fn for_each_user(&mut self, mut visit: impl FnMut(&mut UserId)) {
        self.users.iter_mut().for_each(|(_, user)| visit(&mut user.id));
        self.posts.iter_mut().for_each(|it| visit(&mut it.author));
        self.comments.iter_mut().for_each(|it| visit(&mut it.author));
        self.scheduled.iter_mut().for_each(|(_, it)| visit(&mut it.0.author));
        self.members.iter_mut().for_each(|(_, it)| visit(&mut it.seat.0));
        for StagedTie { tie: Tie { pair, .. }, .. } in &mut self.ties {
            visit(&mut pair.owner);
            if let Some(mut target) = pair.leads_to(Target::User) {
                visit(&mut target);
                pair.target = target.0;
            }
        }
    }

    /// The column that named a user, and the id that it gave.
    pub(super) fn as_written(&self, column: &str, user: UserId) -> (String, String) {
        match self.known_as.get(&user) {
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

    pub(super) fn web_url(&mut self, place: Place, column: &str, url: &str) -> Option<String> {
        let left_out = |error| {
            self.note(place, Fault::new(column, format!("{} was left out: it {error}", quote(url))))
        };
        text::web_url(url).map_err(left_out).ok()
    }

    pub(super) fn without_controls(&mut self, place: Place, column: &str, text: &str) -> String {
        let (text, dropped) = text::strip_controls(text);
        if dropped {
            self.note(place, Fault::new(column, "control characters were dropped"));
        }
        text
    }
}
