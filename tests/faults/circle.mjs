// An author who posts to her followers, and then takes the posts away: by narrowing one, and by
// removing the follower. Each turn has a new follower, so that a loss is for good.

import { deed } from "./community.mjs";
import { AUTHOR, Fan } from "./fan.mjs";
import { now, sleep, until } from "./util.mjs";

/** A removed follower's streams stay open for this many turns, in which the author posts on. */
const LINGERING = 2;

export class Circle {
  fans = [];
  /** Registrations and follows that may or may not have been stored. */
  unanswered = [];
  #lingering = [];
  #sent = new Map();
  #names = 0;

  static async create(community, nodes) {
    await community.register(nodes[0].server, AUTHOR);
    return Object.assign(new Circle(), { community, nodes, token: community.tokens[AUTHOR] });
  }

  async turn(random) {
    const anyNode = () => random.pick(this.nodes);
    const fan = await this.admit(anyNode);
    const [first, second] = [await this.post(fan, anyNode), await this.post(fan, anyNode)];
    for (const post of [first, second]) fan.watch(this.nodes, post);
    await fan.look(this.nodes);
    for (const [post, takeAway] of [[first, () => this.restrict(first, anyNode)], [second, () => this.remove(fan, anyNode)]]) {
      await takeAway();
      // At once, since another node is then most likely to be behind.
      await fan.look(this.nodes);
      await this.#must(anyNode, `likePost(input: { postId: "${post.tid}" })`, "LIKED", AUTHOR, post.tid);
    }
    await this.post(fan, anyNode);
    await fan.look(this.nodes);
    if (this.#lingering.push(fan) > LINGERING) this.#lingering.shift().close();
    await sleep(random.below(400));
  }

  /** A follow that was not answered might land after the removal, so that account is abandoned. */
  async admit(pickNode) {
    const fan = await until("a new follower", async () => {
      const name = `fan${++this.#names}x`;
      const register = `mutation { register(input: { name: "${name}", password: "correct horse" }) { token user { id } } }`;
      const account = (await this.#try(pickNode(), null, register, "USER_CREATED", name, name))?.register;
      if (!account) return null;
      const { data } = await pickNode().ask(this.token, "{ viewer { id } }");
      const follow = data && `mutation { followUser(input: { userId: "${data.viewer.id}" }) { user { viewerFollows } } }`;
      const follows = follow && (await this.#try(pickNode(), account.token, follow, "FOLLOWED", name, AUTHOR))?.followUser.user.viewerFollows;
      return follows && Object.assign(new Fan(name, account.token, this.#sent), { id: account.user.id });
    }, 60);
    this.fans.push(fan);
    fan.listen(this.nodes);
    await until(`${fan.name}'s streams to open`, () => fan.streams.every((stream) => stream.isOpen || stream.hasEnded), 60);
    return fan;
  }

  async post(fan, pickNode, heldBackBy) {
    const key = `c${this.#sent.size}`;
    const text = `${AUTHOR} ${key} FOLLOWERS @${fan.name}`;
    this.#sent.set(text, now());
    const tid = await until(`"${text}" to be acknowledged`, async () => (await this.community.post(pickNode(), text, key)).tid, 60);
    this.community.did("POST_CREATED", AUTHOR, tid, this.#sent.get(text));
    const post = { tid, heldBackBy, acknowledged: now(), losing: fan.removed, restricted: Infinity };
    fan.posts.set(text, post);
    return post;
  }

  async restrict(post, pickNode) {
    post.losing = now();
    await this.#must(pickNode, `restrictPost(input: { postId: "${post.tid}", audience: MUTUALS })`, "POST_EDITED", AUTHOR, post.tid);
    post.restricted = now();
  }

  async remove(fan, pickNode) {
    for (const post of fan.posts.values()) post.losing = Math.min(post.losing, now());
    await this.#must(pickNode, `removeFollower(input: { userId: "${fan.id}" })`, "UNFOLLOWED", fan.name, AUTHOR);
    fan.removed = now();
  }

  /** Sends a fan's mutation once, and records it whether or not it is answered. */
  async #try(node, token, query, kind, name, about) {
    const began = now();
    const { data } = await node.ask(token, query, 5000);
    if (data) this.community.did(kind, name, about, began);
    else this.unanswered.push({ name, token, deed: deed(kind, name, about, began) });
    return data;
  }

  /** Repeats one of the author's mutations until it is acknowledged. */
  async #must(pickNode, field, kind, actor, about) {
    const began = now();
    const attempt = async () => (await pickNode().ask(this.token, `mutation { payload: ${field} { userErrors { code } } }`)).data;
    const [refusal] = (await until(field, attempt, 60)).payload.userErrors;
    if (refusal) throw new Error(`${field} was refused as ${refusal.code}`);
    this.community.did(kind, actor, about, began);
  }

  close() {
    for (const fan of this.fans) fan.close();
  }
}
