use std::collections::BTreeMap;
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::Validation;
use crate::model::{NameKey, UserId, quote};
use crate::text;
use crate::transfer::import::report::Fault;
use crate::transfer::import::stage::number;
use crate::transfer::import::{Naming, UserRecord};

impl Validation<'_> {
    pub(super) async fn users(&mut self) -> anyhow::Result<()> {
        let mut staged: Vec<_> = take(&mut self.stage.users)
            .into_iter()
            .map(|(place, user)| (place, text::keys(&user.name), user))
            .collect();
        // A name with invisible characters comes after the one without.
        staged.sort_by_cached_key(|(_, keys, user)| (user.naming, keys.len()));
        let ids: Vec<UserId> = staged.iter().map(|(_, _, user)| user.id).collect();
        let keys: Vec<NameKey> = staged.iter().flat_map(|(_, keys, _)| keys.clone()).collect();
        let stored: HashMap<_, _> =
            self.store.users(&ids).await?.into_iter().map(|user| (user.id, user)).collect();
        let mut owners: HashMap<_, _> = self
            .store
            .users_named(&keys)
            .await?
            .into_iter()
            .map(|(key, user)| (key, (user.id, text::twin_key(&user.name))))
            .collect();
        for (place, mut keys, mut user) in staged {
            // The last is `text::key`.
            let key = keys.pop().unwrap_or_default();
            let (id, spelling) = (user.id, text::twin_key(&user.name));
            user.is_twin = spelling != key && owners.get(&key).is_some_and(|it| it.1 != spelling);
            let own_key = if user.is_twin { &spelling } else { &key };
            let owner = owners.get(own_key).map(|owner| owner.0);
            let earlier = self.new_users.get(&id).map(|&at| &mut self.stage.users[at].1);
            let named = earlier.as_ref().map(|it| &it.name).or(stored.get(&id).map(|it| &it.name));
            // A deleted account has no name, and stays deleted.
            if let Some(name) = named.filter(|name| {
                user.naming == Naming::Given && !name.is_empty() && text::key(name) != key
            }) {
                let fault =
                    Fault::new("uid", format!("user {id} is already named {}", quote(name)));
                self.stage.refuse(place, fault);
            } else if let Some(earlier) = earlier {
                earlier.avatar_url = earlier.avatar_url.take().or(user.avatar_url);
                earlier.external_id = earlier.external_id.take().or(user.external_id);
                if earlier.bio.is_empty() {
                    earlier.bio = user.bio;
                }
            } else if stored.contains_key(&id) {
                self.plan.summary.users.present += usize::from(self.stored_users.insert(id));
                let lacks_one = stored[&id].exists() && stored[&id].external_id.is_none();
                self.stage.links.extend(user.external_id.filter(|_| lacks_one).map(|it| (id, it)));
            } else if let Some(owner) = owner {
                self.stage.refuse(
                    place,
                    Fault::new(
                        "name",
                        format!("the name {} is taken by user {owner}", quote(&user.name)),
                    ),
                );
            } else {
                if let Err(error) = text::check_name(&user.name) {
                    let remark = format!(
                        "{} was kept, though it could not be registered: it {error}",
                        quote(&user.name)
                    );
                    self.stage.note(place, Fault::new("name", remark));
                }
                if user.naming == Naming::Unknown {
                    let remark = format!(
                        "nothing gives the name of user {id}, who is called {}; \
                         the crawler's users.csv has it",
                        user.name
                    );
                    self.stage.note(place, Fault::new("name", remark));
                }
                owners.insert(own_key.clone(), (id, spelling));
                self.new_users.insert(id, self.stage.users.len());
                self.stage.users.push((place, user));
            }
        }
        Ok(())
    }

    /// Looks up those whom follows and posts refer to, and perhaps makes up the rest.
    pub(super) async fn referred_users(&mut self, create_missing: bool) -> anyhow::Result<()> {
        let follows = self
            .stage
            .follows
            .iter()
            .flat_map(|follow| [(follow.user, follow.place), (follow.target, follow.place)]);
        let referred = follows.chain(self.stage.posts.iter().map(|post| (post.author, post.place)));
        let mut others = BTreeMap::new();
        others.extend(referred.filter(|&(user, _)| !self.exists(user)));
        self.stored_users.extend(
            self.store
                .users(&others.keys().copied().collect::<Vec<_>>())
                .await?
                .iter()
                .map(|user| user.id),
        );
        others.retain(|&user, _| create_missing && !self.exists(user));

        let mut taken: HashSet<NameKey> =
            self.stage.users.iter().map(|(_, user)| text::key(&user.name)).collect();
        for attempt in 1.. {
            let name = |id: &UserId| {
                let id = number(*id);
                if attempt == 1 { format!("user{id}") } else { format!("user{id}_{attempt}") }
            };
            let keys: Vec<NameKey> = others.keys().map(|id| name(id).into_bytes()).collect();
            taken.extend(self.store.users_named(&keys).await?.into_iter().map(|(key, _)| key));
            for (id, place) in others.extract_if(.., |id, _| !taken.contains(name(id).as_bytes())) {
                self.new_users.insert(id, self.stage.users.len());
                let external_id = self.stage.external_ids.of(id).map(str::to_owned);
                self.stage
                    .users
                    .push((place, UserRecord { external_id, ..UserRecord::new(id, name(&id)) }));
            }
            if others.is_empty() {
                break;
            }
        }
        Ok(())
    }
}
