//! A user's own data, as one JSON document that is read from the database as it is sent.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use parking_lot::Mutex;

use super::Caller;
use crate::model::{Error, KeyScope, Result, UserId};
use crate::store::SlowConnection;
use crate::transfer::personal::Document;

/// Whose downloads are under way.
#[derive(Default)]
pub struct Downloads(Arc<Mutex<HashSet<UserId>>>);

struct Download(Arc<Mutex<HashSet<UserId>>>, UserId);

impl Drop for Download {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}

impl Caller {
    /// The viewer's own, or for a key anyone's, suspended or not. It holds no snapshot, or a slow
    /// reader would hold a connection.
    pub async fn download(
        self,
        id: Option<&str>,
        external_id: Option<&str>,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let user = match id.or(external_id) {
            None if self.key_id().is_some() && self.viewer().is_none() => {
                return Err(Error::bad_input(
                    "say whose data, as /export?externalId=ID or ?userId=ID",
                ));
            }
            None => self.signed_in()?.user,
            Some(_) => {
                self.key_with(KeyScope::Users)?;
                let user = self.user(self.user_given(id, external_id).await?).await?;
                user.ok_or_else(|| Error::bad_input("there is no such user"))?.id
            }
        };
        let under_way = self.services.downloads.0.clone();
        if !under_way.lock().insert(user) {
            return Err(Error::RateLimited("downloads of yours at once", Duration::from_secs(5)));
        }
        let download = Download(under_way, user);
        Ok(async_stream::try_stream! {
            let _download = download;
            let mut document = Document::of(user);
            loop {
                let next = |store: Arc<SlowConnection>| async move { Ok((document.next(&store).await?, document)) };
                let piece;
                (piece, document) = self.slowly(next).await?;
                let Some(piece) = piece else { break };
                yield piece;
            }
        })
    }
}
