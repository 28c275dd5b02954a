//! Who sees what. `Sight::judge` is the one rule, and only it can make a `Seen`, which is the only
//! form in which the API and the streams take a post or a comment.

use std::ops::Deref;
use std::sync::Arc;

use super::{Audience, Comment, Entry, Post, PostState, UserId, UserSet};

/// What decides what one viewer sees. The default is an anonymous one's, with no one barred.
#[derive(Clone, Default)]
pub struct Sight {
    pub viewer: Option<UserId>,
    /// Suspended or being deleted.
    pub barred: UserSet,
    pub blocked: UserSet,
    pub muted: UserSet,
    pub followed: UserSet,
    /// Those of `followed` who follow the viewer back.
    pub mutuals: UserSet,
}

/// How the viewer came upon something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// By its id.
    Asked,
    /// Through something else that they see, as a repost leads to its source.
    Linked,
    Listed,
    /// Through an event, which the app's back end may read whatever the audience.
    Overseen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Shown,
    /// A tombstone, whose text is gone or is kept from this viewer.
    Tombstone,
    /// A tombstone that does not change, whatever becomes of the post.
    Concealed,
    Absent,
}

impl Sight {
    /// Enough to judge one author's posts. `ties` are the viewer's follow, and the author's back.
    pub fn towards(author: UserId, viewer: UserId, ties: [bool; 2], is_barred: bool) -> Self {
        let author_if = |is_so: bool| UserSet::from(Vec::from_iter(is_so.then_some(author)));
        Self {
            viewer: Some(viewer),
            barred: author_if(is_barred),
            followed: author_if(ties[0]),
            mutuals: author_if(ties == [true; 2]),
            ..Self::default()
        }
    }

    fn judge(&self, entry: &Entry, is_live: bool, reach: Reach) -> Verdict {
        if reach != Reach::Overseen && !self.is_in_audience(entry) {
            return if reach == Reach::Linked { Verdict::Concealed } else { Verdict::Absent };
        }
        let is_gone = !is_live || self.barred.contains(entry.author);
        // A repost of a barred user's post stays, with a tombstone for its source, as if that had
        // been deleted. A repost of someone whom the viewer hides does not.
        let is_unwanted = || {
            self.hides(entry.author) || entry.source_author.is_some_and(|author| self.hides(author))
        };
        match reach {
            Reach::Listed if is_gone || is_unwanted() => Verdict::Absent,
            Reach::Linked if self.hides(entry.author) => Verdict::Tombstone,
            _ if is_gone => Verdict::Tombstone,
            _ => Verdict::Shown,
        }
    }

    fn is_in_audience(&self, &Entry { author, audience, .. }: &Entry) -> bool {
        match audience {
            Audience::Public => true,
            _ if self.viewer == Some(author) => true,
            Audience::Followers => self.followed.contains(author),
            Audience::Mutuals => self.mutuals.contains(author),
            Audience::OnlyMe => false,
        }
    }

    fn hides(&self, user: UserId) -> bool {
        self.blocked.contains(user) || self.muted.contains(user)
    }

    /// Whether a list shows this entry, if it is still live.
    pub fn lists(&self, entry: &Entry) -> bool {
        self.judge(entry, true, Reach::Listed) == Verdict::Shown
    }

    /// Whether the viewer may learn that this post exists.
    pub fn knows(&self, post: &Post) -> bool {
        self.judge(&post.entry(), post.is_live(), Reach::Asked) != Verdict::Absent
    }

    /// Whether a list can show anything of this user's.
    pub fn lists_user(&self, user: UserId) -> bool {
        self.lists(&Entry::of_user(user))
    }

    /// Everyone for whom `lists_user` is false.
    pub fn unlisted_users(&self) -> Vec<UserId> {
        let suspects = [&self.barred, &self.blocked, &self.muted].map(UserSet::as_slice).concat();
        let suspects = UserSet::from(suspects);
        suspects.as_slice().iter().copied().filter(|&user| !self.lists_user(user)).collect()
    }

    /// This sight as it was before anyone was barred.
    pub fn unbarred(&self) -> Self {
        Self { barred: UserSet::default(), ..self.clone() }
    }

    /// With audiences alone, as a moderator needs it.
    pub fn unfiltered(&self) -> Self {
        Self { blocked: UserSet::default(), muted: UserSet::default(), ..self.unbarred() }
    }

    pub fn post(&self, mut post: Arc<Post>, reach: Reach) -> Option<Seen<Post>> {
        match self.judge(&post.entry(), post.is_live(), reach) {
            Verdict::Absent => return None,
            Verdict::Tombstone if post.is_live() => {
                Arc::make_mut(&mut post).erase(PostState::Removed);
            }
            Verdict::Concealed => Arc::make_mut(&mut post).conceal(),
            Verdict::Tombstone | Verdict::Shown => {}
        }
        Some(Seen(post))
    }

    /// A comment goes with its post.
    pub fn comment(
        &self,
        mut comment: Arc<Comment>,
        post: &Post,
        reach: Reach,
    ) -> Option<Seen<Comment>> {
        let way_in = if reach == Reach::Overseen { reach } else { Reach::Asked };
        if self.judge(&post.entry(), post.is_live(), way_in) != Verdict::Shown {
            return None;
        }
        match self.judge(&Entry::of_user(comment.author), comment.is_live(), reach) {
            Verdict::Absent | Verdict::Concealed => return None,
            Verdict::Tombstone if comment.is_live() => {
                Arc::make_mut(&mut comment).erase(PostState::Removed);
            }
            _ => {}
        }
        Some(Seen(comment))
    }
}

/// A post or a comment as one viewer may have it: whole, or as a tombstone.
#[derive(Debug)]
pub struct Seen<T>(Arc<T>);

impl<T> Clone for Seen<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Seen<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
