use super::{Batch, Command, Needs};
use crate::model::{
    About, Data, EventKind, FileName, HolderKind, PictureKey, Result, User, UserId,
};
use crate::text::{Screened, Texts, Worded, is_typed};

/// None leaves a field as it is.
#[derive(Clone, Default)]
pub struct ProfileEdit {
    pub name: Option<String>,
    pub display_name: Option<String>,
    pub bio: Option<String>,
    pub avatar_url: Option<Option<String>>,
    pub approves_followers: Option<bool>,
    pub data: Option<Option<Data>>,
}

impl Worded for ProfileEdit {
    fn texts(&self) -> Texts<'_> {
        let avatar = self.avatar_url.as_ref().unwrap_or(&None);
        let fields = [
            ("name", &self.name),
            ("displayName", &self.display_name),
            ("bio", &self.bio),
            ("avatarUrl", avatar),
        ];
        let texts = fields.into_iter().filter_map(|(field, text)| {
            Some((field, text.as_deref().filter(|it| is_typed(it))?.into()))
        });
        texts.chain(self.data.iter().flat_map(Worded::texts)).collect()
    }
}

impl ProfileEdit {
    pub(super) fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.names.extend(self.name.as_deref());
        needs.pictures.extend(self.picture());
    }

    fn picture(&self) -> Option<PictureKey> {
        Some(FileName::at_path(self.avatar_url.as_ref()?.as_ref()?)?.key)
    }

    /// Returns whether it changed anything.
    pub(super) async fn apply(&self, batch: &mut Batch, id: UserId) -> Result<bool> {
        let before = batch.existing_user(id).await?.clone();
        batch.confirm_pictures(id, self.picture().as_slice(), "avatarUrl").await?;
        if let Some(name) = self.name.as_ref().filter(|&name| *name != before.name) {
            batch.rename(id, name).await?;
        }
        let (edit, user) = (self.clone(), batch.existing_user(id).await?.clone());
        let after = User {
            display_name: edit.display_name.unwrap_or(user.display_name),
            bio: edit.bio.unwrap_or(user.bio),
            avatar_url: edit.avatar_url.unwrap_or(user.avatar_url),
            approves_followers: edit.approves_followers.unwrap_or(user.approves_followers),
            data: edit.data.unwrap_or(user.data),
            ..user
        };
        if after.picture() != before.picture() {
            batch.release_pictures((HolderKind::Profile, id.0));
            batch.hold_pictures((HolderKind::Profile, id.0), after.picture());
        }
        let is_changed = after != before;
        if is_changed {
            *batch.edit_user(id).await? = after;
        }
        Ok(is_changed)
    }
}

pub struct UpdateProfile(pub UserId, pub Screened<ProfileEdit>);

impl Command for UpdateProfile {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0)
    }

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        self.1.foresee(needs);
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        if self.1.apply(batch, self.0).await? {
            batch.emit(EventKind::UserUpdated, About::user(self.0));
        }
        Ok(())
    }
}
