use std::mem::take;
use std::time::Duration;

use foldhash::HashMap;

use super::{ROWS_PER_READ, Validation};
use crate::model::{Post, PostId, UserId};
use crate::transfer::import::merge::{self, Touches};
use crate::transfer::import::record::{Fidelity, file_of};
use crate::transfer::import::report::{Fault, Table};
use crate::transfer::import::stage::StagedPost;

impl Validation<'_> {
    pub(super) async fn posts(&mut self) -> anyhow::Result<()> {
        let mut posts = take(&mut self.stage.posts);
        // Of several copies the first is kept, so the fullest goes first.
        posts.sort_unstable_by_key(|post| {
            (post.id, post.fidelity, !post.has_attachments, post.place)
        });
        let (mut kept, mut previous) = (0, None::<StagedPost>);
        for start in (0..posts.len()).step_by(ROWS_PER_READ) {
            let chunk = start..posts.len().min(start + ROWS_PER_READ);
            let ids = posts[chunk.clone()]
                .iter()
                .map(|post| post.id)
                .filter(|it| it.0 <= self.head.last_tid);
            let stored = self.store.posts(&Vec::from_iter(ids)).await?;
            let touches = Touches::of_posts(self.store, stored.iter()).await?;
            let stored: HashMap<_, _> = stored.into_iter().map(|post| (post.id, post)).collect();
            for index in chunk {
                let post = posts[index];
                if let Some(fault) =
                    self.unknown("uid", post.author).filter(|_| post.author != UserId::NOBODY)
                {
                    self.stage.refuse(post.place, fault);
                    continue;
                }
                if let Some(first) = previous.filter(|first| first.id == post.id) {
                    self.compare_copies(&first, &post)?;
                    continue;
                }
                previous = Some(post);
                match stored.get(&post.id) {
                    Some(it)
                        if it.author.is_none()
                            && !it.is_live()
                            && post.author != UserId::NOBODY =>
                    {
                        self.polls.extend(
                            self.stage.post(&post)?.body.poll.map(|it| (post.id, it.into())),
                        );
                        self.replace_stand_in(post)
                    }
                    Some(stored) => self.compare_post(stored, post, &touches)?,
                    None => {
                        posts[kept] = post;
                        kept += 1;
                    }
                }
            }
        }
        posts.truncate(kept);
        self.stage.posts = posts;
        Ok(())
    }

    /// The reposts of a stand-in count it as their original, which a repost cannot be.
    fn replace_stand_in(&mut self, post: StagedPost) {
        if post.parent.is_none() {
            self.stored_posts.insert(post.id, self.is_to_live(&post));
            return self.plan.found_sources.push(post);
        }
        let problem =
            format!("post {} is a repost, but an earlier import stored it as an original", post.id);
        self.stage.refuse(post.place, Fault::new("src_tid", problem));
    }

    /// The column that named a post, and the id that it gave.
    fn post_as_written(&self, post: &StagedPost) -> (&'static str, String) {
        match self.stage.post_ids.text(post.alias) {
            Some(id) => ("post_external_id", crate::model::quote(id)),
            None => ("tid", post.id.to_string()),
        }
    }

    fn refuse_as_anothers(&mut self, post: &StagedPost, author: UserId) {
        let (column, id) = self.post_as_written(post);
        let whose = match author {
            UserId::NOBODY => "as an object".to_owned(),
            _ => format!("by user {}", self.stage.as_written("uid", author).1),
        };
        self.stage
            .refuse(post.place, Fault::new(column, format!("post {id} already exists, {whose}")));
    }

    /// The first stays, so a later one must not be the more private.
    fn compare_copies(&mut self, first: &StagedPost, post: &StagedPost) -> anyhow::Result<()> {
        let ([kept, given], (column, id)) =
            ([self.stage.post(first)?, self.stage.post(post)?], self.post_as_written(post));
        if first.author != post.author {
            self.refuse_as_anothers(post, first.author);
        } else if kept.state != given.state
            || kept.body.community != given.body.community
            || kept.body.audience < given.body.audience
        {
            self.stage.refuse(
                post.place,
                Fault::new(
                    column,
                    format!("an earlier row has post {id}, with another audience or state"),
                ),
            );
        } else if post.fidelity != Fidelity::Quoted && kept.body.content != given.body.content {
            self.stage.note(
                post.place,
                Fault::new(
                    "content",
                    format!("post {id} already exists with other text, which was kept"),
                ),
            );
        }
        Ok(())
    }

    fn compare_post(
        &mut self,
        stored: &Post,
        post: StagedPost,
        touches: &Touches,
    ) -> anyhow::Result<()> {
        let (record, (column, id)) = (self.stage.post(&post)?, self.post_as_written(&post));
        let (author, is_known_by_id) = (
            stored.entry().author(),
            stored.external_id.is_some()
                && stored.external_id.as_deref() == record.body.external_id.as_deref(),
        );
        if author != post.author {
            self.refuse_as_anothers(&post, author);
            return Ok(());
        }
        if record.body.community.is_some() && record.body.community != stored.community {
            let cause =
                format!("post {id} already exists outside this community, and a post never moves");
            self.stage.refuse(post.place, Fault::new("community_id", cause));
            return Ok(());
        }
        // A spreadsheet may have dropped the seconds.
        let has_its_text = !stored.is_live() || *stored.content == record.body.content;
        let apart =
            stored.created_at.since(post.created_at).max(post.created_at.since(stored.created_at));
        let is_another = apart >= Duration::from_secs(if has_its_text { 60 } else { 1 });
        if post.fidelity == Fidelity::Exact
            && !is_known_by_id
            && (is_another || stored.external_id.is_some() && post.alias != 0)
        {
            let cause = format!(
                "another post has the number {}, from {}; leave `tid` empty, and name this one by `post_external_id`",
                post.id, stored.created_at
            );
            self.stage.refuse(post.place, Fault::new("tid", cause));
            return Ok(());
        }
        let merged = match post.fidelity {
            Fidelity::Quoted => merge::Merged { value: stored.clone(), is_outdated: false },
            _ => merge::post(stored, &record, touches),
        };
        let (differs, updates) = (merged.value != *stored, self.updates);
        self.stored_posts
            .insert(post.id, merged.value.is_live() && !self.gone_users.contains(&author));
        let poll = if updates { &merged.value.poll } else { &stored.poll };
        self.polls.extend(poll.clone().map(|it| (post.id, it)));
        let tally = self.tally(Table::Posts);
        match differs {
            true if !updates => tally.differing += 1,
            true if merged.value.is_live() => tally.updated += 1,
            true => tally.deleted += 1,
            false => tally.present += usize::from(!merged.is_outdated || !updates),
        }
        if merged.is_outdated && updates && stored.has_votes() {
            self.tally(Table::Posts).outdated += 1;
            self.stage.note(
                post.place,
                Fault::new(column, "its poll has votes, so it is kept as they saw it"),
            );
        } else if merged.is_outdated && updates {
            self.note_outdated(Table::Posts, post.place, column);
        } else if !has_its_text
            && !updates
            && post.fidelity != Fidelity::Quoted
            && record.state == stored.state
        {
            self.stage.note(
                post.place,
                Fault::new(
                    "content",
                    format!("post {id} already exists with other text, which was kept"),
                ),
            );
        }
        let has_files = record.body.attachments.iter().flatten().any(|it| file_of(it).is_some());
        if updates && (differs || has_files) || post.alias != 0 && stored.external_id.is_none() {
            self.plan.changed_posts.push(post);
        }
        Ok(())
    }

    /// Gives each post its depth, so that sources can be written before their reposts.
    pub(super) fn order_reposts(&mut self) {
        const ON_PATH: u32 = u32::MAX - 1;
        const CIRCULAR: u32 = u32::MAX;
        let mut posts = take(&mut self.stage.posts);
        for start in 0..posts.len() {
            let (mut path, mut next) = (Vec::new(), Some(start));
            while let Some(at) = next.filter(|&at| posts[at].depth == 0) {
                posts[at].depth = ON_PATH;
                path.push(at);
                next = posts[at]
                    .parent
                    .and_then(|parent| posts.binary_search_by_key(&parent, |post| post.id).ok());
            }
            let mut depth = next.map_or(0, |at| posts[at].depth);
            for at in path.into_iter().rev() {
                depth = depth.saturating_add(1);
                posts[at].depth = depth;
            }
        }
        for post in posts.extract_if(.., |post| post.depth == CIRCULAR) {
            self.stage.refuse(
                post.place,
                Fault::new(
                    "src_tid",
                    format!("the sources of post {} go round in a circle", post.id),
                ),
            );
        }
        self.stage.posts = posts;
    }

    pub(super) async fn find_missing_sources(&mut self) -> anyhow::Result<()> {
        let missing = &mut self.plan.missing_sources;
        for post in self.stage.posts.iter().filter(|post| post.depth == 1) {
            if let Some(parent) = post.parent {
                let first = missing.entry(parent).or_insert((post.created_at, None));
                first.0 = post.created_at.min(first.0);
            }
        }
        for chunk in missing.keys().copied().collect::<Vec<_>>().chunks(ROWS_PER_READ) {
            for stored in self.store.posts(chunk).await? {
                missing.remove(&stored.id);
            }
        }
        let known_as = self.stage.post_ids.numbered(|it| missing.contains_key(&PostId(it)));
        for (number, id) in Vec::from_iter(known_as) {
            missing.entry(PostId(number)).and_modify(|it| it.1 = Some(id.to_owned()));
        }
        self.stored_posts.extend(missing.keys().map(|&it| (it, false)));
        Ok(())
    }
}
