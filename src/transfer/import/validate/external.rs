//! Gives numbers and names to the users whom the files know by external ids.

use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::Validation;
use crate::model::{Subject, UserId, quote};
use crate::text;
use crate::transfer::import::Naming;
use crate::transfer::import::external::is_stand_in;
use crate::transfer::import::report::Fault;

/// Servers go on giving out numbers while an import is checked, so it leaves them room.
const ROOM: i64 = 100_000;

impl Validation<'_> {
    pub(super) async fn external_ids(&mut self) -> anyhow::Result<()> {
        let stand_ins = self.stage.external_ids.all();
        let given = self.stage.users.iter().filter_map(|(_, user)| user.external_id.as_deref());
        let ids = HashSet::from_iter(given.chain(stand_ins.iter().map(|it| &*it.1)));
        let subjects = Vec::from_iter(ids.into_iter().map(Subject::external));
        if subjects.is_empty() {
            return Ok(());
        }
        let mut holders = HashMap::from_iter(self.store.identities(&subjects).await?);
        self.refuse_clashes(&mut holders).await?;

        let last_uid = self.store.head().await?.last_uid;
        let mut next = self.highest_number().max(if last_uid > 0 { last_uid + ROOM } else { 0 });
        let mut numbers = HashMap::default();
        for (stand_in, id) in stand_ins {
            let user = holders.get(&Subject::external(&id)).copied().unwrap_or_else(|| {
                next += 1;
                UserId(next)
            });
            numbers.insert(stand_in, user);
            self.stage.external_ids.settle(user, id);
        }
        self.choose_names().await?;
        let stage = &mut *self.stage;
        let users = stage.users.iter_mut().map(|(_, user)| &mut user.id);
        let follows = stage.follows.iter_mut().flat_map(|it| [&mut it.user, &mut it.target]);
        for user in users.chain(follows).chain(stage.posts.iter_mut().map(|it| &mut it.author)) {
            *user = numbers.get(user).copied().unwrap_or(*user);
        }
        Ok(())
    }

    fn highest_number(&self) -> i64 {
        let users = self.stage.users.iter().map(|(_, user)| user.id);
        let follows = self.stage.follows.iter().flat_map(|it| [it.user, it.target]);
        let authors = self.stage.posts.iter().map(|post| post.author);
        users.chain(follows).chain(authors).max().map_or(0, i64::from)
    }

    /// An external id is one user's, and a user has one. It adds those that rows give to `holders`.
    async fn refuse_clashes(
        &mut self,
        holders: &mut HashMap<Subject, UserId>,
    ) -> anyhow::Result<()> {
        let numbered = self
            .stage
            .users
            .iter()
            .filter(|(_, it)| it.external_id.is_some() && !is_stand_in(it.id));
        let stored = self.store.users(&Vec::from_iter(numbered.map(|(_, it)| it.id))).await?;
        let mut held =
            HashMap::from_iter(stored.into_iter().filter_map(|it| Some((it.id, it.external_id?))));
        let mut names = HashMap::default();
        for (place, user) in take(&mut self.stage.users) {
            let clash = user.external_id.as_ref().and_then(|id| {
                if is_stand_in(user.id) {
                    let own = (user.name.clone(), user.display_name.clone());
                    let is_same = *names.entry(user.id).or_insert_with(|| own.clone()) == own;
                    return (!is_same)
                        .then(|| format!("an earlier row has {}, with another name", quote(id)));
                }
                match (holders.get(&Subject::external(id)), held.get(&user.id)) {
                    (Some(&holder), _) if holder != user.id => {
                        Some(format!("user {holder} has {}", quote(id)))
                    }
                    (_, Some(other)) if other != id => {
                        Some(format!("user {} has the external id {}", user.id, quote(other)))
                    }
                    _ => {
                        holders.insert(Subject::external(id), user.id);
                        held.insert(user.id, id.clone());
                        None
                    }
                }
            });
            match clash {
                Some(cause) => self.stage.refuse(place, Fault::new("external_id", cause)),
                None => self.stage.users.push((place, user)),
            }
        }
        Ok(())
    }

    /// An app's names may repeat and hold spaces, so each user gets the first of their handles that
    /// is free, and shows the name that they had.
    async fn choose_names(&mut self) -> anyhow::Result<()> {
        let (mut taken, mut unnamed) = (HashSet::default(), Vec::new());
        for (_, user) in &mut self.stage.users {
            if is_stand_in(user.id) {
                unnamed.push((text::handles([&*user.name, &*user.display_name]), user));
            } else {
                taken.insert(text::key(&user.name));
            }
        }
        let keys = Vec::from_iter(unnamed.iter().flat_map(|it| &it.0).map(|name| text::key(name)));
        taken.extend(self.store.users_named(&keys).await?.into_iter().map(|(key, _)| key));
        for (handles, user) in unnamed {
            let given = take(&mut user.name);
            let free = handles.iter().find(|name| taken.insert(text::key(name)));
            user.name = free.or(handles.last()).cloned().unwrap_or_default();
            user.naming = Naming::Nickname;
            if user.display_name.is_empty() {
                text::without_domain(&given).clone_into(&mut user.display_name);
            }
        }
        Ok(())
    }
}
