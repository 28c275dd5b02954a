// One follower of the circle's author, who reads and listens on every node and records what comes.

import { now, until } from "./util.mjs";

export const AUTHOR = "eve";
const TEXT = "{ content likeCount }";
const FEED_EVENT = `{ type: __typename ... on PostAdded { edge { node ${TEXT} } } ... on PostRemoved { post ${TEXT} } }`;

export class Fan {
  /** The posts that mention this fan, by their text. */
  posts = new Map();
  looks = [];
  events = [];
  streams = [];
  /** The posts that `drain` tried to write. One that was acknowledged has a `tid`. */
  sentinels = [];
  /** When `removeFollower` was acknowledged. */
  removed = Infinity;

  /** `sent` has the time at which each of the author's texts was first sent. */
  constructor(name, token, sent) {
    Object.assign(this, { name, token, sent });
  }

  /** Asks each node for the posts in every way that there is. Returns the answers that came. */
  async look(nodes, patience) {
    const list = `(first: 20) { nodes { content } }`;
    const byId = [...this.posts.values()].map(({ tid }) => `post${tid}: post(id: "${tid}") { content }`);
    const query = `{ viewer { timeline${list} mentions${list} notifications { nodes { post { content } } } }
      author: user(name: "${AUTHOR}") { posts${list} timeline${list} } searchPosts(query: "@${this.name}") { nodes { content } } ${byId.join(" ")} }`;
    const looks = await Promise.all(nodes.map(async (node) => {
      const began = now();
      const { data } = await node.ask(this.token, query, patience);
      if (!data) return [];
      const { viewer, author, searchPosts, ...found } = data;
      const places = {
        home: viewer.timeline.nodes,
        mentions: viewer.mentions.nodes,
        notifications: viewer.notifications.nodes.map(({ post }) => post),
        "the author's posts": author.posts.nodes,
        "the author's home": author.timeline.nodes,
        search: searchPosts.nodes,
        "post(id:)": Object.values(found),
      };
      for (const place in places) places[place] = places[place].map((post) => post?.content).filter((text) => this.sent.has(text));
      return { via: node.name, began, ended: now(), places };
    }));
    this.looks.push(...looks.flat());
    return looks.flat();
  }

  listen(nodes) {
    for (const node of nodes) {
      for (const name of ["timelineChanged", "mentionsChanged"]) this.#open(node, name, `${name} ${FEED_EVENT}`);
    }
  }

  watch(nodes, { tid }) {
    for (const node of nodes) this.#open(node, "postChanged", `postChanged(ids: ["${tid}"]) ${TEXT}`);
  }

  #open(node, name, field) {
    const stream = { name, isOpen: false, hasEnded: false, isDrained: false };
    const onEvent = (event) => {
      const { content: text, likeCount } = event.edge?.node ?? event.post ?? event;
      stream.isOpen ||= event.type === "CaughtUp";
      stream.isDrained ||= text?.startsWith("sentinel");
      if (this.sent.has(text)) this.events.push({ via: node.name, stream: name, text, likeCount, sent: this.sent.get(text) });
    };
    stream.close = node.subscribe(this.token, `subscription { event: ${field} }`, onEvent, () => (stream.hasEnded = true));
    this.streams.push(stream);
  }

  /** Waits until the feeds have sent all that they held. A reset may skip a sentinel, so there may be many. */
  drain(pickNode) {
    const feeds = this.streams.filter(({ name }) => name !== "postChanged");
    const sentinel = `mutation { createPost(input: { content: "sentinel @${this.name}", audience: ONLY_ME }) { post { tid } } }`;
    return until(`${this.name}'s streams to drain`, async () => {
      const began = now();
      const { data } = await pickNode().ask(this.token, sentinel);
      this.sentinels.push({ tid: Number(data?.createPost.post?.tid), began, acknowledged: now() });
      return feeds.every((stream) => stream.isDrained || stream.hasEnded);
    });
  }

  close() {
    for (const stream of this.streams) stream.close();
  }
}
