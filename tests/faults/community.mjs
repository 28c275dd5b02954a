// The users and lists under test, and the requests about them.

import { createPosts, mutate, signIn } from "../clients/server.mjs";
import { now, until } from "./util.mjs";

export const AUTHORS = ["ann", "bob", "cyd", "dee"];

/** A text names its audience, unless it is public. No author follows the reader back. */
export const audienceOf = (text) => /FOLLOWERS|MUTUALS|ONLY_ME/.exec(text)?.[0] ?? "PUBLIC";
export const isPublic = (text) => audienceOf(text) === "PUBLIC";
export const isForReader = (text) => AUTHORS.includes(text.split(" ")[0]) && /PUBLIC|FOLLOWERS/.test(audienceOf(text));

const list = (name, parent, field, holds, stream) => ({ name, parent, field, stream, holds: (text) => isForReader(text) && holds(text) });
const all = () => true;

/** One for each way that the server reads a list. `holds` tells from a post's text if it belongs. */
export const LISTS = [
  list("home", "viewer", "timeline", all, "timelineChanged("),
  list("topic", 'topic(id: "1")', "timeline", (text) => isPublic(text) && text.includes("#storm#"), 'topicChanged(topicId: "1", '),
  list("mentions", "viewer", "mentions", (text) => text.includes("@reader"), "mentionsChanged("),
  list("authored", 'user(name: "ann")', "posts", (text) => text.startsWith("ann ")),
  list("public", null, "publicTimeline", isPublic),
];
export const [HOME] = LISTS;

/** A write that has an event. `about` is a post's id, or else a user's name. */
export const deed = (kind, actor, about, began, acknowledged = Infinity) => ({ name: `${kind} by ${actor} of ${about}`, began, acknowledged });

export class Community {
  tokens = {};
  /** The acknowledged writes that the load does not record itself. */
  deeds = [];

  /** The reader follows every author, and every list starts with a post. */
  static async create({ server }) {
    const community = new Community();
    const { tokens } = community;
    for (const name of ["reader", ...AUTHORS]) await community.register(server, name);
    for (const [index, name] of AUTHORS.entries()) {
      const began = now();
      await mutate(server, tokens.reader, `followUser(input: { userId: "${index + 2}" })`);
      community.did("FOLLOWED", "reader", name, began);
    }
    community.firstText = "ann opens #storm# @reader";
    await createPosts(server, tokens.ann, [community.firstText]);
    return community;
  }

  async register(server, name) {
    const began = now();
    this.tokens[name] = await signIn(server, "register", name);
    this.did("USER_CREATED", name, name, began);
  }

  /** Records a write that has just been acknowledged. */
  did(kind, actor, about, began) {
    this.deeds.push(deed(kind, actor, about, began, now()));
  }

  /** A text starts with its author's name. */
  async post(node, text, key, patience) {
    const input = `content: "${text}", audience: ${audienceOf(text)}, idempotencyKey: ${JSON.stringify(key)}`;
    const { data, error } = await this.#write(node, text, `createPost(input: { ${input} })`, patience);
    return { tid: data && Number(data.payload.post.tid), error };
  }

  async delete(node, { text, tid }) {
    return (await this.#write(node, text, `deletePost(input: { postId: "${tid}" })`)).data;
  }

  /** To the reader, this is as good as a delete. */
  async restrict(node, { text, tid }) {
    return (await this.#write(node, text, `restrictPost(input: { postId: "${tid}", audience: ONLY_ME })`)).data;
  }

  async #write(node, text, field, patience) {
    const query = `mutation { payload: ${field} { post { tid } userErrors { code } } }`;
    const answer = await node.ask(this.tokens[text.split(" ")[0]], query, patience);
    const refusal = answer.data?.payload.userErrors[0];
    if (refusal) throw new Error(`${node.name} refused ${field} as ${refusal.code}`);
    return answer;
  }

  async page(node, { parent, field, reader = "reader" }, range, patience) {
    const page = `page: ${field}(${range}) { syncCursor nodes { tid content }
      pageInfo { hasNextPage hasPreviousPage startCursor endCursor } }`;
    const { data } = await node.ask(this.tokens[reader], parent ? `{ parent: ${parent} { ${page} } }` : `{ ${page} }`, patience);
    if (!data) return null;
    const { nodes, pageInfo, syncCursor } = (data.parent ?? data).page;
    return { posts: nodes.map(toPost), syncCursor, ...pageInfo };
  }

  async wholeList(node, list) {
    const posts = [];
    for (let page = { hasNextPage: true, endCursor: "" }; page.hasNextPage; posts.push(...page.posts)) {
      const range = `first: 100, after: "${page.endCursor}"`;
      page = await until(`a page from ${node.name}`, () => this.page(node, list, range, 10_000));
    }
    return posts;
  }

  /** Every counter, and the posts with these ids. */
  counters(node, tids) {
    const fields = [
      'topic(id: "1") { total lastPostAt }',
      ...AUTHORS.map((name) => `${name}: user(name: "${name}") { postCount lastPostAt }`),
      ...tids.map((tid) => `post${tid}: post(id: "${tid}") { content unavailable author { name } }`),
    ];
    const ask = async () => (await node.ask(this.tokens.reader, `{ ${fields.join(" ")} }`, 10_000)).data;
    return until(`counters from ${node.name}`, ask);
  }

  /** Those, and every list. */
  async view(node, tids = []) {
    const view = await this.counters(node, tids);
    for (const list of LISTS) view[list.name + "List"] = await this.wholeList(node, list);
    const own = { parent: "viewer", field: "posts" };
    for (const name of AUTHORS) view[name + "OwnList"] = await this.wholeList(node, { ...own, reader: name });
    return view;
  }

  subscribe(node, list, since, onEvent, onEnd) {
    const query = `subscription { event: ${list.stream}since: ${JSON.stringify(since)}) { type: __typename syncCursor
      ... on PostAdded { edge { node { tid content } } } ... on PostRemoved { post { tid } } ... on FeedReset { reason } } }`;
    return node.subscribe(this.tokens.reader, query, onEvent, onEnd);
  }

  /** The function that it returns waits for an event. If the stream ends, the last is an `End`. */
  listen(node, list, since) {
    const events = [];
    this.subscribe(node, list, since, (event) => events.push(event), () => events.push({ type: "End", syncCursor: events.at(-1)?.syncCursor }));
    return (holds, what) =>
      until(`${what} from ${node.name}`, () => events.findLast(holds), 10).catch((error) => {
        throw new Error(`${error.message}, whose last events were ${events.slice(-3).map(({ type, reason }) => reason ?? type).join(", ")}`);
      });
  }
}

export const toPost = ({ tid, content }) => ({ tid: Number(tid), text: content });
