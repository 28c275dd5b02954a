//! Deleting an account. One short transaction hides all of it and records the intent; the rows
//! then go in small steps, which any node resumes after a crash.

use super::{Batch, Command, Needs};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    About, ActionKind, Authority, Change, Deed, EventKind, HolderKind, LinkTarget, PostId,
    PostState, Result, User, UserId, UserStatus,
};
use crate::store::{Notices, Remains};
use crate::text;

const ROWS_PER_STEP: usize = 64;

pub struct CloseAccount(pub UserId);

impl Command for CloseAccount {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.token_owners.push(self.0);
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

    fn foresee(&self, needs: &mut Needs) {
        needs.users.push(self.user);
        needs.token_owners.push(self.user);
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.confirm(self.by).await?;
        if batch.user(self.user).await?.is_some_and(|user| !user.exists()) {
            return Ok(());
        }
        if batch.existing_user(self.user).await?.is_admin && self.by.admin.is_some() {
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

async fn close(batch: &mut Batch, id: UserId) -> Result<()> {
    let now = batch.now();
    let user = batch.edit_user(id).await?;
    let (name, avatar) = (text::user_key(user), user.picture());
    *user = User { status: UserStatus::Closing, counts: user.counts, ..User::new(id, "", now) };
    if avatar.is_some() {
        batch.release_pictures((HolderKind::Profile, id.0));
    }
    batch.leaves_work = true;
    batch.names.insert(name.clone(), None);
    batch.log(Change::NameFreed(name));
    batch.ledgers.passwords.set(id, None);
    batch.ledgers.markers.set(id, None);
    batch.emit(EventKind::UserErased, About::user(id));
    batch.revoke_all_tokens(id, None).await
}

/// One step of one unfinished deletion, of a post or of an account.
#[derive(Clone)]
pub struct Purge;

impl Command for Purge {
    /// Whether there may be more to do.
    type Output = bool;
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<bool> {
        batch.events.are_left_out = true;
        // Posts first, so that an account is not closed while anything is left under its own.
        if batch.purge_queued_posts().await? {
            return Ok(true);
        }
        let Some(user) = batch.read().await?.closing_user().await? else { return Ok(false) };
        let Some((_, remains)) = batch.read().await?.remains(user, ROWS_PER_STEP).await? else {
            batch.edit_user(user).await?.status = UserStatus::Closed;
            return Ok(true);
        };
        match remains {
            Remains::Posts(posts) => batch.remove_posts(&posts, PostState::Deleted).await?,
            Remains::Mentions(posts) => unlink(batch, user, &posts).await?,
            Remains::Comments(comments) => {
                batch.remove_comments(&comments, PostState::Deleted).await?
            }
            Remains::Notifications(ids) => batch.unnotify(Notices::Ids(&ids)).await?,
            Remains::Edges(pairs) => batch.remove_edges(&pairs).await?,
            Remains::Group(group) => batch.remove_group(&group),
            Remains::Pictures(keys) => batch.abandon_pictures(keys).await?,
            Remains::Rows(rows) => batch.write().await?.delete_rows(rows).await?,
        }
        Ok(true)
    }
}

/// The text belongs to its authors and stays, but no longer names anyone.
async fn unlink(batch: &mut Batch, user: UserId, posts: &[PostId]) -> Result<()> {
    batch.load_posts(posts).await?;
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
