//! Tells the search index of the texts that a batch changed.

use std::slice;

use crate::model::{Poll, Post, Topic, User};
use crate::store::{Corpus, Text, TextChange};
use crate::writer::Batch;

/// A row's id, whether it was there before, and its text now.
type Changed<'a> = (i64, bool, &'a str);

impl Batch {
    /// Returns the changes to store, and the weight of the text that searches must now read. A row
    /// with a new id needs no change, since it is above the index's watermark.
    pub(in crate::writer) fn text_changes(&mut self) -> (Vec<(Corpus, TextChange)>, i64) {
        let (rows, found) = (&self.rows, &self.head_as_found);
        let posts = changed(rows.posts.edited(), |it: &Post| {
            (it.id.0, &it.content, Poll::options_of(it.poll.as_deref()))
        });
        let users = changed(rows.users.edited(), |it: &User| {
            (it.id.0, &it.name, slice::from_ref(&it.display_name))
        });
        let topics = changed(rows.topics.edited(), |it: &Topic| (it.id.0, &it.title, &[]));
        let (mut changes, mut weight) = (Vec::new(), 0);
        for (corpus, changed, last_id) in [
            (Corpus::Posts, &posts, found.last_tid),
            (Corpus::Users, &users, found.last_uid),
            (Corpus::Beginnings, &users, found.last_uid),
            (Corpus::Topics, &topics, found.last_kid),
        ] {
            for &(row, existed, text) in changed {
                let has_text = !text.is_empty();
                weight += if has_text || !existed { Text::weight_of(text) } else { 0 };
                if existed || row <= last_id {
                    changes.push((corpus, TextChange { id: 0, row, has_text }));
                }
            }
        }
        changes.iter_mut().for_each(|(_, change)| change.id = self.next_row_id());
        (changes, weight)
    }
}

fn changed<'a, T: 'a>(
    edited: impl Iterator<Item = (Option<&'a T>, &'a T)>,
    texts: fn(&T) -> (i64, &str, &[String]),
) -> Vec<Changed<'a>> {
    let differs = |&(before, after): &(Option<&T>, &T)| before.map(texts) != Some(texts(after));
    let changed = |(before, after): (Option<&T>, &'a T)| {
        let (id, text, others) = texts(after);
        (id, before.is_some(), others.first().filter(|_| text.is_empty()).map_or(text, |it| it))
    };
    edited.filter(differs).map(changed).collect()
}
