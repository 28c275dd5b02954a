//! Posts that stand for the app's own things, and the data of any post that the app has an id for.

use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    About, Attachment, Data, EventKind, ExternalKey, Post, PostId, PostState, Result,
};
use crate::writer::{Batch, Command};

/// None leaves a part as it is.
pub struct UpsertPost {
    pub external_id: String,
    pub kind: Option<String>,
    pub content: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    pub data: Option<Option<Data>>,
}

impl UpsertPost {
    fn applied_to(&self, post: Post) -> Post {
        Post {
            kind: self.kind.as_deref().map(Into::into).or(post.kind),
            content: self.content.as_deref().map_or(post.content, Into::into),
            attachments: self.attachments.clone().unwrap_or(post.attachments),
            data: self.data.clone().unwrap_or(post.data),
            ..post
        }
    }
}

impl Command for UpsertPost {
    type Output = PostId;

    async fn run(&self, batch: &mut Batch) -> Result<PostId> {
        let Some(before) = batch.post_known_as(&self.external_id).await? else {
            batch.head().last_tid += 1;
            let id = PostId(batch.head().last_tid);
            let external_id = Some(self.external_id.as_str().into());
            let object = Post { external_id, ..Post::original(id, None, batch.list_time(), "") };
            batch.add_post(self.applied_to(object)).await?;
            batch.emit(EventKind::PostCreated, About::post(id, None));
            return Ok(id);
        };
        let after = self.applied_to(before.clone());
        if !before.is_live() || after == before {
            return Ok(before.id);
        }
        if !before.is_object() && after != (Post { data: after.data.clone(), ..before.clone() }) {
            return Err(NotAllowed.on(
                None,
                "this post has an author, so only its data can change here; use `editPost`",
            ));
        }
        batch.amend(&before, after).await?;
        batch.emit(EventKind::PostEdited, About::post(before.id, before.author));
        Ok(before.id)
    }
}

/// Doing it twice changes nothing.
pub struct DeleteObject(pub PostId);

impl Command for DeleteObject {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.remove_posts(&[self.0], PostState::Deleted).await
    }
}

impl Batch {
    pub(super) async fn post_known_as(&mut self, external_id: &str) -> Result<Option<Post>> {
        let key = ExternalKey::Post(external_id.into());
        let Some(&id) = self.get(|it| &mut it.externals, &key).await? else { return Ok(None) };
        Ok(self.post(PostId(id)).await?.cloned())
    }
}
