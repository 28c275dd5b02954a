use foldhash::HashMap;

use super::exists;
use crate::model::Relation::{Block, Follow, Request};
use crate::model::{
    Aspect, Comment, EdgeKind, Mark, Pair, Post, Result, Target, Touch, Touched, UserId,
};
use crate::transfer::import::merge::{self, Touches, Verdict};
use crate::transfer::import::record::Tie;
use crate::writer::Batch;

/// For a first load, which has counted likes on their posts already.
pub(super) async fn load(batch: &mut Batch, ties: &[Tie]) -> Result<()> {
    let pairs = || ties.iter().map(|it| it.pair);
    let to_posts = ties.iter().filter(|it| it.pair.post().is_some());
    batch.load_edges(to_posts.map(|it| (it.pair, it.mark.unwrap_or_default()))).await?;
    batch
        .load(
            |it| &mut it.comments,
            &Vec::from_iter(pairs().filter_map(|it| it.leads_to(Target::Comment))),
        )
        .await?;
    for pair in pairs().filter(|it| it.post().is_none()) {
        batch.import_edge(pair, Mark::PLAIN).await?;
    }
    for asked in asked_among(ties) {
        require_approval(batch, asked).await?;
    }
    Ok(())
}

pub(super) async fn merge(batch: &mut Batch, ties: &[Tie]) -> Result<()> {
    // A block that ends here has ended before the follow that it ruled out is looked at.
    for ties in
        ties.chunk_by(|a, b| (a.is_ended, is_block(a.pair)) == (b.is_ended, is_block(b.pair)))
    {
        let store = batch.read().await?;
        let verdicts = merge::ties(store, ties, &HashMap::default()).await?;
        let touches = Touches::of_users(store, asked_among(ties)).await?;
        batch
            .prepare_edges(&Vec::from_iter(
                ties.iter().flat_map(|it| [vec![it.pair], displaced_by(it.pair)].concat()),
            ))
            .await?;
        for (&Tie { pair, at, mark, .. }, verdict) in ties.iter().zip(verdicts) {
            let mark = mark.unwrap_or_default();
            if verdict == Verdict::Remove {
                batch.remove_edges(&merge::forms_of(pair)).await?;
                // Or the same row would end it again once it had been made anew here.
                Touched::edge(pair)
                    .into_iter()
                    .for_each(|it| batch.rows.touches.set(it, Touch { at, is_imported: true }));
            } else if verdict == Verdict::Remark
                && let Some(like) = batch.find_edge(pair).await?
            {
                batch.remark_edge(like, mark).await?;
            } else if matches!(verdict, Verdict::Add | Verdict::Demote)
                && has_both_ends(batch, pair, mark)
            {
                batch.remove_edges(&displaced_by(pair)).await?;
                batch.add_marked_edge(pair, mark).await?;
            }
        }
        for asked in asked_among(ties)
            .filter(|&it| !touches.outdate(Touched::user(it, Aspect::Privacy), None))
        {
            require_approval(batch, asked).await?;
        }
    }
    Ok(())
}

fn is_block(pair: Pair) -> bool {
    pair.kind == EdgeKind::Tie(Block)
}

fn displaced_by(pair: Pair) -> Vec<Pair> {
    let (owner, target) = (pair.owner, UserId(pair.target));
    match pair.kind {
        EdgeKind::Tie(Follow) => vec![Pair::tie(Request, owner, target)],
        EdgeKind::Tie(Request) => vec![Pair::tie(Follow, owner, target)],
        EdgeKind::Tie(Block) => {
            [Follow, Request].map(|it| Pair::both_ways(it, owner, target)).concat()
        }
        _ => Vec::new(),
    }
}

/// They must have been loaded.
fn has_both_ends(batch: &Batch, pair: Pair, mark: Mark) -> bool {
    let is_target_there = match pair.kind.rules().target {
        Target::User => exists(batch, pair.target.into()),
        Target::Post => {
            let may_have = |post: &Post| match pair.kind {
                EdgeKind::Pin => post.author == Some(pair.owner),
                EdgeKind::Vote => post.poll.as_ref().is_some_and(|it| it.allows(mark)),
                _ => true,
            };
            batch.rows.posts.get(&pair.target.into()).is_some_and(|it| it.is_live() && may_have(it))
        }
        Target::Comment => {
            batch.rows.comments.get(&pair.target.into()).is_some_and(Comment::is_live)
        }
        Target::Topic | Target::Group | Target::Community => true,
    };
    is_target_there && exists(batch, pair.owner)
}

fn asked_among(ties: &[Tie]) -> impl Iterator<Item = UserId> {
    let requests = ties.iter().filter(|it| !it.is_ended && it.pair.kind == EdgeKind::Tie(Request));
    requests.map(|it| UserId(it.pair.target))
}

/// A request shows that its target approves followers. Otherwise a server would accept it.
async fn require_approval(batch: &mut Batch, user: UserId) -> Result<()> {
    if batch.user(user).await?.is_some_and(|it| it.exists() && !it.is_asked_first()) {
        batch.edit_user(user).await?.approves_followers = true;
    }
    Ok(())
}
