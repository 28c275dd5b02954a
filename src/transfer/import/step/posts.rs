use super::{exists, taken_meanwhile};
use crate::model::{
    Audience, Change, Community, Data, Edits, Error, ExternalKey, Post, PostId, PostState,
    Proposal, Result, SubmissionStatus, Timestamp, UserId,
};
use crate::transfer::import::PostRecord;
use crate::transfer::import::merge::{self, Touches};
use crate::transfer::import::record::ScheduledRecord;
use crate::writer::Batch;

pub(super) async fn add_missing(
    batch: &mut Batch,
    sources: &[(PostId, (Timestamp, Option<String>))],
) -> Result<()> {
    batch.load(|it| &mut it.posts, &Vec::from_iter(sources.iter().map(|it| it.0))).await?;
    for (id, (time, external_id)) in sources {
        let (state, external_id) = (PostState::Deleted, external_id.as_deref().map(Into::into));
        match batch.post(*id).await? {
            None => {
                batch
                    .add_post(Post { state, external_id, ..Post::original(*id, None, *time, "") })
                    .await?
            }
            Some(stored) if stored.author.is_none() => {}
            Some(_) => return Err(taken_meanwhile(format!("the id of post {id}"))),
        }
    }
    Ok(())
}

pub(super) async fn add(
    batch: &mut Batch,
    records: &[PostRecord],
    is_first_load: bool,
) -> Result<()> {
    batch.load(|it| &mut it.users, &Vec::from_iter(records.iter().map(|post| post.author))).await?;
    let own = records.iter().map(|it| it.id).filter(|_| !is_first_load);
    batch
        .load(
            |it| &mut it.posts,
            &Vec::from_iter(own.chain(records.iter().filter_map(|it| it.parent))),
        )
        .await?;
    let key = |it: &PostRecord| {
        Some(ExternalKey::Post(it.body.external_id.as_deref().filter(|_| !is_first_load)?.into()))
    };
    batch.load(|it| &mut it.externals, &Vec::from_iter(records.iter().filter_map(key))).await?;
    let communities = Vec::from_iter(records.iter().filter_map(|it| it.body.community));
    batch.load(|it| &mut it.communities, &communities).await?;
    let text = |it: &PostRecord| {
        let author = batch.rows.users.get(&it.author).filter(|user| user.exists());
        (
            author.is_some(),
            audience_of(batch, it).is_public() && author.is_some_and(|user| !user.is_private),
        )
    };
    let texts = records.iter().zip(records.iter().map(text));
    let texts = Vec::from_iter(texts.map(|(it, (links, starts_topics))| {
        (if links { &*it.body.content } else { "" }, starts_topics)
    }));
    for (record, links) in records.iter().zip(batch.link(&texts).await?) {
        let holder = key(record).and_then(|it| batch.rows.externals.get(&it).copied());
        let stored =
            batch.rows.posts.get(&record.id).filter(|it| it.author.is_some() || it.is_live());
        if holder.is_some_and(|it| it != record.id.0)
            || stored.is_some_and(|it| it.entry().author() != record.author)
        {
            return Err(taken_meanwhile(format!("the id of post {}", record.id)));
        }
        if stored.is_some() {
            continue;
        }
        let mut post = Post { links, audience: audience_of(batch, record), ..post_of(record) };
        let is_open = |id| batch.rows.communities.get(&id).is_some_and(Community::is_open);
        if record.state != PostState::Live {
            post.erase(record.state);
        } else if post.author.is_some_and(|it| !exists(batch, it))
            || !post.community.is_none_or(is_open)
        {
            post.erase(PostState::Deleted);
        }
        if let Some(parent) = record.parent {
            let missing = || Error::internal(format!("source {parent} is missing"));
            post = post.reposting(batch.post(parent).await?.ok_or_else(missing)?);
        }
        batch.add_post(post).await?;
    }
    Ok(())
}

/// Its community, if it has one, must have been loaded.
fn audience_of(batch: &Batch, record: &PostRecord) -> Audience {
    let wished = record.body.audience.unwrap_or_default();
    let community = record.body.community.and_then(|it| batch.rows.communities.get(&it));
    community.map_or(wished, |it| it.audience_for(wished))
}

fn post_of(PostRecord { id, author, created_at, body, counts, .. }: &PostRecord) -> Post {
    Post {
        external_id: body.external_id.as_deref().map(Into::into),
        attachments: body.attachments.clone().unwrap_or_default(),
        community: body.community,
        comment_policy: body.comment_policy.unwrap_or_default(),
        kind: body.kind.as_deref().filter(|it| !it.is_empty()).map(Into::into),
        data: body.data.clone().and_then(Data::stored),
        edits: body.edited_at.map(|last_at| Edits { count: 1, last_at }),
        counts: *counts,
        poll: merge::poll_of(body.poll.as_ref()),
        ..Post::original(
            *id,
            Some(*author).filter(|&it| it != UserId::NOBODY),
            *created_at,
            &body.content,
        )
    }
}

/// Without `updates`, it only gives them their external ids.
pub(super) async fn change(batch: &mut Batch, records: &[PostRecord], updates: bool) -> Result<()> {
    batch.load(|it| &mut it.posts, &Vec::from_iter(records.iter().map(|it| it.id))).await?;
    let stored =
        Vec::from_iter(records.iter().filter_map(|it| batch.rows.posts.get(&it.id)).cloned());
    let touches = Touches::of_posts(batch.read().await?, stored.iter()).await?;
    for record in records {
        let post = batch.edit_post(record.id).await?;
        if let Some(id) = record.body.external_id.as_deref().filter(|_| post.external_id.is_none())
        {
            post.external_id = Some(id.into());
            batch.log(Change::PostEdited(record.id));
        }
        let before = batch.edit_post(record.id).await?.clone();
        let after = merge::post(&before, record, &touches).value;
        if !updates || after == before {
            continue;
        }
        if !after.is_live() {
            batch.remove_posts(&[record.id], after.state).await?;
            continue;
        }
        // Narrower first and wider last, so that new text is never for more than it should be.
        let (audience, at) = (
            after.audience,
            record.body.edited_at.or(record.body.updated_at).unwrap_or(batch.now()),
        );
        if audience > before.audience {
            batch.narrow_post(&before, audience).await?;
        }
        let before = batch.edit_post(record.id).await?.clone();
        let after = Post { audience: before.audience, counts: before.counts, ..after };
        if !before.is_object() && !after.asks_the_same_as(&before) {
            batch.revise(&before, after, at).await?;
        } else if after != before {
            batch.amend(&before, after).await?;
        }
        let before = batch.edit_post(record.id).await?.clone();
        if audience < before.audience {
            batch.widen_post(&before, audience).await?;
        }
    }
    Ok(())
}

/// A row that changes one withdraws it, and takes its place.
pub(super) async fn schedule(batch: &mut Batch, records: &[ScheduledRecord]) -> Result<()> {
    let authors = Vec::from_iter(records.iter().map(|it| it.0.author));
    batch.load(|it| &mut it.users, &authors).await?;
    let stored = batch.read().await?.scheduled_by(&authors).await?;
    for record @ ScheduledRecord(post) in records {
        match merge::scheduled(&stored, record) {
            Some((_, false)) => continue,
            Some((earlier, true)) => {
                drop(batch.move_submission(earlier.clone(), SubmissionStatus::Withdrawn))
            }
            None => {}
        }
        if post.state == PostState::Live && exists(batch, post.author) {
            batch.add_submission(
                post.author,
                Proposal::Post(record.draft()),
                Some(post.created_at),
                SubmissionStatus::Scheduled,
            );
        }
    }
    Ok(())
}
