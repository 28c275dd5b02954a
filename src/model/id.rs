//! Row ids, and the opaque global ids that clients see.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

use super::error::quote;
use super::{Error, Result};

pub trait Id: Copy + From<i64> + Into<i64> {
    /// The GraphQL type that the id belongs to.
    const TYPE: &'static str;

    fn global(self) -> String {
        let mut text = Vec::new();
        self.write_global(&mut text);
        text.into_iter().map(char::from).collect()
    }

    /// A page has dozens, so each is put together on the stack.
    fn write_global(self, output: &mut Vec<u8>) {
        let (mut text, mut end, mut encoded) = ([0; 48], 0, [0; 64]);
        for part in [Self::TYPE, ":", itoa::Buffer::new().format(self.into())] {
            text[end..end + part.len()].copy_from_slice(part.as_bytes());
            end += part.len();
        }
        let length = BASE64.encode_slice(&text[..end], &mut encoded).unwrap_or(0);
        output.extend_from_slice(&encoded[..length]);
    }

    /// Takes a global id of this type, or a row number.
    fn parse(text: &str) -> Result<Self>
    where
        Self: OnlyOurNumbers,
    {
        text.parse::<i64>().map(Self::from).or_else(|_| Self::parse_global(text))
    }

    fn parse_global(text: &str) -> Result<Self> {
        GlobalId::parse(text).and_then(|id| id.of()).ok_or_else(|| {
            Error::bad_input(format!("{} is not the id of a {}", quote(text), Self::TYPE))
        })
    }
}

/// A type that has no external ids. For one that has, a bare number may be the app's own, so only
/// a look-up such as `Caller::user_meant` can read it.
pub trait OnlyOurNumbers {}

macro_rules! only_our_numbers {
    ($($name:ident),*) => {$(impl OnlyOurNumbers for $name {})*};
}

only_our_numbers!(TopicId, ReportId, TokenId, EventId, SubmissionId, GroupId, NotificationId);

/// One option of one version of a poll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PollOptionId {
    pub post: PostId,
    pub version: i64,
    pub place: usize,
}

impl PollOptionId {
    pub fn global(self) -> String {
        BASE64.encode(format!("PollOption:{}:{}:{}", self.post, self.version, self.place))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let read = || {
            let decoded = String::from_utf8(BASE64.decode(text).ok()?).ok()?;
            let ["PollOption", post, version, place] = Vec::from_iter(decoded.split(':'))[..]
            else {
                return None;
            };
            Some(Self {
                post: PostId(post.parse().ok()?),
                version: version.parse().ok()?,
                place: place.parse().ok()?,
            })
        };
        read().ok_or_else(|| {
            Error::bad_input(format!("{} is not the id of a PollOption", quote(text)))
        })
    }
}

pub struct GlobalId {
    type_name: String,
    number: i64,
}

impl GlobalId {
    pub fn parse(text: &str) -> Option<Self> {
        let decoded = String::from_utf8(BASE64.decode(text).ok()?).ok()?;
        let (type_name, number) = decoded.split_once(':')?;
        Some(Self { type_name: type_name.to_owned(), number: number.parse().ok()? })
    }

    pub fn of<I: Id>(&self) -> Option<I> {
        (self.type_name == I::TYPE).then(|| self.number.into())
    }
}

macro_rules! ids {
    ($($name:ident => $type:literal),* $(,)?) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub i64);

        impl Id for $name {
            const TYPE: &'static str = $type;
        }

        impl From<i64> for $name {
            fn from(number: i64) -> Self {
                Self(number)
            }
        }

        impl From<$name> for i64 {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids! {
    UserId => "User",
    PostId => "Post",
    TopicId => "Topic",
    CommentId => "Comment",
    NotificationId => "Notification",
    ReportId => "Report",
    TokenId => "Token",
    KeyId => "Key",
    EventId => "Event",
    SubmissionId => "Submission",
    GroupId => "UserList",
    CommunityId => "Community",
 PollId => "Poll",
}

impl UserId {
    /// Stands in for an author who is not known. No user has this id.
    pub const NOBODY: Self = Self(0);
}
