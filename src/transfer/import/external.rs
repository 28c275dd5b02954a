//! Users whom a file names by an app's own ids. Each has a negative stand-in for a number until
//! the database has been asked.

use foldhash::HashMap;

use crate::model::UserId;

#[derive(Default)]
pub(super) struct ExternalIds {
    stand_ins: HashMap<String, UserId>,
    /// By stand-in, and once it is known, by number.
    texts: HashMap<UserId, String>,
}

pub(super) fn is_stand_in(user: UserId) -> bool {
    user.0 < 0
}

impl ExternalIds {
    pub fn stand_in(&mut self, id: String) -> UserId {
        let next = UserId(-1 - self.stand_ins.len() as i64);
        *self.stand_ins.entry(id).or_insert_with_key(|id| {
            self.texts.insert(next, id.clone());
            next
        })
    }

    /// In the order in which they were met.
    pub fn all(&self) -> Vec<(UserId, String)> {
        let mut all = Vec::from_iter(self.stand_ins.iter().map(|(id, &user)| (user, id.clone())));
        all.sort_unstable_by_key(|&(user, _)| -user.0);
        all
    }

    pub fn settle(&mut self, user: UserId, id: String) {
        self.texts.insert(user, id);
    }

    pub fn of(&self, user: UserId) -> Option<&str> {
        self.texts.get(&user).map(String::as_str)
    }
}
