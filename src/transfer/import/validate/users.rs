use std::collections::BTreeMap;
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::Validation;
use crate::model::{Aspect, NameKey, Target, Touched, User, UserId, quote};
use crate::text;
use crate::transfer::import::merge::{self, Touches};
use crate::transfer::import::report::{Fault, Place, Table};
use crate::transfer::import::stage::number;
use crate::transfer::import::{Naming, Stage, UserRecord};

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
        let touches = Touches::of_users(self.store, stored.keys().copied()).await?;
        for (place, mut keys, mut user) in staged {
            // The last is `text::key`.
            let key = keys.pop().unwrap_or_default();
            let (id, spelling) = (user.id, text::twin_key(&user.name));
            user.is_twin = spelling != key && owners.get(&key).is_some_and(|it| it.1 != spelling);
            let own_key = if user.is_twin { &spelling } else { &key };
            let owner = owners.get(own_key).map(|owner| owner.0);
            let earlier = self.new_users.get(&id).map(|&at| &mut self.stage.users[at].1);
            // Someone who signed up here may have been given a number that the app has used since.
            let is_the_same = |it: &&User| match &it.external_id {
                Some(_) => it.external_id == user.external_id,
                None => !touches.outdate(Touched::user(id, Aspect::Birth), None),
            };
            let stranger = stored.get(&id).filter(|it| !(self.updates && is_the_same(it)));
            let named = earlier.as_ref().map(|it| &it.name).or(stranger.map(|it| &it.name));
            // A deleted account has no name, and stays deleted.
            if let Some(name) = named.filter(|name| {
                user.naming == Naming::Given && !name.is_empty() && text::key(name) != key
            }) {
                let fault =
                    Fault::new("uid", format!("user {id} is already named {}", quote(name)));
                self.stage.refuse(place, fault);
            } else if let Some(earlier) = earlier {
                earlier.avatar_url =
                    earlier.avatar_url.take().filter(|it| !it.is_empty()).or(user.avatar_url);
                earlier.external_id = earlier.external_id.take().or(user.external_id);
                earlier.bio = earlier.bio.take().filter(|it| !it.is_empty()).or(user.bio);
                earlier.is_private = earlier.is_private.max(user.is_private);
                earlier.approves_followers =
                    earlier.approves_followers.max(user.approves_followers);
            } else if let Some(stored) = stored.get(&id) {
                self.compare_user(place, stored, user, &touches);
            } else if user.deleted_at.is_some() {
                self.gone_users.insert(id);
                self.new_users.insert(id, self.stage.users.len());
                self.stage.users.push((place, user));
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

    fn compare_user(&mut self, place: Place, stored: &User, record: UserRecord, touches: &Touches) {
        if !self.stored_users.insert(stored.id) {
            return;
        }
        let lacks_one = stored.exists() && stored.external_id.is_none();
        self.plan
            .links
            .extend(record.external_id.clone().filter(|_| lacks_one).map(|it| (stored.id, it)));
        let [merged, updated] =
            [self.updates, true].map(|it| merge::user(stored, &record, touches, it));
        // Without an update, what a deleted account wrote is still not let in.
        if !updated.value.exists() {
            self.gone_users.insert(stored.id);
        }
        let tally = self.tally(Table::Users);
        match merged.value == *stored {
            false if merged.value.exists() => tally.updated += 1,
            false => tally.deleted += 1,
            true if updated.value != *stored => tally.differing += 1,
            true if merged.is_outdated => {}
            true => tally.present += 1,
        }
        if merged.is_outdated {
            let (column, _) = self.stage.as_written("uid", stored.id);
            self.note_outdated(Table::Users, place, &column);
        }
        let may_get_avatar =
            record.avatar_file.is_some() && (self.updates || stored.avatar_url.is_none());
        if merged.value != *stored || may_get_avatar {
            self.plan.changed_users.push(record);
        }
    }

    /// Looks up those whom other rows refer to, and perhaps makes up the rest.
    pub(super) async fn referred_users(&mut self, create_missing: bool) -> anyhow::Result<()> {
        let Stage { ties, posts, comments, members, scheduled, .. } = &*self.stage;
        let ends = ties.iter().flat_map(|it| {
            [Some(it.tie.pair.owner), it.tie.pair.leads_to(Target::User)]
                .map(|user| (user, it.place))
        });
        let authors = posts
            .iter()
            .map(|it| (it.author, it.place))
            .chain(comments.iter().map(|it| (it.author, it.place)))
            .chain(scheduled.iter().map(|(place, it)| (it.0.author, *place)))
            .chain(members.iter().map(|&(place, it)| (it.seat.0, place)));
        let referred = ends.filter_map(|(user, place)| Some((user?, place))).chain(authors);
        let mut others = BTreeMap::new();
        others.extend(referred.filter(|&(user, _)| user != UserId::NOBODY && !self.exists(user)));
        for user in self.store.users(&Vec::from_iter(others.keys().copied())).await? {
            self.stored_users.insert(user.id);
            self.gone_users.extend((!user.exists()).then_some(user.id));
        }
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
                let external_id = self.stage.known_as.get(&id).cloned();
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
