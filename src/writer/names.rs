//! Who has a name, or one like it.

use std::collections::HashSet;

use super::Batch;
use crate::model::RejectionCode::Taken;
use crate::model::{Change, Error, NameKey, Result, UserId, quote};
use crate::text;

/// Well under every back end's limit on bound values.
const MAX_NAMES_WITH_OTHERS: usize = 4096;

impl Batch {
    pub async fn owner_of(&mut self, key: &NameKey) -> Result<Option<UserId>> {
        self.load_names(vec![key]).await?;
        Ok(self.names[key])
    }

    pub(super) async fn user_named(&mut self, name: &str) -> Result<Option<UserId>> {
        let keys = text::keys(name);
        self.load_names(keys.iter().collect()).await?;
        Ok(keys.iter().find_map(|key| self.names[key]))
    }

    /// Also if it could be mistaken for someone's, unless that is `own`.
    pub(super) async fn refuse_if_taken(&mut self, name: &str, own: Option<UserId>) -> Result<()> {
        let (namesake, likenesses) = (self.user_named(name).await?, text::likenesses(name));
        self.load_likenesses(likenesses.iter().collect()).await?;
        let alike = likenesses.iter().flat_map(|likeness| &self.likenesses[likeness]);
        let mut users = namesake.iter().chain(alike).filter_map(|&id| self.users.get(id));
        let why = match users.find(|user| user.exists() && Some(user.id) != own) {
            None => return Ok(()),
            Some(other) if Some(other.id) == namesake => "is taken".to_owned(),
            Some(other) => format!("looks too like {}, which is taken", quote(&other.name)),
        };
        Err(Taken.on("name", format!("the name {} {why}", quote(name))))
    }

    pub(super) async fn first_free<'a>(&mut self, names: &'a [String]) -> Result<&'a str> {
        let mut refusal = Taken.on("name", "no name could be derived; give one");
        for name in names {
            match self.refuse_if_taken(name, None).await {
                Err(taken @ Error::Rejected(_)) => refusal = taken,
                outcome => return outcome.map(|()| name.as_str()),
            }
        }
        Err(refusal)
    }

    /// The old name stays taken until the batch ends, since its rows are saved in no order.
    pub(super) async fn rename(&mut self, id: UserId, name: &str) -> Result<()> {
        self.refuse_if_taken(name, Some(id)).await?;
        let user = self.edit_user(id).await?;
        let freed = text::user_key(user);
        if user.display_name == user.name {
            name.clone_into(&mut user.display_name);
        }
        (user.name, user.is_twin) = (name.to_owned(), false);
        self.log(Change::NameFreed(freed));
        self.take_name(id, name);
        Ok(())
    }

    pub(super) fn take_name(&mut self, id: UserId, name: &str) {
        self.names.insert(text::key(name), Some(id));
        self.likenesses.entry(text::likeness(name)).or_default().push(id);
    }

    pub async fn load_names(&mut self, keys: Vec<&NameKey>) -> Result<()> {
        self.load_names_and(keys, &[]).await
    }

    /// The `others` come along only if that saves a statement.
    pub(super) async fn load_names_and(
        &mut self,
        keys: Vec<&NameKey>,
        others: &[UserId],
    ) -> Result<()> {
        let (unread, others) =
            (unread(keys, |key| self.names.contains_key(key)), self.users.unread(others));
        let found = if (1..=MAX_NAMES_WITH_OTHERS).contains(&unread.len()) && !others.is_empty() {
            self.saved().users_named_or_numbered(&unread, &others).await?
        } else {
            self.saved().users_named(&unread).await?
        };
        self.names.extend(unread.into_iter().map(|key| (key, None)));
        for (key, user) in found {
            self.names.entry(key).and_modify(|owner| *owner = Some(user.id));
            self.users.remember(&[], [(user.id, user)]);
        }
        Ok(())
    }

    pub(super) async fn load_likenesses(&mut self, likenesses: Vec<&NameKey>) -> Result<()> {
        let unread = unread(likenesses, |likeness| self.likenesses.contains_key(likeness));
        let found = self.saved().users_like(&unread).await?;
        self.likenesses.extend(unread.into_iter().map(|likeness| (likeness, Vec::new())));
        for (likeness, user) in found {
            self.likenesses.entry(likeness).or_default().push(user.id);
            self.users.remember(&[], [(user.id, user)]);
        }
        Ok(())
    }
}

pub(super) fn unread(keys: Vec<&NameKey>, is_known: impl Fn(&NameKey) -> bool) -> Vec<NameKey> {
    let unread: HashSet<_> = keys.into_iter().filter(|key| !is_known(key)).collect();
    unread.into_iter().cloned().collect()
}
