//! A small made-up site, for trying the server out.

mod pictures;
mod responses;

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::model::{CommunityId, PostId, Role, Standing, Timestamp, UserId};
use crate::service::Services;
use crate::transfer::import::{
    self, CommunityRecord, Fidelity, MemberRecord, PostBody, PostRecord, Stage, UserRecord,
};
use crate::writer::community::CommunityEdit;
use crate::writer::credential::SetPassword;

const DEMO: UserId = UserId(1);
const NAME: &str = "demo";
const PASSWORD: &str = "tidings-demo";
/// Before a password's hash, it keeps any password from matching.
const LOCKED: &str = "!";

/// With `--demo`, fills the database if it is empty, and returns the demo's name and password if
/// they now work. Without it, locks that password, since it is published, and ends its tokens.
pub async fn prepare(
    services: &Arc<Services>,
    is_demo: bool,
) -> anyhow::Result<Option<(&'static str, &'static str)>> {
    let reads = &services.database.reads;
    let head = reads.head().await?;
    if is_demo && head.last_uid == 0 && head.last_tid == 0 {
        let load = async |stage| {
            import::run(
                stage,
                &Default::default(),
                &services.database,
                &services.writer,
                &services.files,
            )
            .await
        };
        load(people()?).await?;
        load(posts(services).await?).await?;
        load(communities(reads.head().await?.last_tid)?).await?;
        load(responses::stage(reads.head().await?.last_tid)?).await?;
        let password_hash = services.passwords.hash("password", PASSWORD.into()).await?;
        services.writer.run(SetPassword { name: NAME.into(), password_hash }).await?;
    }
    let Some(user) = reads.users(&[DEMO]).await?.pop() else { return Ok(None) };
    let stored = reads.password_hash(user.id).await?.unwrap_or_default();
    let hash = stored.trim_start_matches(LOCKED);
    if hash.is_empty() || !services.passwords.verify(PASSWORD.into(), Some(hash.into())).await? {
        return Ok(None);
    }
    let password_hash = if is_demo { hash.into() } else { format!("{LOCKED}{hash}") };
    if password_hash != stored {
        services.writer.run(SetPassword { name: user.name.clone(), password_hash }).await?;
    }
    Ok((is_demo && user.name == NAME).then_some((NAME, PASSWORD)))
}

fn people() -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    let place = stage.open("the demo".into(), "line");
    for (id, name, display_name, bio) in rows(include_str!("users.csv"))? {
        stage.add_user(
            place,
            UserRecord {
                display_name: Some(display_name),
                bio: Some(bio),
                ..UserRecord::new(UserId(id), name)
            },
        );
    }
    for (user, target) in rows(include_str!("follows.csv"))? {
        stage.add_follow(place, UserId(user), UserId(target));
    }
    Ok(stage)
}

async fn posts(services: &Arc<Services>) -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    let (place, now) = (stage.open("the demo".into(), "line"), Timestamp::now());
    for (id, author, parent, content, minutes_ago) in
        rows::<(_, _, Option<i64>, _, _)>(include_str!("posts.csv"))?
    {
        let created_at = now.minus(Duration::from_mins(minutes_ago));
        let (id, author, parent) = (PostId(id), UserId(author), parent.map(PostId));
        let attachments = Some(Vec::from_iter(pictures::upload_for(services, id, author).await?));
        let body = PostBody { content, attachments, ..PostBody::default() };
        stage.add_post(
            place,
            PostRecord::new(id, author, parent, created_at, body),
            Fidelity::Exact,
        )?;
    }
    Ok(stage)
}

/// The first member of each is its owner, and has written its post.
fn communities(last_tid: i64) -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    let place = stage.open("the demo".into(), "line");
    for (number, name, description, is_private, members, content) in
        rows::<(i64, _, _, _, String, _)>(include_str!("communities.csv"))?
    {
        let (id, edit) = (
            CommunityId(number),
            CommunityEdit { name, description, is_private, ..Default::default() },
        );
        let (external_id, created_at, updated_at) = Default::default();
        stage.communities.push((
            place,
            CommunityRecord { id, external_id, edit, created_at, updated_at, is_closed: false },
        ));
        let members =
            members.split(' ').map(|it| it.parse().map(UserId)).collect::<Result<Vec<_>, _>>()?;
        for (at, &user) in members.iter().enumerate() {
            let standing = Some(Standing::In(if at == 0 { Role::Owner } else { Role::Member }));
            stage.members.push((
                place,
                MemberRecord { seat: (user, id), standing, is_in_home: true, updated_at },
            ));
        }
        let body = PostBody { content, community: Some(id), ..PostBody::default() };
        let written = Timestamp::now().minus(Duration::from_hours(5));
        stage.add_post(
            place,
            PostRecord::new(PostId(last_tid + number), members[0], None, written, body),
            Fidelity::Exact,
        )?;
    }
    Ok(stage)
}

fn rows<T: DeserializeOwned>(csv: &str) -> csv::Result<Vec<T>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().collect()
}
