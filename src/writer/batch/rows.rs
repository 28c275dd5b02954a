//! The batch's one cache of rows. `fetch.rs` and `save.rs` each take a value apart that has a field
//! for every table here, so one that they leave out does not compile.

use super::table::{Table, Unsaved};
use crate::model::{
    Accused, Comment, CommentId, Community, CommunityId, Emoji, Errand, ErrandKind, ExternalKey,
    Group, GroupId, HeldName, ListId, Mark, Markers, Membership, MutedWord, NameKey, Notification,
    Occasion, Pair, Picture, PictureKey, Post, PostId, Receipt, ReceiptKey, Report, ReportId,
    Revision, Seat, Subject, Submission, SubmissionId, SubmissionStatus, Token, TokenId, Topic,
    TopicId, Touch, Touched, User, UserId, Word,
};

/// The most that one batch leaves to the next.
const MAX_KEPT: usize = 1 << 14;

macro_rules! tables {
    (
        stored { $($(#[$doc:meta])* $table:ident: $key:ty => $row:ty,)* }
        written { $($(#[$written_doc:meta])* $written:ident: $written_key:ty => $written_row:ty,)* }
        derived { $($(#[$derived_doc:meta])* $derived:ident: $derived_key:ty => $value:ty,)* }
    ) => {
        #[derive(Default)]
        pub struct Rows {
            $($(#[$doc])* pub $table: Table<$key, $row>,)*
            $($(#[$written_doc])* pub $written: Table<$written_key, $written_row>,)*
            $($(#[$derived_doc])* pub $derived: Table<$derived_key, $value>,)*
        }

        pub(super) struct Wanted {
            $(pub $table: Option<Vec<$key>>,)*
            $(pub $derived: Option<Vec<$derived_key>>,)*
        }

        pub(super) struct Edits {
            $(pub $table: Unsaved<$key, $row>,)*
            $(pub $written: Unsaved<$written_key, $written_row>,)*
        }

        impl Rows {
            pub(super) fn take_wanted(&mut self) -> Wanted {
                Wanted {
                    $($table: self.$table.take_wanted(),)*
                    $($derived: self.$derived.take_wanted(),)*
                }
            }

            pub(super) fn take_edits(&mut self) -> Edits {
                Edits {
                    $($table: self.$table.take_unsaved(),)*
                    $($written: self.$written.take_unsaved(),)*
                }
            }

            pub(super) fn revert(&mut self) {
                $(self.$table.revert();)*
                $(self.$written.revert();)*
                $(self.$derived.revert();)*
            }

            pub(super) fn edits(&self) -> u64 {
                0 $(+ self.$table.edits)* $(+ self.$written.edits)* $(+ self.$derived.edits)*
            }
        }
    };
}

tables! {
    stored {
        users: UserId => User,
        topics: TopicId => Topic,
        posts: PostId => Post,
        comments: CommentId => Comment,
        /// The ids and marks of edges.
        edges: Pair => (i64, Mark),
        emoji: () => Emoji,
        errands: (PostId, ErrandKind) => Errand,
        /// Each notification with whether it stands.
        occasions: Occasion => (Notification, bool),
        receipts: ReceiptKey => Receipt,
        identities: Subject => UserId,
        held_names: Subject => HeldName,
        groups: GroupId => Group,
        communities: CommunityId => Community,
        memberships: Seat => Membership,
        markers: UserId => Markers,
        muted_words: UserId => Vec<MutedWord>,
        /// The hashes of passwords.
        passwords: UserId => String,
        tokens: TokenId => Token,
        reports: ReportId => Report,
        submissions: SubmissionId => Submission,
        pictures: PictureKey => Picture,
        /// By key, each with its id.
        words: String => (i64, Word),
    }
    written {
        /// By post and slot.
        revisions: (PostId, i16) => Revision,
        touches: Touched => Touch,
    }
    derived {
        externals: ExternalKey => i64,
        names: NameKey => UserId,
        /// The users who hold each look-alike name, or held it at the batch's start.
        likenesses: NameKey => Vec<UserId>,
        titles: NameKey => TopicId,
        /// The lengths of lists of edges.
        edge_counts: ListId => i64,
        /// How many submissions an author has waiting for review, or scheduled.
        waiting: (UserId, SubmissionStatus) => i64,
        /// How much of the picture quota a user has used.
        charges: UserId => i64,
        /// Loading one of these seven loads the rows that belong to it.
        groups_of: UserId => (),
        tokens_of: UserId => (),
        staff_of: CommunityId => (),
        names_held_for: UserId => (),
        revisions_of: PostId => (),
        /// Open reports, by reporter and accused.
        filings: (UserId, Accused) => (),
        /// One report of a post or a comment, which is open if any is.
        accused: Accused => (),
    }
}

impl Rows {
    /// Without what SQL of a command's own may have changed. The log is made from these four.
    pub(super) fn logged(self) -> Self {
        let Self { users, topics, posts, communities, .. } = self;
        Self { users, topics, posts, communities, ..Self::default() }
    }

    /// What the next batch is likely to want too: those who write, and what they name.
    pub(super) fn worth_keeping(self) -> Self {
        let Self { users, names, topics, titles, emoji, .. } = self;
        if users.len() + names.len() + topics.len() + titles.len() > MAX_KEPT {
            return Self::default();
        }
        let (users, names) = (users.committed(), names.committed());
        Self {
            users,
            names,
            topics: topics.committed(),
            titles: titles.committed(),
            emoji: emoji.committed(),
            ..Self::default()
        }
    }
}
