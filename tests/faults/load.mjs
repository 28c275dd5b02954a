// Clients that write and read through random nodes, and record what they saw. They judge nothing.

import { Circle } from "./circle.mjs";
import { Club } from "./club.mjs";
import { AUTHORS, LISTS, toPost } from "./community.mjs";
import { SCENES } from "./scenes.mjs";
import { now, sleep, until } from "./util.mjs";

const AUDIENCES = ["", "", "", "", " FOLLOWERS", " FOLLOWERS", " MUTUALS", " ONLY_ME"];

export class Load {
  /** A time is Infinity until that thing happens. */
  writes = [];
  reads = [];
  /** Pollers and subscribers. */
  followers = [];
  errors = [];
  #writing = true;
  #settled = false;
  #writers = [];
  #readers = [];

  constructor(community, nodes, app) {
    Object.assign(this, { community, nodes, app });
    Object.assign(this.#record(community.firstText), { tid: 1, began: -Infinity, acknowledged: now() });
  }

  async start(random) {
    const launch = (tasks, client) => this.#launch(tasks, client, random);
    for (const list of LISTS) {
      const page = await until("a first page", () => this.community.page(this.nodes[0], list, "first: 1"));
      const follower = (kind) => {
        const record = { name: `${list.name} ${kind}`, list, posts: [...page.posts], rounds: 0, resets: [] };
        this.followers.push(record);
        return record;
      };
      launch(this.#readers, (random) => this.#poll(random, follower("sync poller"), page, true));
      launch(this.#readers, (random) => this.#poll(random, follower("edge poller"), page, false));
      if (list.stream) launch(this.#readers, (random) => this.#subscribe(random, follower("subscriber"), page));
    }
    launch(this.#readers, (random) => this.app.follow(this.nodes, random, () => this.#settled));
    this.startPosting(random);
    launch(this.#writers, (random) => this.#delete(random));
    this.circle = await Circle.create(this.community, this.nodes);
    launch(this.#writers, async (random) => {
      while (this.#writing) await this.circle.turn(random);
    });
    this.club = new Club(this.nodes, this.app.key, random.fork());
    for (const scene of SCENES) {
      launch(this.#writers, async () => {
        while (this.#writing) await scene(this.club);
      });
    }
  }

  /** Only the clients that post and then read. They can start again after `stop`. */
  startPosting(random) {
    this.#writing = true;
    for (const keyed of [true, true, true, false, false, false]) this.#launch(this.#writers, (random) => this.#write(random, keyed), random);
  }

  #launch(tasks, client, random) {
    tasks.push(client(random.fork()).catch((error) => this.errors.push(error.message)));
  }

  async stop() {
    this.#writing = false;
    await Promise.all(this.#writers);
    // A request that its client gave up on may still be queued. These go in behind it.
    for (const node of this.nodes) await until(`a write through ${node.name}`, () => this.postOnce(node));
    this.#settled = true;
    await Promise.all(this.#readers);
    this.circle.close();
  }

  /** Posts without a key, and so without a retry. Returns the write if it was acknowledged. */
  async postOnce(node, text = `ann probe${this.writes.length}`) {
    const write = this.#record(text);
    const { tid, error } = await this.community.post(node, text, null, 10_000);
    write.error = error;
    return tid && Object.assign(write, { tid, acknowledged: now() });
  }

  #record(text) {
    const write = { text, began: now(), acknowledged: Infinity, deleting: Infinity, deleted: Infinity };
    this.writes.push(write);
    return write;
  }

  async #write(random, keyed) {
    for (; this.#writing; await sleep(20 + random.below(60))) {
      const key = `n${this.writes.length}`;
      const text = `${random.pick(AUTHORS)} ${key}${random.pick(AUDIENCES)}${random.pick(["", " #storm#"])}${random.pick(["", " @reader"])}`;
      if (keyed) {
        const write = Object.assign(this.#record(text), { tries: 0 });
        const attempt = async () => (write.tries++, (await this.community.post(random.pick(this.nodes), text, key)).tid);
        write.tid = await until(`"${text}" to be acknowledged`, attempt, 60);
        write.acknowledged = now();
      } else if (!(await this.postOnce(random.pick(this.nodes), text))) continue;
      // At once, since another node is then most likely to be behind.
      await this.#read(random);
    }
  }

  /** Takes posts away from the reader, by deleting or by narrowing them. */
  async #delete(random) {
    for (let taken = 0; this.#writing; await sleep(100 + random.below(200))) {
      const write = random.pick(this.writes.slice(1).slice(-12));
      if (!write?.tid || write.deleting < Infinity) continue;
      write.deleting = now();
      write.how = taken++ % 2 ? "restrict" : "delete";
      await until(`a ${write.how} of post ${write.tid}`, () => this.community[write.how](random.pick(this.nodes), write), 60);
      write.deleted = now();
      await this.#read(random);
    }
  }

  /** Pages down from the top of a list, changing nodes on the way. */
  async #read(random) {
    const read = { list: random.pick(LISTS), began: now(), posts: [], via: [] };
    for (let pages = 1 + random.below(3), after = ""; pages > 0 && !read.whole; pages--) {
      const node = random.pick(this.nodes);
      const page = await this.community.page(node, read.list, `first: ${2 + random.below(6)}, after: "${after}"`);
      if (!page) break;
      read.posts.push(...page.posts);
      read.via.push(node.name);
      read.whole = !page.hasNextPage;
      after = page.endCursor;
    }
    if (read.via.length) this.reads.push({ ...read, ended: now() });
  }

  async #poll(random, follower, first, bySync) {
    let cursor = bySync ? first.syncCursor : first.startCursor;
    const step = async () => {
      const page = await this.community.page(random.pick(this.nodes), follower.list, `last: 10, before: "${cursor}"`);
      if (!page) return false;
      follower.rounds++;
      follower.posts.push(...page.posts.reverse());
      cursor = bySync && !page.hasPreviousPage ? page.syncCursor : (page.startCursor ?? cursor);
      return !page.hasPreviousPage;
    };
    for (; !this.#settled; await sleep(20 + random.below(120))) await step();
    await until(`the ${follower.name} to catch up`, step);
  }

  async #subscribe(random, follower, { syncCursor }) {
    follower.removed = [];
    const listen = async (whileOpen) => {
      let caughtUp = false;
      const close = this.community.subscribe(random.pick(this.nodes), follower.list, syncCursor, (event) => {
        syncCursor = event.syncCursor;
        if (event.type === "PostAdded") follower.posts.push(toPost(event.edge.node));
        if (event.type === "PostRemoved") follower.removed.push(Number(event.post.tid));
        if (event.type === "FeedReset") follower.resets.push(event.reason);
        caughtUp ||= event.type === "CaughtUp";
      });
      await whileOpen(() => caughtUp).finally(close);
      if (caughtUp) follower.rounds++;
    };
    for (; !this.#settled; await sleep(random.below(300))) await listen(() => sleep(random.below(1500)));
    await listen((caughtUp) => until(`the ${follower.name} to catch up`, caughtUp));
  }
}
