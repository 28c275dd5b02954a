//! A small made-up community, for trying the server out.

mod pictures;

use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::model::{PostId, Timestamp, UserId};
use crate::service::Services;
use crate::transfer::import::{self, PostRecord, Stage, UserRecord};
use crate::writer::credential::SetPassword;

const NAME: &str = "demo";
const PASSWORD: &str = "tidings-demo";

/// Fills the database if it is empty. Returns the demo's name and password if they now work.
pub async fn prepare(services: &Services) -> anyhow::Result<Option<(&'static str, &'static str)>> {
    let reads = &services.database.reads;
    let head = reads.head().await?;
    if head.last_uid == 0 && head.last_tid == 0 {
        let load = async |stage| {
            import::run(stage, &Default::default(), &services.database, &services.writer).await
        };
        load(people()?).await?;
        load(posts(services).await?).await?;
        let password_hash = services.passwords.hash("password", PASSWORD.into()).await?;
        services.writer.run(SetPassword { name: NAME.into(), password_hash }).await?;
    }
    let Some(user) = reads.user_named(NAME).await? else { return Ok(None) };
    let works =
        services.passwords.verify(PASSWORD.into(), reads.password_hash(user.id).await?).await?;
    Ok(works.then_some((NAME, PASSWORD)))
}

fn people() -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    let place = stage.open("the demo".into(), "line");
    for (id, name, display_name, bio) in rows(include_str!("users.csv"))? {
        stage
            .add_user(place, UserRecord { display_name, bio, ..UserRecord::new(UserId(id), name) });
    }
    for (user, target) in rows(include_str!("follows.csv"))? {
        stage.add_follow(place, UserId(user), UserId(target));
    }
    Ok(stage)
}

async fn posts(services: &Services) -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    let (place, now) = (stage.open("the demo".into(), "line"), Timestamp::now());
    for (id, author, parent, content, minutes_ago) in
        rows::<(_, _, Option<i64>, _, _)>(include_str!("posts.csv"))?
    {
        let created_at = now.minus(Duration::from_mins(minutes_ago));
        let (id, author, parent) = (PostId(id), UserId(author), parent.map(PostId));
        let attachments = Vec::from_iter(pictures::upload_for(services, id, author).await?);
        stage.add_post(
            place,
            PostRecord { id, author, parent, content, attachments, created_at },
            false,
        )?;
    }
    Ok(stage)
}

fn rows<T: DeserializeOwned>(csv: &str) -> csv::Result<Vec<T>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().collect()
}
