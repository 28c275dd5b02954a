//! Posts and comments by the app's own ids, and the app's objects.

use crate::model::RejectionCode::{Invalid, NotAllowed};
use crate::model::{
    Attachment, CommentId, Error, ExternalKey, Id, KeyScope, PostId, Reach, Result, TopicId,
};
use crate::service::{Caller, input};
use crate::text;
use crate::writer::post::object::{DeleteObject, UpsertPost};

impl Caller {
    /// In the order of `ids`.
    pub async fn posts_known_as(&self, ids: &[String]) -> Result<Vec<Option<PostId>>> {
        let keys = Vec::from_iter(ids.iter().map(|id| ExternalKey::Post(id.as_str().into())));
        Ok(self
            .loaders()
            .externals
            .many(&keys)
            .await?
            .into_iter()
            .map(|it| it.map(PostId))
            .collect())
    }

    pub async fn post_known_as(&self, id: &str) -> Result<Option<PostId>> {
        Ok(self.loaders().externals.one(ExternalKey::Post(id.into())).await?.map(PostId))
    }

    pub async fn comment_known_as(&self, id: &str) -> Result<Option<CommentId>> {
        Ok(self.loaders().externals.one(ExternalKey::Comment(id.into())).await?.map(CommentId))
    }

    /// Reads a global id, or our number unless the app knows that post by another number.
    pub async fn post_meant(&self, text: &str) -> Result<PostId> {
        let Ok(id) = text.parse().map(PostId) else { return PostId::parse_global(text) };
        let post = Box::pin(self.post(id, self.reach_of_numbers())).await?;
        unless_renumbered(id, post.as_ref().and_then(|it| it.external_id.as_deref()))
    }

    pub async fn comment_meant(&self, text: &str) -> Result<CommentId> {
        let Ok(id) = text.parse().map(CommentId) else { return CommentId::parse_global(text) };
        let comment = Box::pin(self.comment(id, self.reach_of_numbers())).await?;
        unless_renumbered(id, comment.as_ref().and_then(|it| it.external_id.as_deref()))
    }

    pub async fn topic_meant(&self, text: &str) -> Result<TopicId> {
        TopicId::parse(text)
    }

    /// A refusal must not tell of a hidden post, except to a key that could remove it.
    fn reach_of_numbers(&self) -> Reach {
        if self.key_with(KeyScope::Moderate).is_ok() { Reach::Overseen } else { Reach::Asked }
    }

    pub(in crate::service) fn check_external_id(&self, id: Option<&str>) -> Result<()> {
        if id.is_some() && !self.is_vouched_for() {
            return Err(NotAllowed.on(
                "externalId",
                "only a service key with the scope `act` can set an external id",
            ));
        }
        id.map_or(Ok(()), text::check_external_id).map_err(|it| input::rejection("externalId", it))
    }

    /// A request for a user has that user's permissions.
    fn the_app_itself(&self) -> Result<()> {
        self.key_with(KeyScope::Act)?;
        match self.viewer() {
            Some(_) => Err(Error::Forbidden("objects are the app's; leave `Tidings-User` out")),
            None => Ok(()),
        }
    }

    pub async fn upsert_post(&self, given: UpsertPost) -> Result<PostId> {
        self.the_app_itself()?;
        self.check_external_id(Some(&given.external_id))?;
        let max = self.policy().max_post_length;
        let attachments = match given.attachments {
            Some(given) => Some(self.checked_attachments(given).await?),
            None => None,
        };
        if let Some(at) =
            attachments.iter().flatten().position(|it: &Attachment| it.picture().is_some())
        {
            return Err(Invalid
                .on("attachments", "an object has no uploads; give an address of your own")
                .of_item(at));
        }
        let upsert = UpsertPost {
            kind: given.kind.map(|it| input::line("kind", &it, super::MAX_KIND)).transpose()?,
            content: given.content.map(|it| input::optional("content", &it, max)).transpose()?,
            attachments,
            ..given
        };
        self.write(upsert).await
    }

    /// False unless this is an object, or was one, and the caller is the app.
    pub(super) async fn delete_object(&self, id: PostId) -> Result<bool> {
        let is_object = self.the_app_itself().is_ok()
            && self.loaders().posts.one(id).await?.is_some_and(|it| it.author.is_none());
        if is_object {
            self.write(DeleteObject(id)).await?;
        }
        Ok(is_object)
    }
}

fn unless_renumbered<I: Id>(id: I, external_id: Option<&str>) -> Result<I> {
    let (ours, noun): (i64, _) = (id.into(), I::TYPE.to_lowercase());
    match external_id.and_then(|it| it.parse::<i64>().ok()) {
        Some(theirs) if theirs != ours => Err(Error::bad_input(format!(
            "{ours} could be our number for one {noun} or the app's for another; give the `id` \
             that `{noun}(externalId:)` finds"
        ))),
        _ => Ok(id),
    }
}
