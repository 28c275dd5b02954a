//! One delivery, as the Standard Webhooks specification describes it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use crate::loader::Loaders;
use crate::model::{
    Event, EventKind, Id, ReportId, Result, SubmissionId, Timestamp, UserId, Webhook,
};

pub(super) struct Message {
    id: String,
    body: String,
}

impl Message {
    /// Its `data` has the names that `Event` has in the schema.
    pub async fn of(event: &Event, loaders: &Loaders) -> Result<Self> {
        let external_id = async |user: Option<UserId>| {
            let users = loaders.users.many(user.as_slice()).await?;
            Result::<_>::Ok(users.into_iter().flatten().find_map(|user| user.external_id.clone()))
        };
        let (Event { kind, actor, about, .. }, id) = (*event, event.id.global());
        let body = json!({
            "type": kind.to_string(),
            "timestamp": event.created_at.to_string(),
            "data": {
                "id": id,
                "actorId": actor.map(Id::global),
                "actorExternalId": external_id(actor).await?,
                "userId": about.user.map(Id::global),
                "userExternalId": external_id(about.user).await?,
                "postId": about.post.map(Id::global),
                "commentId": about.comment.map(Id::global),
                "reportId": event.detail_of(EventKind::Reported).map(|id| ReportId(id).global()),
                "submissionId": event.detail_of(EventKind::SubmissionHeld).map(|id| SubmissionId(id).global()),
                "notificationKind": event.notification_kind().map(|kind| kind.to_string()),
            },
        });
        Ok(Self { id, body: body.to_string() })
    }

    /// Fails with why, in words that hold nothing of the address or of the answer.
    pub async fn send(self, client: &reqwest::Client, webhook: &Webhook) -> Result<(), String> {
        let (Self { id, body }, seconds) = (self, Timestamp::now().0 / 1000);
        let signer = Hmac::<Sha256>::new_from_slice(&webhook.secret)
            .expect("HMAC takes a key of any length");
        let signature =
            signer.chain_update(format!("{id}.{seconds}.{body}")).finalize().into_bytes();
        let request = client
            .post(webhook.url.clone())
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", format!("v1,{}", BASE64.encode(signature)));
        match request.body(body).send().await.map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) if status.is_redirection() => {
                Err(format!("it answered {status}, and redirects are not followed"))
            }
            Ok(status) => Err(format!("it answered {status}")),
            Err(error) if error.is_timeout() => {
                Err("it did not answer in time (--webhook-timeout)".into())
            }
            Err(error) => Err(anyhow::Error::from(error.without_url()).root_cause().to_string()),
        }
    }
}
