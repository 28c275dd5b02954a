//! The demo's polls, its reactions, and a post that is scheduled.

use std::time::Duration;

use super::{DEMO, rows};
use crate::model::{EdgeKind, Mark, Pair, Poll, PostId, Timestamp, UserId};
use crate::transfer::import::{Fidelity, PostBody, PostRecord, Stage, Tie};

const EMOJI: [&str; 5] = ["👍", "❤️", "👍", "😂", "😮"];
const REACTED_TO: i64 = 12;

pub(super) fn stage(last_tid: i64) -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    let (place, now) = (stage.open("the demo".into(), "line"), Timestamp::now());
    let polls = rows::<(_, _, String, _, i64, String)>(include_str!("polls.csv"))?;
    for (id, (author, content, options, minutes_ago, hours_left, votes)) in
        (last_tid + 1..).map(PostId).zip(polls)
    {
        let options = options.split('|').map(str::to_owned).collect();
        let poll = Some(Poll::new(options, 1, Timestamp(now.0 + hours_left * 3_600_000)));
        let (body, at) = (
            PostBody { content, poll, ..PostBody::default() },
            now.minus(Duration::from_mins(minutes_ago)),
        );
        stage.add_post(
            place,
            PostRecord::new(id, UserId(author), None, at, body),
            Fidelity::Exact,
        )?;
        for (voter, option) in votes.split(' ').filter_map(|it| it.split_once(':')) {
            let mark = Some(Mark::of_options([option.parse::<usize>()? - 1]));
            stage.add_tie(
                place,
                Tie { mark, ..Pair::to_post(EdgeKind::Vote, UserId(voter.parse()?), id).into() },
            );
        }
    }
    // The newest public posts, which come before the communities' two.
    for tid in (1..last_tid - 1).rev().take(REACTED_TO as usize) {
        for uid in 2..3 + tid % 6 {
            let like = Pair::to_post(EdgeKind::Like, UserId(uid), PostId(tid));
            stage.add_reaction(place, like.into(), Some(EMOJI[(tid * uid) as usize % EMOJI.len()]));
        }
    }
    let body = PostBody {
        content: "I wrote this yesterday, and scheduled it. 这是一条定时微博。".into(),
        ..PostBody::default()
    };
    stage.add_scheduled(
        place,
        PostRecord::new(PostId(0), DEMO, None, now.plus(Duration::from_hours(24)), body),
    );
    Ok(stage)
}
