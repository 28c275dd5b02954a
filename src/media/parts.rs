//! An upload to a bucket in parts. A bucket keeps the parts of one that a crash cut short, and lists
//! none of them, so the upload's id is noted beside its file until it ends.

use std::collections::BTreeMap;
use std::sync::Arc;

use object_store::aws::AmazonS3;
use object_store::multipart::{MultipartStore, PartId};
use object_store::path::Path;
use object_store::{
    Attributes, Error, MultipartUpload, ObjectStoreExt, PutPayload, PutResult, Result, UploadPart,
};
use parking_lot::Mutex;

#[derive(Clone, Debug)]
pub(super) struct Parts {
    bucket: Arc<AmazonS3>,
    path: Path,
    id: String,
    begun: usize,
    stored: Arc<Mutex<BTreeMap<usize, PartId>>>,
}

fn note_of(path: &Path) -> Result<Path> {
    Ok(Path::parse(format!("{path}.upload"))?)
}

impl Parts {
    pub async fn begin(
        bucket: Arc<AmazonS3>,
        path: Path,
        labels: Attributes,
    ) -> Result<Box<dyn MultipartUpload>> {
        let id = bucket.create_multipart_opts(&path, labels.into()).await?;
        bucket.put(&note_of(&path)?, id.clone().into()).await?;
        Ok(Box::new(Self { bucket, path, id, begun: 0, stored: Arc::default() }))
    }

    /// Fails as not found if no upload to `path` was left unfinished.
    pub async fn abandon(bucket: &AmazonS3, path: &Path) -> Result<()> {
        let note = note_of(path)?;
        let id = bucket.get(&note).await?.bytes().await?;
        match bucket.abort_multipart(path, &String::from_utf8_lossy(&id).into()).await {
            Ok(()) | Err(Error::NotFound { .. }) => bucket.delete(&note).await,
            failure => failure,
        }
    }
}

#[async_trait::async_trait]
impl MultipartUpload for Parts {
    fn put_part(&mut self, data: PutPayload) -> UploadPart {
        let Self { bucket, path, id, begun: number, stored } = self.clone();
        self.begun += 1;
        Box::pin(async move {
            let part = bucket.put_part(&path, &id, number, data).await?;
            stored.lock().insert(number, part);
            Ok(())
        })
    }

    async fn complete(&mut self) -> Result<PutResult> {
        let parts = self.stored.lock().values().cloned().collect();
        let file = self.bucket.complete_multipart(&self.path, &self.id, parts).await?;
        self.bucket.delete(&note_of(&self.path)?).await.map(|()| file)
    }

    async fn abort(&mut self) -> Result<()> {
        Self::abandon(&self.bucket, &self.path).await
    }
}
