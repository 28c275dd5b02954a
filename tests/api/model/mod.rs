//! The model test: random writes and restarts, with every answer compared with plain SQL.
//!
//! `TIDINGS_TEST_SEED` and `TIDINGS_TEST_STEPS` choose another or a longer run.

mod audiences;
mod communities;
mod edges;
mod engagement;
mod keeping;
mod lists;
mod objects;
mod polls;
mod reader;
mod responses;
mod review;
mod safety;
mod steps;
mod streams;

use std::collections::HashMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use self::lists::Place;
use self::streams::Watcher;
use crate::support::{Actor, Community, MUTED_WORD, Node, TestApp, second};
use serde_json::Value;

const NAMES: [&str; 5] = ["ann", "bob", "cyd", "张三", "李四"];
/// Only moderates, and so is not among the users.
const ADMIN: &str = "root";
const TITLES: [&str; 3] = ["rust", "上海 天气", "🎉"];

#[tokio::test]
async fn tiny_windows_that_are_never_evicted() {
    run(1, 70, &["--window-size", "3"]).await;
}

#[tokio::test]
async fn tiny_windows_in_tiny_caches() {
    run(2, 70, &["--window-size", "2", "--cache-memory", "16KiB"]).await;
}

#[tokio::test]
async fn no_cache_at_all() {
    run(3, 15, &["--window-size", "1", "--cache-memory", "0"]).await;
}

#[tokio::test]
async fn caches_that_hold_everything() {
    run(4, 50, &[]).await;
}

/// The database is its own replica, so every kind of read is sent as it would be to one.
#[tokio::test]
#[ignore = "needs a database server"]
async fn reads_from_a_replica() {
    run(5, 25, &["--window-size", "2", "--cache-memory", "16KiB", "--replica-urls", Node::OWN_URL])
        .await;
}

#[tokio::test]
async fn open_streams_under_every_change_of_sight() {
    let seed = setting("TIDINGS_TEST_SEED", 6);
    println!("TIDINGS_TEST_SEED={seed}");
    World::new(seed, &["--window-size", "3"]).await.change_every_sight().await;
}

async fn run(default_seed: u64, default_steps: u64, flags: &[&str]) {
    let seed = setting("TIDINGS_TEST_SEED", default_seed);
    let steps = setting("TIDINGS_TEST_STEPS", default_steps);
    println!("TIDINGS_TEST_SEED={seed} TIDINGS_TEST_STEPS={steps}");

    let mut world = World::new(seed, flags).await;
    for step in 0..steps {
        if step == steps * 2 / 3 {
            world.app.db.freeze_clock().await;
        }
        // Restarts come early, so that the last comparison meets caches that the log has aged.
        if step == steps / 5 || step == steps / 2 {
            println!("restart");
            world.watchers.clear();
            world.app.node.restart().await;
        }
        if step == steps * 4 / 5 {
            world.delete_account().await;
        }
        world.step().await;
        world.moderate().await;
        world.keep().await;
        world.commune().await;
        world.choose_and_relay().await;
        let tid = world.engage().await;
        world.react_and_vote(tid).await;
        world.compare_some_responses(tid).await;
        world.compare_some_objects().await;
        world.compare_some_lists().await;
        world.compare_some_edges().await;
        world.compare_some_finds(tid).await;
        world.compare_streams().await;
    }
    world.watchers.clear();
    world.compare_all_objects().await;
    world.compare_all_responses().await;
    world.compare_all_tallies().await;
    world.compare_all_lists().await;
    world.compare_all_edges().await;
    world.app.db.assert_consistent().await;
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

struct World {
    app: TestApp,
    rng: StdRng,
    /// Those whose accounts exist.
    users: Vec<Actor>,
    admin: Actor,
    communities: [i64; 2],
    /// One at most, so that enough users are left to act.
    suspended: Option<i64>,
    deleted_name: Option<&'static str>,
    /// From earlier pages. Their posts may be gone.
    cursors: Vec<Place>,
    /// Global ids by row number, which the API does not show.
    comment_ids: HashMap<i64, String>,
    /// The submissions that wait.
    held: Vec<(Value, Actor, Draft)>,
    /// The evidence that reports should have, latest first.
    reported: Vec<Value>,
    watchers: Vec<Watcher>,
    /// Apart from `rng`, so that what is watched does not change what a seed writes.
    stream_rng: StdRng,
}

impl World {
    async fn new(seed: u64, flags: &[&str]) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let app = TestApp::with_admin(&history(&mut rng), ADMIN, flags).await;
        let users = app.crowd(&NAMES).await;
        let [admin] = app.actors([ADMIN]).await;
        admin.add_words("HOLD", &[review::HELD_WORD]).await;
        Self {
            communities: communities::found(&app, &users).await,
            app,
            rng,
            users,
            admin,
            suspended: None,
            deleted_name: None,
            cursors: Vec::new(),
            comment_ids: HashMap::new(),
            held: Vec::new(),
            reported: Vec::new(),
            watchers: Vec::new(),
            stream_rng: StdRng::seed_from_u64(seed),
        }
    }

    fn active_users(&self) -> Vec<Actor> {
        self.users.iter().filter(|user| user.viewer != self.suspended).cloned().collect()
    }

    fn user(&self, uid: i64) -> Actor {
        self.users.iter().find(|user| user.uid() == uid).unwrap().clone()
    }

    /// One who may act.
    fn any_user(&mut self) -> Actor {
        self.active_users().choose(&mut self.rng).unwrap().clone()
    }

    /// The user may be suspended.
    fn any_uid(&mut self, except: Option<i64>) -> i64 {
        let uids: Vec<_> =
            self.users.iter().map(Actor::uid).filter(|&uid| Some(uid) != except).collect();
        *uids.choose(&mut self.rng).unwrap()
    }

    fn any_viewer(&mut self) -> Actor {
        if self.rng.random_bool(0.2) { self.app.anonymous() } else { self.any_user() }
    }

    /// One of the numbers that a query selects.
    async fn any_of(&mut self, sql: &str) -> i64 {
        *self.app.db.ints(sql).await.choose(&mut self.rng).unwrap()
    }
}

/// Imported posts, whose times tie and disagree with their ids as real exports' do.
fn history(rng: &mut StdRng) -> Community {
    let mut community = Community::of(&NAMES);
    community.user(ADMIN);
    let users = NAMES.len() as i64;
    for uid in 1..=users {
        community.follow(uid, uid % users + 1);
        if uid % 2 == 1 {
            community.follow(uid % users + 1, uid);
        }
    }
    let every_topic = TITLES.map(|title| format!("#{title}#")).join(" ");
    community.post(1, &every_topic, second(0));
    for earlier in 1..20 {
        let src_tid = if rng.random_bool(0.3) { rng.random_range(1..=earlier) } else { 0 };
        // The last user starts with no posts.
        let uid = rng.random_range(1..users);
        community.repost(uid, src_tid, &Draft::random(rng).text, second(rng.random_range(1..8)));
    }
    community
}

/// A post's text, and what it should link.
struct Draft {
    text: String,
    titles: Vec<&'static str>,
    names: Vec<&'static str>,
}

impl Draft {
    fn random(rng: &mut StdRng) -> Self {
        let titles: Vec<_> = TITLES.into_iter().filter(|_| rng.random_bool(0.3)).collect();
        let names: Vec<_> = NAMES.into_iter().filter(|_| rng.random_bool(0.2)).collect();
        let mut words = vec![format!("note {}", rng.random::<u16>())];
        words.extend(titles.iter().map(|title| format!("#{title}#")));
        words.extend(names.iter().map(|name| format!("@{name}")));
        words.extend(rng.random_bool(0.15).then(|| MUTED_WORD.to_owned()));
        let repeats = if rng.random_bool(0.1) { 2 } else { 1 };
        Self { text: vec![words.join(" "); repeats].join(" "), titles, names }
    }
}
