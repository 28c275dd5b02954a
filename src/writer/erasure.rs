//! Deleting an account. One short transaction hides all of it and records the intent; the rows
//! then go in small steps, which any node resumes after a crash.

use super::{Batch, Command};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    ActionKind, Authority, Change, Deed, ErasedAccount, HolderKind, LinkTarget, PostId, PostState,
    Result, Role, User, UserId, UserStatus,
};
use crate::store::{AccountRows, Notices};
use crate::text;

const ROWS_PER_STEP: usize = 64;

pub struct CloseAccount(pub UserId);

impl Command for CloseAccount {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        close(batch, self.0).await
    }
}

/// Someone else's account, suspended or not. Doing it twice changes nothing.
pub struct EraseUser {
    pub by: Authority,
    pub user: UserId,
    pub note: String,
}

impl Command for EraseUser {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.confirm(self.by, Role::ADMIN).await?;
        if batch.user(self.user).await?.is_some_and(|user| !user.exists()) {
            return Ok(());
        }
        if batch.existing_user(self.user).await?.is_admin() && self.by.admin.is_some() {
            return Err(NotAllowed
                .on("userId", "an admin cannot erase an admin; run `tidings admin revoke` first"));
        }
        close(batch, self.user).await?;
        batch
            .record(
                self.by,
                Deed { note: self.note.clone(), ..Deed::new(ActionKind::EraseUser, self.user) },
            )
            .await
    }
}

/// In a database that was restored from before the erasure.
pub struct EraseAgain(pub ErasedAccount);

/// What the account was, before the command ran.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Standing,
    Erased,
    Absent,
}

impl Command for EraseAgain {
    type Output = Found;

    async fn run(&self, batch: &mut Batch) -> Result<Found> {
        let ErasedAccount { user, joined_at, banned_until } = self.0;
        match batch.user(user).await? {
            Some(it) if !it.exists() => Ok(Found::Erased),
            Some(it) if it.created_at == joined_at => {
                if banned_until > it.suspension_end() {
                    // Once it is erased, no one could suspend it again.
                    let it = batch.edit_user(user).await?;
                    (it.status, it.suspended_until) = (UserStatus::Suspended, banned_until);
                }
                let note = "Erased again after a restore.".to_owned();
                EraseUser { by: Authority::default(), user, note }.run(batch).await?;
                Ok(Found::Standing)
            }
            _ => Ok(Found::Absent),
        }
    }
}

pub async fn close(batch: &mut Batch, id: UserId) -> Result<()> {
    let now = batch.now();
    let user = batch.edit_user(id).await?;
    let (name, avatar) = (text::user_key(user), user.picture());
    // The hashes in `identities` go on leading here, so the ban finds whoever comes back.
    let suspended_until = user.suspension_end();
    // It stays private, or strangers would hear of each post as it goes.
    let (status, counts, is_private) = (UserStatus::Closing, user.counts, user.is_private);
    let emptied = User { status, counts, suspended_until, is_private, ..User::new(id, "", now) };
    let before = std::mem::replace(user, emptied);
    batch.erased.push(ErasedAccount {
        user: id,
        joined_at: before.created_at,
        banned_until: suspended_until,
    });
    batch.hold_name(id, &before.name);
    if avatar.is_some() {
        batch.release_pictures((HolderKind::Profile, id.0));
    }
    batch.leaves_work = true;
    batch.rows.names.set(name.clone(), None);
    batch.log(Change::NameFreed(name));
    batch.rows.passwords.set(id, None);
    batch.rows.markers.set(id, None);
    batch.emit_erased(&before);
    batch.revoke_all_tokens(id, None).await
}

/// One step of one unfinished deletion, of a post, an account or a community.
#[derive(Clone)]
pub struct Purge;

impl Command for Purge {
    /// Whether there may be more to do.
    type Output = bool;
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<bool> {
        batch.be_quiet();
        // Posts first, so that an account is not closed while anything is left under its own.
        if batch.purge_queued_posts().await? {
            return Ok(true);
        }
        let Some(user) = batch.read().await?.closing_user().await? else {
            return batch.purge_community(ROWS_PER_STEP).await;
        };
        let Some((_, rows)) = batch.read().await?.account_rows(user, ROWS_PER_STEP).await? else {
            batch.edit_user(user).await?.status = UserStatus::Closed;
            return Ok(true);
        };
        match rows {
            AccountRows::Posts(posts) => batch.remove_posts(&posts, PostState::Deleted).await?,
            AccountRows::Mentions(posts) => unlink(batch, user, &posts).await?,
            AccountRows::Comments(comments) => {
                batch.remove_comments(&comments, PostState::Deleted).await?
            }
            AccountRows::Notifications(ids) => batch.unnotify(Notices::Ids(&ids)).await?,
            AccountRows::Edges(pairs) => batch.remove_edges(&pairs).await?,
            AccountRows::Group(group) => batch.remove_group(&group),
            AccountRows::Memberships(all) => {
                for membership in all {
                    batch.unseat(membership.seat(), None).await?;
                }
            }
            AccountRows::Pictures(keys) => batch.abandon_pictures(keys).await?,
            AccountRows::Rows(rows) => batch.write().await?.delete_rows(rows).await?,
        }
        Ok(true)
    }
}

/// The text belongs to its authors and stays, but no longer names anyone.
async fn unlink(batch: &mut Batch, user: UserId, posts: &[PostId]) -> Result<()> {
    batch.load(|it| &mut it.posts, posts).await?;
    batch.remove_link_rows(posts);
    for &id in posts {
        let post = batch.edit_post(id).await?;
        post.links.retain(|link| link.target != LinkTarget::User(user));
        let post = post.clone();
        batch.add_link_rows(&post);
        batch.log(Change::PostEdited(id));
    }
    Ok(())
}
