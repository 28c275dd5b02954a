//! Communities, their members, and the posts that name them.

use std::mem::take;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::numbers::{ROOM_FOR_ROWS, beyond, look_up};
use super::{ROWS_PER_READ, Validation};
use crate::model::{Community, CommunityId, ExternalKey, Role, Standing, Touched, quote};
use crate::transfer::import::external::is_stand_in;
use crate::transfer::import::merge::{self, Merged, Touches};
use crate::transfer::import::report::{Fault, Place, Table};
use crate::transfer::import::{CommunityRecord, MemberRecord};

impl Validation<'_> {
    pub(super) async fn communities(&mut self) -> anyhow::Result<()> {
        self.number_communities().await?;
        let stage = &*self.stage;
        let named = stage
            .communities
            .iter()
            .map(|it| it.1.id)
            .chain(stage.members.iter().map(|it| it.1.seat.1));
        let named = HashSet::from_iter(named.chain(stage.posted_in.iter().map(|it| it.1)));
        let stored = self.store.communities(&Vec::from_iter(named)).await?;
        let touches =
            Touches::of(self.store, stored.iter().map(|it| Touched::community(it.id))).await?;
        let stored = HashMap::from_iter(stored.into_iter().map(|it| (it.id, it)));
        // Each with whether it is to be open. One whose row is bad is not among them, nor is what names it.
        let mut known = HashMap::from_iter(stored.values().map(|it| (it.id, it.is_open())));

        let mut met = HashSet::default();
        for (place, record) in take(&mut self.stage.communities) {
            let merged = match stored.get(&record.id) {
                _ if !met.insert(record.id) => {
                    Err(Fault::new("community_id", "an earlier row has this community"))
                }
                Some(stored) if is_another(stored, &record) => {
                    let cause = format!(
                        "another community has the number {}; leave `community_id` empty, and name this one by `community_external_id`",
                        record.id
                    );
                    Err(Fault::new("community_id", cause))
                }
                Some(stored) => merge::community(stored, &record, &touches, self.updates)
                    .map(Some)
                    .map_err(|error| Fault::new("is_private", error)),
                None => Ok(None),
            };
            match merged {
                Ok(merged) => {
                    known.insert(
                        record.id,
                        merged.as_ref().map_or(!record.is_closed, |it| it.value.is_open()),
                    );
                    if self.count(Table::Communities, place, stored.get(&record.id), merged) {
                        self.stage.communities.push((place, record));
                    }
                }
                Err(fault) => {
                    known.remove(&record.id);
                    self.stage.refuse(place, fault);
                }
            }
        }

        let mut refused = HashSet::default();
        for (place, id) in
            take(&mut self.stage.posted_in).into_iter().filter(|it| !known.contains_key(&it.1))
        {
            self.stage.refuse(place, self.unknown_community(id));
            refused.insert(place);
        }
        self.stage.posts.retain(|it| !refused.contains(&it.place));
        self.stage.scheduled.retain(|it| !refused.contains(&it.0));
        self.members(&known).await
    }

    async fn number_communities(&mut self) -> anyhow::Result<()> {
        let stage = &mut *self.stage;
        let aliases = stage
            .communities
            .iter()
            .map(|it| Some(stage.community_ids.stand_in::<i64>(it.1.external_id.as_ref()?)));
        let aliases = Vec::from_iter(aliases);
        let ids = &mut stage.community_ids;
        look_up(self.store, ids, ExternalKey::Community).await?;
        let highest = stage.communities.iter().map(|it| it.1.id.0).max().unwrap_or(0);
        let mut last = highest.max(beyond(self.head.last_row_id, ROOM_FOR_ROWS));
        for ((_, record), alias) in stage.communities.iter_mut().zip(aliases) {
            let Some(alias) = alias else { continue };
            if is_stand_in(ids.number(alias)) {
                last += i64::from(is_stand_in(record.id));
                ids.settle(alias, if is_stand_in(record.id) { last } else { record.id.0 });
            }
            record.id = CommunityId(ids.number(alias));
        }
        stage.members.iter_mut().for_each(|(_, it)| it.seat.1 = ids.number(it.seat.1));
        for (_, record) in &mut stage.scheduled {
            record.0.body.community.iter_mut().for_each(|it| *it = ids.number(*it));
        }
        stage.posted_in.iter_mut().for_each(|(_, it)| *it = ids.number(*it));
        Ok(())
    }

    async fn members(&mut self, known: &HashMap<CommunityId, bool>) -> anyhow::Result<()> {
        let mut rows = take(&mut self.stage.members);
        // Of several rows for one seat the latest counts, and at the same time a ban.
        let newness = |it: &MemberRecord| (it.updated_at, it.standing == Some(Standing::Banned));
        let mut latest = HashMap::default();
        for (place, record) in &rows {
            let kept = latest.entry(record.seat).or_insert((newness(record), *place));
            *kept = (*kept).max((newness(record), *place));
        }
        rows.retain(|(place, it)| latest[&it.seat].1 == *place);

        let (mut joined, mut staff) =
            (HashMap::<_, i64>::default(), HashMap::<_, usize>::default());
        for rows in rows.chunks(ROWS_PER_READ) {
            let seats = Vec::from_iter(rows.iter().map(|it| it.1.seat));
            let touches = Touches::of(self.store, seats.iter().copied().map(Touched::seat)).await?;
            let stored = self.store.memberships(&seats).await?.into_iter();
            let stored = HashMap::from_iter(stored.map(|it| (it.seat(), Some(it.standing))));
            for &(place, record) in rows {
                let (user, community) = record.seat;
                let role = record.standing.and_then(Standing::role);
                let (joined, staff) =
                    (joined.entry(user).or_default(), staff.entry(community).or_default());
                *joined += i64::from(role.is_some());
                *staff += usize::from(role > Some(Role::Member));
                let fault = match () {
                    () if !known.contains_key(&community) => {
                        Some(self.unknown_community(community))
                    }
                    () if role.is_some() && *joined > Community::MAX_EACH => Some(Fault::new(
                        "uid",
                        format!("one user can be in at most {} communities", Community::MAX_EACH),
                    )),
                    () if role > Some(Role::Member) && *staff > Community::MAX_STAFF => {
                        Some(Fault::new(
                            "role",
                            format!(
                                "a community can have at most {} owners and moderators",
                                Community::MAX_STAFF
                            ),
                        ))
                    }
                    () => self.unknown("uid", user),
                };
                if let Some(fault) = fault {
                    self.stage.refuse(place, fault);
                } else if !known[&community] || self.gone_users.contains(&user) {
                    self.tally(Table::Members).ruled_out += 1;
                } else {
                    let before = stored.get(&record.seat).copied().flatten();
                    let merged = merge::standing(before, &record, &touches, self.updates);
                    let is_new = before.is_none() && merged.value.is_some();
                    if self.count(Table::Members, place, Some(&before), (!is_new).then_some(merged))
                    {
                        self.stage.members.push((place, record));
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns whether there is anything to write. A new row has nothing to be merged with.
    fn count<T: PartialEq>(
        &mut self,
        table: Table,
        place: Place,
        stored: Option<&T>,
        merged: Option<Merged<T>>,
    ) -> bool {
        let changes = merged.as_ref().is_none_or(|it| Some(&it.value) != stored);
        match merged {
            None => self.tally(table).added += 1,
            Some(_) if changes => self.tally(table).updated += 1,
            Some(it) if it.is_outdated => self.note_outdated(table, place, "community_id"),
            Some(_) => self.tally(table).present += 1,
        }
        changes
    }

    fn unknown_community(&self, id: CommunityId) -> Fault {
        match self.stage.community_ids.text(id) {
            Some(id) => {
                Fault::new("community_external_id", format!("there is no community {}", quote(id)))
            }
            None => Fault::new("community_id", format!("there is no community {id}")),
        }
    }
}

/// Whether a stored community merely has the number that the row gives.
fn is_another(stored: &Community, record: &CommunityRecord) -> bool {
    let is_as_old = record.created_at.is_some_and(|at| {
        at.since(stored.created_at).max(stored.created_at.since(at)) < Duration::from_mins(1)
    });
    match (stored.external_id.as_deref(), record.external_id.as_deref()) {
        (Some(ours), Some(theirs)) => ours != theirs,
        _ => stored.is_open() && !is_as_old && record.edit.name.as_ref() != Some(&stored.name),
    }
}
