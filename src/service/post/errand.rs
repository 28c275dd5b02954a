//! Takes a step of each errand that is due: closing a poll, and telling voters or reposters.

use futures_util::future::join_all;

use crate::model::{
    Direction, EdgeKind, Errand, ErrandKind, ListId, Post, PostId, Result, Scan, SortKey, Span,
    Timestamp, UserId,
};
use crate::service::Services;
use crate::store::Store;
use crate::writer::post::errand::{RunErrand, Step};

const ERRANDS_PER_STEP: u64 = 256;
const PEOPLE_PER_STEP: usize = 256;

impl Services {
    pub(in crate::service) async fn run_errands(&self) -> Result<Option<Timestamp>> {
        let store = &self.database.log;
        let mut due = store.next_errands(ERRANDS_PER_STEP).await?;
        let (next, now) = (due.first().map(|it| it.due_at), Timestamp::now());
        due.retain(|it| it.due_at <= now);
        let posts = store.posts(&Vec::from_iter(due.iter().map(|it| it.post))).await?;
        let (mut steps, mut room) = (Vec::new(), PEOPLE_PER_STEP);
        for errand in due {
            let post = posts.iter().find(|it| it.id == errand.post && it.is_live());
            let people = match (errand.kind, post) {
                (_, None) => Vec::new(),
                // Voters are read only once it is closed, or a vote could come after them.
                (ErrandKind::ClosePoll, Some(Post { poll: Some(poll), .. })) if !poll.is_closed => {
                    steps.push(RunErrand { errand, step: Step::ClosePoll });
                    continue;
                }
                _ if room == 0 => continue,
                (ErrandKind::ClosePoll, _) => voters(store, errand, room).await?,
                (ErrandKind::TellOfEdit, Some(post)) => {
                    reposters(store, errand, post, room).await?
                }
            };
            room -= people.len();
            let users = people.iter().filter_map(|it| it.1).collect();
            steps.push(RunErrand {
                errand,
                step: people.last().map_or(Step::End, |it| Step::Tell(users, it.0)),
            });
        }
        let outcomes = join_all(steps.into_iter().map(|it| self.writer.step(it))).await;
        outcomes.into_iter().try_for_each(|it| it.map(drop)).map(|()| next)
    }
}

/// The ids of the next votes or reposts, each with its owner if they are to be told.
type People = Vec<(i64, Option<UserId>)>;

fn after(above: SortKey, limit: usize) -> Scan {
    Scan::new(Span { above, ..Span::ALL }, Direction::Newer, limit)
}

async fn voters(store: &Store, errand: Errand, limit: usize) -> Result<People> {
    let list = [ListId::EdgesTo(EdgeKind::Vote, errand.post.0)];
    let votes = store.scan_merged(&list, after(SortKey::by_id(errand.told), limit)).await?;
    Ok(votes.iter().map(|it| (it.key.id, Some(it.far_end()))).collect())
}

async fn reposters(store: &Store, errand: Errand, post: &Post, limit: usize) -> Result<People> {
    let told = store.posts(&[PostId(errand.told)]).await?.pop().map_or(SortKey::MIN, |it| it.key());
    let entries = store.scan_merged(&[post.repost_list()], after(told, limit)).await?;
    let mut reposts =
        store.posts(&Vec::from_iter(entries.iter().map(|it| PostId(it.key.id)))).await?;
    reposts.sort_unstable_by_key(Post::key);
    let person =
        |it: &Post| (it.id.0, it.author.filter(|_| it.id.0 <= errand.last && it.has_own_words()));
    Ok(reposts.iter().map(person).collect())
}
