//! One delivery, as the Standard Webhooks specification describes it.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::StatusCode;
use reqwest::header::RETRY_AFTER;
use serde_json::json;
use sha2::Sha256;

use crate::model::{
    Event, EventKind, Id, ReportId, Result, SubmissionId, Timestamp, UserId, Webhook,
};
use crate::service::Services;

pub(super) struct Message {
    id: String,
    body: String,
}

impl Message {
    /// Its `data` has the names that `Event` has in the schema.
    pub async fn of(event: &Event, services: &Services) -> Result<Self> {
        let loaders = &services.loaders;
        let external_id = async |user: Option<UserId>| {
            let users = loaders.users.many(user.as_slice()).await?;
            Result::<_>::Ok(users.into_iter().flatten().find_map(|user| user.external_id.clone()))
        };
        let (&Event { kind, actor, about, .. }, id) = (event, event.id.global());
        let (posts, comments) = (
            loaders.posts.many(about.post.as_slice()).await?,
            loaders.comments.many(about.comment.as_slice()).await?,
        );
        let communities = loaders.communities.many(about.community.as_slice()).await?;
        let emoji = match event.reaction() {
            Some(mark) => Some(services.emoji(mark).await?),
            None => None,
        };
        let body = json!({
            "type": kind.to_string(),
            "timestamp": event.created_at.to_string(),
            "data": {
                "id": id,
                "actorId": actor.map(Id::global),
                "actorExternalId": external_id(actor).await?,
                "userId": about.user.map(Id::global),
                "userExternalId": external_id(about.user).await?.or(event.erased_external_id.clone()),
                "postId": about.post.map(Id::global),
                "postExternalId": posts.iter().flatten().find_map(|it| it.external_id.as_deref()),
                "commentId": about.comment.map(Id::global),
                "commentExternalId": comments.iter().flatten().find_map(|it| it.external_id.as_deref()),
                "communityId": about.community.map(Id::global),
                "communityExternalId": communities.iter().flatten().find_map(|it| it.external_id.as_deref()),
                "reportId": event.detail_of(EventKind::Reported).map(|id| ReportId(id).global()),
                "submissionId": event.detail_of(EventKind::SubmissionHeld).map(|id| SubmissionId(id).global()),
                "emoji": emoji,
                "notificationKind": event.notification_kind().map(|kind| kind.to_string()),
            },
        });
        Ok(Self { id, body: body.to_string() })
    }

    pub async fn send(self, client: &reqwest::Client, webhook: &Webhook) -> Result<(), Failure> {
        let (Self { id, body }, now) = (self, Timestamp::now());
        let (seconds, (old_secret, old_until)) = (now.0 / 1000, &webhook.old_secret);
        let sign = |secret: &Vec<u8>| {
            let signer =
                Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
            let signed = signer.chain_update(format!("{id}.{seconds}.{body}")).finalize();
            format!("v1,{}", BASE64.encode(signed.into_bytes()))
        };
        let secrets = [&webhook.secret].into_iter().chain((now < *old_until).then_some(old_secret));
        let signatures = Vec::from_iter(secrets.map(sign)).join(" ");
        let request = client
            .post(webhook.url.clone())
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", signatures);
        let response = request.body(body).send().await.map_err(|error| Failure {
            why: match error.is_timeout() {
                true => "it did not answer in time (--webhook-timeout)".into(),
                false => anyhow::Error::from(error.without_url()).root_cause().to_string(),
            },
            status: None,
            retry_after: None,
        })?;
        let why = match response.status() {
            status if status.is_success() => return Ok(()),
            status if status.is_redirection() => {
                format!("it answered {status}, and redirects are not followed")
            }
            status => format!("it answered {status}"),
        };
        let asked = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok());
        Err(Failure {
            why,
            status: Some(response.status()),
            retry_after: asked.and_then(retry_after),
        })
    }
}

pub(super) struct Failure {
    /// It holds nothing of the address or of the answer's body.
    pub why: String,
    pub status: Option<StatusCode>,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn asks_for_rest(&self) -> bool {
        self.retry_after.is_some()
            || self.status.is_some_and(|it| [410, 429, 503].contains(&it.as_u16()))
    }

    /// Whether the receiver itself turned the event down, rather than a proxy before it or no one.
    pub fn is_answer(&self) -> bool {
        self.status.is_some_and(|it| ![408, 502, 504].contains(&it.as_u16()))
    }
}

/// Seconds, or a date.
fn retry_after(text: &str) -> Option<Duration> {
    text.trim().parse().map(Duration::from_secs).ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(Timestamp(date.as_millisecond()).since(Timestamp::now()))
    })
}
