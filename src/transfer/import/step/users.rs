use super::taken_meanwhile;
use crate::model::{
    Aspect, Change, Error, HolderKind, Result, Subject, Touched, User, UserId, UserStatus,
};
use crate::text;
use crate::transfer::import::UserRecord;
use crate::transfer::import::merge::{self, Touches};
use crate::writer::{Batch, Taker, erasure};

pub(super) async fn add(batch: &mut Batch, users: &[User]) -> Result<()> {
    batch.load(|it| &mut it.users, &users.iter().map(|user| user.id).collect::<Vec<_>>()).await?;
    let keys: Vec<_> = users.iter().map(text::user_key).collect();
    batch.load(|it| &mut it.names, &keys).await?;
    for (user, key) in users.iter().zip(&keys) {
        match batch.owner_of(key).await? {
            Some(owner) if owner == user.id => {}
            None if batch.user(user.id).await?.is_none() => {
                batch.add_user(User { external_id: None, ..user.clone() })
            }
            _ => return Err(taken_meanwhile(format!("the id or name of user {}", user.id))),
        }
        if let Some(until) = user.suspended_until {
            batch.log(Change::Timed(until));
        }
    }
    let links = users.iter().filter_map(|user| Some((user.id, user.external_id.clone()?)));
    link(batch, &Vec::from_iter(links)).await
}

pub(super) async fn link(batch: &mut Batch, links: &[(UserId, String)]) -> Result<()> {
    batch.load(|it| &mut it.users, &Vec::from_iter(links.iter().map(|it| it.0))).await?;
    batch
        .load(
            |it| &mut it.identities,
            &Vec::from_iter(links.iter().map(|it| Subject::external(&it.1))),
        )
        .await?;
    for (user, id) in links {
        let holder = batch.user_for(Subject::external(id)).await?.map(|holder| holder.id);
        let Some(own) = batch.user(*user).await? else { continue };
        if holder.is_some_and(|it| it != *user)
            || own.external_id.as_ref().is_some_and(|it| it != id)
        {
            return Err(taken_meanwhile(format!("the external id of user {user}")));
        }
        // A deleted account keeps only the hash, so that it stays deleted.
        match own.exists() {
            true => batch.give_external_id(*user, id).await?,
            false => batch.identify(Subject::external(id), *user),
        }
    }
    Ok(())
}

pub(super) async fn change(batch: &mut Batch, records: &[UserRecord], updates: bool) -> Result<()> {
    let ids = Vec::from_iter(records.iter().map(|it| it.id));
    batch.load(|it| &mut it.users, &ids).await?;
    let touches = Touches::of_users(batch.read().await?, ids.into_iter()).await?;
    for record in records {
        let Some(before) = batch.user(record.id).await?.cloned() else { continue };
        let mut after = merge::user(&before, record, &touches, updates).value;
        if before.exists() && !after.exists() {
            erasure::close(batch, record.id).await?;
            continue;
        }
        if let Some(avatar) = record
            .avatar_url
            .as_ref()
            .filter(|_| record.avatar_file.is_some() && before.avatar_url.is_none())
        {
            let is_untouched =
                !touches.outdate(Touched::user(record.id, Aspect::Profile), record.updated_at);
            after.avatar_url = is_untouched.then(|| avatar.clone());
        }
        if after.name != before.name {
            let names = merge::names_for(record);
            let name =
                match batch.first_free(&names, Taker { user: Some(record.id), is_key: true }).await
                {
                    Ok(name) => name.to_owned(),
                    // Two who swap names get them in the next run.
                    Err(Error::Rejected(_)) => format!("{}_{}", after.name, record.id),
                    Err(error) => return Err(error),
                };
            batch.rename(record.id, &name, true).await?;
            if record.display_name.is_none() && before.display_name == before.name {
                after.display_name.clone_from(&name);
            }
            (after.name, after.is_twin) = (name, false);
        }
        if after.is_private != before.is_private {
            after.privacy_changed = Some(batch.next_position());
        }
        if after.picture() != before.picture() {
            batch.release_pictures((HolderKind::Profile, record.id.0));
            batch.hold_pictures((HolderKind::Profile, record.id.0), after.picture());
        }
        if after.status != before.status {
            batch.log(Change::HistoryChanged);
        }
        if after.status == UserStatus::Suspended
            && after.suspended_until != before.suspended_until
            && let Some(until) = after.suspended_until
        {
            batch.log(Change::Timed(until));
        }
        if after != before {
            *batch.edit_user(record.id).await? = after;
        }
    }
    Ok(())
}
