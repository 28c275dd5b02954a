//! Writes the plain layout, which `import` reads and an app can load into its own tables.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::export::{create_file, create_folder};
use super::pictures;
use crate::media::Files;
use crate::model::{
    Attachment, Data, Direction, Edge, EdgeKind, FileName, PictureState, Poll, PostState, Relation,
    Scan, Span, Standing, SubmissionStatus, Target, Timestamp, UserStatus,
};
use crate::store::{Database, Store};

const ROWS: u64 = 2_000;
const TIES: [(&str, &[EdgeKind], &[&str]); 9] = [
    (
        "follows",
        &[EdgeKind::Tie(Relation::Follow), EdgeKind::Tie(Relation::Request)],
        &["follow_uid", "follow_external_id", "state"],
    ),
    ("blocks", &[EdgeKind::Tie(Relation::Block)], &["block_uid", "block_external_id"]),
    ("mutes", &[EdgeKind::Tie(Relation::Mute)], &["mute_uid", "mute_external_id"]),
    ("likes", &[EdgeKind::Like], &["tid", "post_external_id", "emoji"]),
    ("votes", &[EdgeKind::Vote], &["tid", "post_external_id", "choices"]),
    ("bookmarks", &[EdgeKind::Bookmark], &["tid", "post_external_id"]),
    ("pins", &[EdgeKind::Pin], &["tid", "post_external_id"]),
    ("comment_likes", &[EdgeKind::CommentLike], &["comment_id", "comment_external_id"]),
    ("followed_topics", &[EdgeKind::TopicFollow], &["follow_topic"]),
];

/// Returns the number of rows.
pub async fn write(database: &Database, media: &Files, folder: &Path) -> anyhow::Result<u64> {
    create_folder(folder)?;
    let snapshot = database.snapshot().await?;
    let mut export = Export { store: &snapshot, folder, now: Timestamp::now(), rows: 0 };
    export.users().await?;
    export.communities().await?;
    export.members().await?;
    export.posts().await?;
    export.comments().await?;
    for (name, kinds, columns) in TIES {
        export.ties(name, kinds, columns).await?;
    }
    let (rows, mut shown) = (export.rows, pictures::all(&snapshot).await?);
    shown.retain(|it| it.state == PictureState::Shown);
    snapshot.commit().await?;
    let missing = pictures::copy(shown, media, Some(&pictures::folder_of(folder)?)).await?;
    pictures::must_be_erased(&database.reads, media, &missing).await.map(|()| rows)
}

struct Export<'a> {
    store: &'a Store,
    folder: &'a Path,
    /// It stands for the time of a deletion, which is not kept.
    now: Timestamp,
    rows: u64,
}

/// A file whose last column names the cells that were given an apostrophe, so that no spreadsheet
/// takes them for formulas.
struct Table(csv::Writer<File>, Vec<&'static str>);

impl Table {
    fn create(folder: &Path, name: &str, columns: Vec<&'static str>) -> anyhow::Result<Self> {
        let mut file = create_file(&folder.join(format!("{name}.csv")))?;
        // Without it, Excel reads UTF-8 as something else.
        file.write_all("\u{feff}".as_bytes())?;
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(columns.iter().chain(&["escaped"]))?;
        Ok(Self(writer, columns))
    }

    fn row(&mut self, cells: Vec<String>) -> anyhow::Result<()> {
        let mut escaped = Vec::new();
        for (cell, &column) in cells.into_iter().zip(&self.1) {
            let is_unsafe = cell.trim_start().starts_with(['=', '+', '-', '@'])
                || cell.starts_with('\t')
                || cell == "NULL"
                || cell == "\\N";
            escaped.extend(is_unsafe.then_some(column));
            self.0.write_field(if is_unsafe { format!("'{cell}") } else { cell })?;
        }
        Ok(self.0.write_record([escaped.join(" ")])?)
    }

    /// The other cells are empty.
    fn row_of(
        &mut self,
        cells: impl IntoIterator<Item = (&'static str, String)>,
    ) -> anyhow::Result<()> {
        let mut cells = HashMap::from_iter(cells);
        self.row(self.1.iter().map(|column| cells.remove(column).unwrap_or_default()).collect())
    }

    fn finish(self) -> anyhow::Result<()> {
        Ok(self.0.into_inner()?.sync_all()?)
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|it| it.to_string()).unwrap_or_default()
}

/// An upload's is the path of its file in the export.
fn address(stored: &str) -> String {
    FileName::at_path(stored)
        .map_or(stored.to_owned(), |name| format!("media/{}", Files::place_of(name)))
}

fn attachments(all: &[Attachment]) -> String {
    let json = |it: &Attachment| {
        let mut json = json!({ "url": address(&it.url), "kind": it.kind, "alt": it.alt, "width": it.width, "height": it.height });
        if let (None, Some(poster)) = (FileName::at_path(&it.url), it.thumbnail_url()) {
            json["thumbnail_url"] = address(poster).into();
        }
        json
    };
    cell((!all.is_empty()).then(|| Value::from_iter(all.iter().map(json))))
}

fn poll(poll: Option<&Poll>) -> [String; 3] {
    let cells = |it: &Poll| {
        [json!(it.options).to_string(), it.max_choices.to_string(), it.ends_at.to_string()]
    };
    poll.map(cells).unwrap_or_default()
}

/// As the schema spells it.
fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").replace("OnlyMe", "Only_me").to_uppercase()
}

impl Export<'_> {
    /// The app's ids for these, or the titles of topics.
    async fn names(
        &self,
        target: Target,
        ids: impl Iterator<Item = i64>,
    ) -> anyhow::Result<HashMap<i64, String>> {
        fn typed<I: From<i64>>(ids: impl Iterator<Item = i64>) -> Vec<I> {
            ids.map(I::from).collect()
        }
        let store = self.store;
        Ok(match target {
            Target::User => store
                .users(&typed(ids))
                .await?
                .into_iter()
                .map(|it| (it.id.0, cell(it.external_id)))
                .collect(),
            Target::Post => store
                .posts(&typed(ids))
                .await?
                .into_iter()
                .map(|it| (it.id.0, cell(it.external_id)))
                .collect(),
            Target::Comment => store
                .comments(&typed(ids))
                .await?
                .into_iter()
                .map(|it| (it.id.0, cell(it.external_id)))
                .collect(),
            Target::Community => store
                .communities(&typed(ids))
                .await?
                .into_iter()
                .map(|it| (it.id.0, cell(it.external_id)))
                .collect(),
            Target::Topic | Target::Group => {
                store.topics(&typed(ids)).await?.into_iter().map(|it| (it.id.0, it.title)).collect()
            }
        })
    }

    fn ending(&self, state: PostState) -> [String; 2] {
        [
            cell((state != PostState::Live).then_some(self.now)),
            (state == PostState::Removed).to_string(),
        ]
    }

    async fn users(&mut self) -> anyhow::Result<()> {
        let columns = "uid external_id name display_name bio avatar_url data is_private approves_followers \
            is_suspended suspended_until suspension_reason created_at deleted_at";
        let (mut table, mut from) =
            (Table::create(self.folder, "users", columns.split(' ').collect())?, 0);
        while let page @ [.., (_, last)] = &self.store.users_from(from, ROWS).await?[..] {
            for (_, it) in page {
                let is_suspended = it.status == UserStatus::Suspended;
                table.row(vec![
                    it.id.to_string(),
                    cell(it.external_id.as_ref()),
                    it.name.clone(),
                    it.display_name.clone(),
                    it.bio.clone(),
                    cell(it.avatar_url.as_deref().map(address)),
                    Data::column(it.data.as_ref()),
                    it.is_private.to_string(),
                    it.approves_followers.to_string(),
                    is_suspended.to_string(),
                    cell(it.suspended_until.filter(|_| is_suspended)),
                    it.suspension_reason.clone(),
                    it.created_at.to_string(),
                    cell((!it.exists()).then_some(it.created_at)),
                ])?;
            }
            (from, self.rows) = (last.id.0 + 1, self.rows + page.len() as u64);
        }
        table.finish()
    }

    async fn communities(&mut self) -> anyhow::Result<()> {
        let columns = "community_id community_external_id name description picture_url is_private join_policy created_at deleted_at";
        let (mut table, mut from) =
            (Table::create(self.folder, "communities", columns.split(' ').collect())?, 0);
        while let page @ [.., last] = &self.store.communities_from(from, ROWS).await?[..] {
            for it in page {
                table.row(vec![
                    it.id.to_string(),
                    cell(it.external_id.as_ref()),
                    it.name.clone(),
                    it.description.clone(),
                    cell(it.picture_url.as_deref().map(address)),
                    it.is_private.to_string(),
                    word(it.join_policy),
                    it.created_at.to_string(),
                    cell((!it.is_open()).then_some(it.created_at)),
                ])?;
            }
            (from, self.rows) = (last.id.0 + 1, self.rows + page.len() as u64);
        }
        table.finish()
    }

    /// The earliest of each community first.
    async fn members(&mut self) -> anyhow::Result<()> {
        let columns = "community_id community_external_id uid external_id role state is_in_home";
        let (mut table, mut from) =
            (Table::create(self.folder, "community_members", columns.split(' ').collect())?, 0);
        while let page @ [.., last] = &self.store.communities_from(from, ROWS).await?[..] {
            for community in page {
                let mut all = self.store.memberships_in(community.id, i32::MAX as usize).await?;
                all.sort_unstable_by_key(|it| it.id);
                let users = self.names(Target::User, all.iter().map(|it| it.user.0)).await?;
                for it in &all {
                    let state = match it.standing {
                        Standing::In(_) => "accepted",
                        Standing::Asking => "pending",
                        Standing::Invited => "invited",
                        Standing::Banned => "banned",
                    };
                    table.row(vec![
                        community.id.to_string(),
                        cell(community.external_id.as_ref()),
                        it.user.to_string(),
                        cell(users.get(&it.user.0)),
                        word(it.standing.role().unwrap_or_default()),
                        state.into(),
                        it.is_in_home.to_string(),
                    ])?;
                }
                self.rows += all.len() as u64;
            }
            from = last.id.0 + 1;
        }
        table.finish()
    }

    async fn posts(&mut self) -> anyhow::Result<()> {
        let columns = "tid post_external_id uid external_id src_tid src_post_external_id community_id community_external_id content audience \
            comment_policy kind data attachments is_object created_at edited_at deleted_at is_removed \
            poll_options poll_max_choices poll_ends_at publish_at";
        let (mut table, mut from) =
            (Table::create(self.folder, "posts", columns.split(' ').collect())?, 0);
        while let page @ [.., last] = &self.store.posts_from(from, ROWS).await?[..] {
            let authors =
                self.names(Target::User, page.iter().filter_map(|it| Some(it.author?.0))).await?;
            let parents = self
                .names(Target::Post, page.iter().filter_map(|it| Some(it.via.or(it.source)?.0)))
                .await?;
            let communities = self
                .names(Target::Community, page.iter().filter_map(|it| Some(it.community?.0)))
                .await?;
            // An import makes a tombstone again of a source that has no row.
            for it in page.iter().filter(|it| it.author.is_some() || it.is_live()) {
                let parent = it.via.or(it.source);
                let cells = [
                    it.id.to_string(),
                    cell(it.external_id.as_ref()),
                    cell(it.author),
                    cell(it.author.and_then(|it| authors.get(&it.0))),
                    cell(parent),
                    cell(parent.and_then(|it| parents.get(&it.0))),
                    cell(it.community),
                    cell(it.community.and_then(|it| communities.get(&it.0))),
                    it.content.to_string(),
                    word(it.audience),
                    word(it.comment_policy),
                    cell(it.kind.as_ref()),
                    Data::column(it.data.as_ref()),
                    attachments(&it.attachments),
                    it.is_object().to_string(),
                    it.created_at.to_string(),
                    cell(it.edits.map(|it| it.last_at)),
                ];
                table.row(
                    [
                        &cells[..],
                        &self.ending(it.state),
                        &poll(it.poll.as_deref()),
                        &[String::new()],
                    ]
                    .concat(),
                )?;
                self.rows += 1;
            }
            from = last.id.0 + 1;
        }
        self.scheduled(&mut table).await?;
        table.finish()
    }

    /// As rows of `posts` that have no number and no posting time.
    async fn scheduled(&mut self, table: &mut Table) -> anyhow::Result<()> {
        let mut scan = Scan::new(Span::ALL, Direction::Newer, ROWS as usize);
        while let page @ [.., (last, _)] =
            &self.store.submissions(None, &[SubmissionStatus::Scheduled], scan).await?[..]
        {
            let drafts = Vec::from_iter(page.iter().filter_map(|(_, it)| Some((it, it.draft()?))));
            let authors = self.names(Target::User, drafts.iter().map(|it| it.0.author.0)).await?;
            let communities = self
                .names(Target::Community, drafts.iter().filter_map(|it| Some(it.1.community?.0)))
                .await?;
            for (it, draft) in drafts {
                let [poll_options, poll_max_choices, poll_ends_at] = poll(draft.poll.as_ref());
                table.row_of([
                    ("post_external_id", cell(draft.external_id.as_ref())),
                    ("uid", it.author.to_string()),
                    ("external_id", cell(authors.get(&it.author.0))),
                    ("community_id", cell(draft.community)),
                    (
                        "community_external_id",
                        cell(draft.community.and_then(|it| communities.get(&it.0))),
                    ),
                    ("content", draft.content.clone()),
                    ("audience", word(draft.audience)),
                    ("comment_policy", word(draft.comment_policy)),
                    ("kind", cell(draft.kind.as_ref())),
                    ("data", Data::column(draft.data.as_ref())),
                    ("attachments", attachments(&draft.attachments)),
                    ("poll_options", poll_options),
                    ("poll_max_choices", poll_max_choices),
                    ("poll_ends_at", poll_ends_at),
                    ("publish_at", cell(it.publish_at)),
                ])?;
            }
            (scan.span.above, self.rows) = (*last, self.rows + page.len() as u64);
        }
        Ok(())
    }

    async fn comments(&mut self) -> anyhow::Result<()> {
        let columns = "comment_id comment_external_id tid post_external_id uid external_id reply_to_id \
            reply_to_external_id content data created_at deleted_at is_removed";
        let (mut table, mut from) =
            (Table::create(self.folder, "comments", columns.split(' ').collect())?, 0);
        while let page @ [.., last] = &self.store.comments_from(from, ROWS).await?[..] {
            let authors = self.names(Target::User, page.iter().map(|it| it.author.0)).await?;
            let posts = self.names(Target::Post, page.iter().map(|it| it.post.0)).await?;
            let parents = self
                .names(Target::Comment, page.iter().filter_map(|it| Some(it.parent?.0)))
                .await?;
            for it in page {
                let cells = [
                    it.id.to_string(),
                    cell(it.external_id.as_ref()),
                    it.post.to_string(),
                    cell(posts.get(&it.post.0)),
                    it.author.to_string(),
                    cell(authors.get(&it.author.0)),
                    cell(it.parent),
                    cell(it.parent.and_then(|it| parents.get(&it.0))),
                    it.content.to_string(),
                    Data::column(it.data.as_ref()),
                    it.created_at.to_string(),
                ];
                table.row([&cells[..], &self.ending(it.state)].concat())?;
            }
            (from, self.rows) = (last.id.0 + 1, self.rows + page.len() as u64);
        }
        table.finish()
    }

    /// Oldest first. Their times are not kept.
    async fn ties(
        &mut self,
        name: &str,
        kinds: &[EdgeKind],
        columns: &[&'static str],
    ) -> anyhow::Result<()> {
        let mut table =
            Table::create(self.folder, name, [&["uid", "external_id"], columns].concat())?;
        let emoji = self.store.emoji().await?;
        for (&kind, state) in kinds.iter().zip(["accepted", "pending"]) {
            let (target, mut from) = (kind.rules().target, 0);
            while let page @ [.., last] = &self.store.edges_from(kind, from, ROWS).await?[..] {
                let owners = self.names(Target::User, page.iter().map(|it| it.owner.0)).await?;
                let targets = self.names(target, page.iter().map(|it| it.target)).await?;
                for Edge { owner, target: far, mark, .. } in page {
                    let last = match kind {
                        EdgeKind::Like => cell(emoji.named(*mark)),
                        EdgeKind::Vote => {
                            Vec::from_iter(mark.options().map(|it| (it + 1).to_string())).join("|")
                        }
                        _ => state.into(),
                    };
                    let number = (target != Target::Topic).then(|| far.to_string());
                    let cells =
                        [owner.to_string(), cell(owners.get(&owner.0))].into_iter().chain(number);
                    table.row(cells.chain([cell(targets.get(far)), last]).collect())?;
                }
                (from, self.rows) = (last.id + 1, self.rows + page.len() as u64);
            }
        }
        table.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_plain_edge_is_exported_but_the_members_of_private_lists() {
        let is_exported = |kind: &&EdgeKind| TIES.iter().any(|table| table.1.contains(kind));
        assert_eq!(
            Vec::from_iter(EdgeKind::PLAIN.iter().filter(|it| !is_exported(it))),
            [&EdgeKind::Member]
        );
    }
}
