//! Checks and changes a profile.

use unicode_segmentation::UnicodeSegmentation;

use super::{Caller, input};
use crate::model::{Data, Result};
use crate::text;
use crate::writer::profile::{ProfileEdit, UpdateProfile};

const MAX_DISPLAY_NAME: usize = 50;
const MAX_BIO: usize = 500;

/// As it was typed. None leaves a field as it is, and an empty `avatar_url` takes the avatar away.
#[derive(Default)]
pub struct ProfileInput {
    pub name: Option<String>,
    pub display_name: Option<String>,
    pub bio: Option<String>,
    pub avatar_url: Option<String>,
    pub approves_followers: Option<bool>,
    pub data: Option<Option<Data>>,
}

impl ProfileInput {
    pub(super) fn checked(self) -> Result<ProfileEdit> {
        let Self { name, display_name, bio, avatar_url, approves_followers, data } = self;
        name.as_deref()
            .map(text::check_name)
            .transpose()
            .map_err(|it| input::rejection("name", it))?;
        let avatar =
            |url: String| (!url.is_empty()).then(|| input::url("avatarUrl", &url)).transpose();
        Ok(ProfileEdit {
            name,
            display_name: display_name
                .map(|it| input::line("displayName", &it, MAX_DISPLAY_NAME))
                .transpose()?,
            bio: bio.map(|bio| input::optional("bio", &bio, MAX_BIO)).transpose()?,
            avatar_url: avatar_url.map(avatar).transpose()?,
            approves_followers,
            data,
        })
    }
}

/// What can be used of a provider's claims. The rest must not keep anyone from signing in.
pub(super) fn provided(name: Option<&str>, picture: Option<&str>) -> ProfileEdit {
    let shortened = |name| {
        text::without_domain(name).graphemes(true).take(MAX_DISPLAY_NAME).collect::<String>()
    };
    ProfileEdit {
        display_name: name
            .and_then(|name| input::line("name", &shortened(name), MAX_DISPLAY_NAME).ok()),
        avatar_url: picture.map(|url| text::web_url(url).ok()),
        ..ProfileEdit::default()
    }
}

impl Caller {
    pub async fn update_profile(&self, input: ProfileInput) -> Result<()> {
        self.write(UpdateProfile(self.signed_in()?.user, input.checked()?)).await
    }
}
