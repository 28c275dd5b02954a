// Home feeds fanned out into Redis sorted sets, with the bodies beside them.

import { createHash } from "node:crypto";

import { Redis } from "ioredis";

/** @typedef {{ tid: number, uid: number, source?: number, content: string, time: string }} Post */
/** @typedef {ReturnType<typeof bodyOf>} Body */

/** Short enough for Redis to keep each set in its compact encoding. */
export const FEED_LENGTH = 100;

/** One call, so that no follower's id has to travel to Node and back. */
const FAN_OUT = `
  local uid, tid = ARGV[1], ARGV[2]
  local function push(key)
    redis.call('ZADD', key, tid, tid)
    redis.call('ZREMRANGEBYRANK', key, 0, ${-FEED_LENGTH - 1})
  end
  redis.call('SET', 'post:' .. tid, ARGV[3])
  push('posts:' .. uid)
  push('feed:' .. uid)
  for _, follower in ipairs(redis.call('SMEMBERS', 'followers:' .. uid)) do
    push('feed:' .. follower)
  end`;

/** @param {string} token */
const sessionKey = (token) => `session:${createHash("sha256").update(token).digest("hex")}`;

/** @param {string} text */
function segmentOf(text) {
  const name = text.slice(1);
  if (text[0] === "@") return { kind: "MENTION", text, user: { id: name.slice(4), name } };
  const title = name.slice(0, -1);
  return text[0] === "#" ? { kind: "TOPIC", text, topic: { id: title, title } } : { kind: "TEXT", text };
}

/**
 * A post as it is cached: everything on a card that is the same for all viewers, worked out once.
 *
 * @param {Post} post
 */
export const bodyOf = ({ tid, uid, source, content, time }, repostCount = 0) => ({
  id: tid,
  tid,
  uid,
  source,
  content,
  createdAt: time,
  audience: "PUBLIC",
  segments: content.split(/(#[^#]+#|@user\d+)/).filter(Boolean).map(segmentOf),
  attachments: [],
  reactions: [],
  repostPrefill: source ? `//@user${uid}:${content}` : "",
  repostCount,
  commentCount: 0,
  likeCount: 0,
});

export class Feeds {
  /** @param {string} url */
  constructor(url) {
    this.redis = new Redis(url, { enableAutoPipelining: true });
    this.fanOut = this.redis.script("LOAD", FAN_OUT).then(String);
  }

  /** @param {string} token */
  signedIn(token) {
    return this.redis.get(sessionKey(token));
  }

  /**
   * @param {string} token
   * @param {number} uid
   */
  signIn(token, uid) {
    return this.redis.set(sessionKey(token), uid);
  }

  /**
   * @param {"user" | "post"} kind
   * @param {(string | number)[]} ids
   */
  async bodies(kind, ids) {
    if (ids.length === 0) return [];
    const bodies = await this.redis.mget(ids.map((id) => `${kind}:${id}`));
    return bodies.map((body) => body && JSON.parse(body));
  }

  /**
   * @param {"liked" | "bookmarked"} set
   * @param {number} uid
   * @param {(string | number)[]} tids
   */
  marks(set, uid, tids) {
    return tids.length ? this.redis.smismember(`${set}:${uid}`, tids) : [];
  }

  /**
   * @param {number} uid
   * @param {number} count
   */
  newest(uid, count) {
    return this.redis.zrevrange(`feed:${uid}`, 0, count - 1);
  }

  /**
   * @param {number} uid
   * @param {string} tid
   */
  countSince(uid, tid) {
    return this.redis.zcount(`feed:${uid}`, `(${tid}`, "+inf");
  }

  /** @param {Body} post */
  async publish(post) {
    await this.redis.evalsha(await this.fanOut, 0, post.uid, post.tid, JSON.stringify(post));
  }

  /**
   * @param {string} uid
   * @param {string} followed
   */
  follow(uid, followed) {
    const feed = `feed:${uid}`;
    return Promise.all([
      this.redis.sadd(`followers:${followed}`, uid),
      this.redis.zunionstore(feed, 2, feed, `posts:${followed}`, "AGGREGATE", "MAX"),
      this.redis.zremrangebyrank(feed, 0, -FEED_LENGTH - 1),
    ]);
  }

  /**
   * Leaves Redis as if each post had been published.
   *
   * @param {number[][]} graph Whom each user follows.
   * @param {Post[]} posts Oldest first.
   */
  async fill(graph, posts) {
    const lists = () => graph.map(() => /** @type {number[]} */ ([]));
    const [followers, feeds, authored] = [lists(), lists(), lists()];
    graph.forEach((followed, uid) => followed.forEach((other) => followers[other].push(uid)));
    for (const { uid, tid } of [...posts].reverse()) {
      /** @param {number[]} list */
      const push = (list) => list.length < FEED_LENGTH && list.push(tid);
      push(authored[uid]);
      push(feeds[uid]);
      for (const follower of followers[uid]) push(feeds[follower]);
    }
    const reposts = new Uint32Array(posts.length + 1);
    for (const { source } of posts) if (source) reposts[source]++;
    const body = (/** @type {Post} */ post) => JSON.stringify(bodyOf(post, reposts[post.tid]));
    await inChunks(posts, (chunk) =>
      this.redis.mset(chunk.flatMap((post) => [`post:${post.tid}`, body(post)])),
    );
    await inChunks([...graph.keys()], (users) => {
      const commands = this.redis.pipeline();
      /** @type {(key: string, tids: number[]) => unknown} */
      const add = (key, tids) => tids.length && commands.zadd(key, ...tids.flatMap((n) => [n, n]));
      for (const uid of users) {
        const name = `user${uid}`;
        commands.set(`user:${uid}`, JSON.stringify({ id: uid, uid, name, displayName: name }));
        if (followers[uid].length) commands.sadd(`followers:${uid}`, followers[uid]);
        add(`feed:${uid}`, feeds[uid]);
        add(`posts:${uid}`, authored[uid]);
      }
      return commands.exec();
    });
  }
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(chunk: Item[]) => Promise<unknown>} send
 */
async function inChunks(items, send) {
  for (let start = 0; start < items.length; start += 1000)
    await send(items.slice(start, start + 1000));
}
