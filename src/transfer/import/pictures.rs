//! Stores the files that rows name, as uploads are stored.

use std::path::Path;

use anyhow::Context;

use super::record::{PostRecord, file_of};
use super::step::Step;
use crate::config::UploadConfig;
use crate::media::{self, Files, Spool, Video};
use crate::model::{Attachment, Picture, PictureKey, User, UserId};
use crate::store::Store;
use crate::writer::Writer;
use crate::writer::picture::Terms;

pub(super) struct Uploader<'a> {
    pub files: &'a Files,
    pub store: &'a Store,
    pub writer: &'a Writer,
}

impl Uploader<'_> {
    /// Puts uploads in the place of the files that the step's rows name.
    pub async fn complete(&self, step: &mut Step) -> anyhow::Result<()> {
        match step {
            Step::UserChanges(users, _) => {
                for user in users {
                    let Some(file) = &user.avatar_file else { continue };
                    let stored = self.store.users(&[user.id]).await?.pop().filter(User::exists);
                    let Some(stored) = stored else { continue };
                    let [full, _] =
                        self.upload(file, user.id, stored.picture().as_slice()).await?.files();
                    user.avatar_url = Some(full.path());
                }
            }
            Step::Posts(posts) | Step::FoundSources(posts) | Step::PostChanges(posts, _) => {
                for post in posts {
                    self.complete_post(post).await?;
                }
            }
            Step::Scheduled(posts) => {
                for post in posts {
                    self.complete_post(&mut post.0).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn complete_post(&self, post: &mut PostRecord) -> anyhow::Result<()> {
        for attachment in post.body.attachments.iter_mut().flatten() {
            let Some(file) = file_of(attachment) else { continue };
            let stored = self.store.posts(&[post.id]).await?.pop();
            let known = stored.map(|it| Attachment::pictures(&it.attachments)).unwrap_or_default();
            let picture = self.upload(file.as_ref(), post.author, &known).await?;
            let stored = Attachment { alt: attachment.alt.clone(), ..Attachment::from(&picture) };
            match attachment.url.starts_with("file:") {
                true => *attachment = stored,
                false => attachment.preview = stored.preview,
            }
        }
        Ok(())
    }

    /// Gives the one among `known` that was made from the same file, if there is one.
    async fn upload(
        &self,
        file: &Path,
        owner: UserId,
        known: &[PictureKey],
    ) -> anyhow::Result<Picture> {
        let limits = UploadConfig::default();
        let prepare = async {
            let spool = Spool::open(file)?;
            match spool.container()? {
                Some(container) => {
                    Video::inspect(spool, container, &limits).await?.prepare(drop).await
                }
                None => tokio::task::block_in_place(|| {
                    media::inspect(spool.whole()?, &limits)?.prepare()
                }),
            }
        };
        let prepared = prepare.await.with_context(|| format!("cannot store {}", file.display()))?;
        if let Some(same) =
            self.store.pictures(known).await?.into_iter().find(|it| it.digest == prepared.digest)
        {
            return Ok(same);
        }
        let terms = Terms { owner, lifetime: limits.unused_media_lifetime, quota: None };
        Ok(self.writer.store_picture(self.files, prepared, terms).await?)
    }
}
