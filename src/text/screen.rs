//! The check of what people write against the word list. A command that stores such text takes it
//! as `Screened`, which only that check can make.

use std::borrow::Cow;
use std::ops::Deref;

use serde_json::Value;

use super::words::WordList;
use crate::model::RejectionCode::ForbiddenWords;
use crate::model::{
    Attachment, CommentDraft, Data, Draft, Edit, Error, FileName, Poll, Proposal, Result,
    WordAction,
};

/// Texts, each with the input field that it came in.
pub type Texts<'a> = Vec<(Place, Cow<'a, str>)>;

/// An input field and, if it is in a list, the index of its item.
type Place = (&'static str, Option<usize>);

pub trait Worded {
    fn texts(&self) -> Texts<'_>;
}

#[derive(Clone)]
pub struct Screened<T> {
    value: T,
    found: Option<(WordAction, Place)>,
}

impl WordList {
    pub fn screen<T: Worded>(&self, value: T) -> Screened<T> {
        let judge = |(place, text): &(Place, Cow<str>)| match place.0 {
            "name" | "displayName" => Some((self.judge_name(text)?, *place)),
            _ => Some((self.judge(text)?, *place)),
        };
        let found = value.texts().iter().filter_map(judge).max();
        Screened { value, found }
    }
}

impl<T> Screened<T> {
    /// Fails if it is refused.
    pub fn must_be_held(&self) -> Result<bool> {
        match self.found {
            Some((WordAction::Refuse, place)) => Err(refusal(place)),
            found => Ok(found.is_some()),
        }
    }

    /// For what cannot wait for review.
    pub fn must_be_clear(&self) -> Result<()> {
        self.found.map_or(Ok(()), |(_, place)| Err(refusal(place)))
    }
}

/// False for the path of an upload, which no one chose.
pub fn is_typed(text: &str) -> bool {
    FileName::at_path(text).is_none()
}

/// It does not say which entry was found, or where.
fn refusal((field, item): Place) -> Error {
    let error = ForbiddenWords.on(field, format!("{field} holds words that are not allowed here"));
    item.into_iter().fold(error, Error::of_item)
}

impl<T> Deref for Screened<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

fn options<'a>(field: &'static str, all: &'a [String]) -> Texts<'a> {
    all.iter().enumerate().map(|(at, option)| ((field, Some(at)), option.into())).collect()
}

impl Worded for Draft {
    fn texts(&self) -> Texts<'_> {
        [
            vec![(("content", None), self.content.as_str().into())],
            self.attachments.texts(),
            self.data.texts(),
            options("poll.options", Poll::options_of(self.poll.as_ref())),
        ]
        .concat()
    }
}

impl Worded for Edit {
    fn texts(&self) -> Texts<'_> {
        let content = self.content.iter().map(|content| (("content", None), content.into()));
        content
            .chain(self.attachments.iter().flat_map(Worded::texts))
            .chain(self.data.texts())
            .chain(options("pollOptions", self.poll_options.as_deref().unwrap_or_default()))
            .collect()
    }
}

impl Worded for CommentDraft {
    fn texts(&self) -> Texts<'_> {
        [vec![(("content", None), self.content.as_str().into())], self.data.texts()].concat()
    }
}

impl Worded for Proposal {
    fn texts(&self) -> Texts<'_> {
        match self {
            Self::Post(draft) => draft.texts(),
            Self::Comment(draft) => draft.texts(),
            Self::Edit(edit) => edit.texts(),
        }
    }
}

impl Worded for Vec<Attachment> {
    fn texts(&self) -> Texts<'_> {
        let texts = self.iter().enumerate().flat_map(|(at, it)| {
            let thumbnail =
                it.thumbnail_url().map(|url| (("attachments.thumbnailUrl", Some(at)), url));
            [(("attachments.alt", Some(at)), &it.alt), (("attachments.url", Some(at)), &it.url)]
                .into_iter()
                .chain(thumbnail)
        });
        texts.filter(|(_, text)| is_typed(text)).map(|(place, text)| (place, text.into())).collect()
    }
}

impl Worded for Option<Data> {
    fn texts(&self) -> Texts<'_> {
        let mut texts = Vec::new();
        // String by string, since an escape could hide any character.
        for json in self.iter().flat_map(Data::strings) {
            if let Ok(Value::String(text)) = serde_json::from_str(json) {
                texts.push((("data", None), text.into()));
            }
        }
        texts
    }
}
