//! A hundred parents of each type, with several items in every list under them.

use std::collections::HashMap;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::fields::Field;
use crate::support::{Actor, Community, TestApp, global_id, number, second};

pub const PARENTS: usize = 100;
/// Each adds one item to every list, so that one cursor lies about as deep in all of them.
const ROUNDS: usize = 5;

pub struct Fixture {
    pub app: TestApp,
    /// The author of the posts that are parents, which are all the originals in their timeline.
    pub me: Actor,
    pub newest_post: i64,
    /// Global ids, by type, or by field where it needs its own.
    parents: HashMap<&'static str, Vec<String>>,
}

impl Fixture {
    pub async fn new(flags: &[&str]) -> Self {
        let names: Vec<_> = (0..PARENTS).map(|n| format!("user{n}")).collect();
        let mut community = Community::default();
        let uids: Vec<_> = names.iter().map(|name| community.user(name)).collect();
        let pests: Vec<_> = (0..ROUNDS).map(|n| community.user(&format!("pest{n}"))).collect();
        let (me, relay) = (community.user("me"), community.user("relay"));
        community.follow(me, relay);
        for (n, &uid) in uids.iter().enumerate() {
            community.post(uid, &links(n), second(n as i64));
        }
        let outcasts = Vec::from_iter((0..PARENTS).map(|n| community.user(&format!("outcast{n}"))));
        for round in 0..ROUNDS {
            outcasts
                .iter()
                .for_each(|&uid| _ = community.post(uid, "hidden", second(round as i64)));
        }
        let app = TestApp::with_admin(&community, "me", flags).await;
        let users = app.crowd(&names).await;
        let me = app.crowd(&["me"; ROUNDS]).await.remove(0);

        let posts = join_all((0..PARENTS).map(|n| illustrated_post(&me, n))).await;
        let tids: Vec<_> = posts.iter().map(|post| number(&post["tid"])).collect();
        let comments = join_all(tids.iter().map(|&tid| me.comment(tid, None, "first"))).await;
        join_all((0..PARENTS).map(async |n| me.edit(tids[n], &(links(n) + "!")).await)).await;
        let [relay] = app.actors(["relay"]).await;
        join_all(tids.iter().map(|&tid| relay.repost(tid, ""))).await;
        me.approve_followers(true).await;
        me.add_words("HOLD", &["held"]).await;
        let kids = app.db.ints("SELECT kid FROM topics ORDER BY kid").await;
        join_all(
            (0..PARENTS)
                .map(async |n| users[n].try_on_post("pinPost", n as i64 + 1).await.accepted()),
        )
        .await;
        let groups = join_all(
            (0..PARENTS / 2).map(async |n| me.group(&n.to_string(), &[uids[ROUNDS + n]]).await),
        )
        .await;

        for (round, &pest) in pests.iter().enumerate() {
            let respond = async |n: usize| {
                let user = &users[(n + round + 1) % PARENTS];
                user.follow(uids[n]).await;
                user.like(tids[n]).await;
                user.repost(tids[n], &links(n)).await;
                user.comment(tids[n], Some(&comments[n]), "second").await;
                user.comment(tids[n], None, "third").await;
                user.on_topic("followTopic", kids[round]).await;
            };
            join_all((0..PARENTS).map(respond)).await;
            let add = json!({ "add": [uids[round]] });
            join_all(
                groups
                    .iter()
                    .map(async |&id| me.try_update_group(id, add.clone()).await.accepted()),
            )
            .await;
            users[round].follow(me.uid()).await;
            me.on_user("blockUser", pest).await;
            me.on_user("muteUser", pest).await;
            me.mute(&format!("spoiler{round}")).await;
            me.try_on_post("bookmarkPost", tids[round]).await.accepted();
            me.submit("createPost", json!({ "content": "held" })).await;
        }

        let clubs = busy_communities(&me, &users).await;
        relay.like(users[PARENTS - 1].post("for you").await).await;
        let chain = async |n: usize| {
            let mut last = me.comment(tids[n], None, "top").await;
            for _ in 0..ROUNDS {
                last = me.comment(tids[n], Some(&last), "deeper").await;
            }
            last
        };
        let deepest = join_all((0..PARENTS).map(chain)).await;
        let ids = |pointer: &str| {
            let id = |post: &Value| post.pointer(pointer).unwrap().as_str().unwrap().to_owned();
            posts.iter().map(id).collect()
        };
        let suspend = async |uid: &i64| {
            let payload = me.mutate("suspendUser", json!({ "userId": uid }), "user { id }").await;
            payload.accepted()["user"]["id"].as_str().unwrap().to_owned()
        };
        let parents = HashMap::from([
            ("User.hiddenPosts", join_all(outcasts.iter().map(suspend)).await),
            ("Post", ids("/id")),
            ("Topic", ids("/topics/0/id")),
            ("User", ids("/mentionedUsers/0/id")),
            ("Comment", comments),
            ("Community", clubs),
            ("Comment.ancestors", deepest),
            (
                "UserList",
                groups.repeat(2).into_iter().map(|id| global_id("UserList", id)).collect(),
            ),
        ]);
        Self { app, me, newest_post: tids.into_iter().max().unwrap(), parents }
    }

    /// A private list has only one parent, but a page can hold that one any number of times.
    pub async fn parents_for(&self, field: &Field) -> Vec<String> {
        let parents = self.parents.get(&*field.to_string()).or(self.parents.get(&*field.parent));
        let parents = parents.unwrap_or_else(|| panic!("the fixture has no parents for {field}"));
        let response = self.me.send(&field.under(&parents[..1], &field.select("first: 1"))).await;
        if response.0["errors"][0]["extensions"]["code"] != "FORBIDDEN" {
            return parents.clone();
        }
        vec![self.me.own("id").await["id"].as_str().unwrap().to_owned(); PARENTS]
    }
}

/// Their owner is `me`. Each step is taken in all of them before the next, as for `ROUNDS`.
async fn busy_communities(me: &Actor, users: &[Actor]) -> Vec<String> {
    let input = json!({ "name": "Club", "joinPolicy": "APPROVAL" });
    let ids = join_all((0..PARENTS).map(|_| me.community(input.clone()))).await;
    for round in 0..3 {
        let each = |step: usize| {
            ids.iter().enumerate().map(move |(n, &id)| (id, &users[(n + step + round) % PARENTS]))
        };
        let (members, askers, invited, banned) = (0, 3, 6, 9);
        join_all(each(members).chain(each(askers)).map(|(id, user)| user.join(id))).await;
        for step in [members, invited] {
            let set = async |(id, user): (i64, &Actor)| {
                me.try_set_member(id, user.uid(), "MEMBER").await.accepted()
            };
            join_all(each(step).map(set)).await;
        }
        let ban = async |(id, user): (i64, &Actor)| {
            me.try_remove_member(id, user.uid(), true).await.accepted()
        };
        join_all(each(banned).map(ban)).await;
        let post = async |(id, user): (i64, &Actor)| {
            let tid = user.post_in(id, "hello").await;
            me.try_report("Post", tid, "dull").await.accepted();
            me.try_on_post("pinInCommunity", tid).await.accepted();
        };
        join_all(each(members).map(post)).await;
        let theirs = users[round].community(json!({ "name": "Theirs" })).await;
        users[round].try_set_member(theirs, me.uid(), "MEMBER").await.accepted();
    }
    let keep_out = async |&id: &i64| {
        me.try_in(id, "setCommunityInHome", json!({ "isInHome": false })).await.accepted()
    };
    join_all(ids.iter().map(keep_out)).await;
    ids.into_iter().map(|id| global_id("Community", id)).collect()
}

fn links(n: usize) -> String {
    format!("#topic{n}# @user{n}")
}

async fn illustrated_post(author: &Actor, n: usize) -> Value {
    let picture = json!({ "kind": "IMAGE", "url": "https://example.com/a.png" });
    let input = json!({ "content": links(n), "attachments": [picture] });
    let fields = "post { id tid topics { id } mentionedUsers { id } }";
    author.mutate("createPost", input, fields).await.accepted()["post"].take()
}
