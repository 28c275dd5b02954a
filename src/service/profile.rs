//! Checks and changes a profile.

use unicode_segmentation::UnicodeSegmentation;

use super::{Caller, Services, input};
use crate::model::{Data, Result};
use crate::text::{self, Screened};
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
    pub is_private: Option<bool>,
    pub data: Option<Option<Data>>,
}

impl ProfileInput {
    fn checked(self) -> Result<ProfileEdit> {
        let Self { name, display_name, bio, avatar_url, approves_followers, is_private, data } =
            self;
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
            is_private,
            data,
        })
    }
}

impl Services {
    /// Names for a new user, from those of `texts` that hold no listed word.
    pub(super) async fn handles(&self, texts: &[String]) -> Result<Vec<String>> {
        let words = self.loaders.words.current().await?;
        let is_clear = |text: &&String| {
            text::handles([text.as_str()]).iter().all(|name| words.judge_name(name).is_none())
        };
        Ok(text::handles(texts.iter().filter(is_clear).map(String::as_str)))
    }

    /// What can be used of a provider's claims. The rest must not keep anyone from signing in.
    pub(super) async fn provided(
        &self,
        name: Option<&str>,
        picture: Option<&str>,
    ) -> Result<Screened<ProfileEdit>> {
        let words = self.loaders.words.current().await?;
        let shortened =
            |name: &str| name.graphemes(true).take(MAX_DISPLAY_NAME).collect::<String>();
        let display_name =
            name.and_then(|name| input::line("name", &shortened(name), MAX_DISPLAY_NAME).ok());
        Ok(words.screen(ProfileEdit {
            display_name: display_name.filter(|it| words.judge_name(it).is_none()),
            avatar_url: picture
                .map(|url| text::web_url(url).ok().filter(|it| words.judge(it).is_none())),
            ..ProfileEdit::default()
        }))
    }
}

impl Caller {
    pub(super) async fn checked_profile(
        &self,
        input: ProfileInput,
    ) -> Result<Screened<ProfileEdit>> {
        let mut profile = input.checked()?;
        if let Some(Some(url)) = &mut profile.avatar_url
            && let Some((_, name)) = self.picture_at(url, "avatarUrl").await?
        {
            *url = name.path();
        }
        let profile = self.screen(profile).await?;
        profile.must_be_clear().map(|()| profile)
    }

    pub async fn update_profile(&self, input: ProfileInput) -> Result<()> {
        let (id, edit) = (self.signed_in()?.user, self.checked_profile(input).await?);
        let external = self.user(id).await?.filter(|it| it.external_id.is_some());
        let field = external.and_then(|user| edit.redescribes(&user));
        self.leave_to_the_app(field.is_some(), field)?;
        let may_open = edit.may_open();
        self.write(UpdateProfile(id, edit)).await?;
        if may_open { self.accept_waiting(id).await } else { Ok(()) }
    }
}
