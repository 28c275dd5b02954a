// Writers that keep the old node busy through the migration.

import assert from "node:assert/strict";

import { now, sleep, until } from "../faults/util.mjs";
import { read } from "./binaries.mjs";

const WRITERS = 4;

export class Load {
  writes = [];
  #isOn = true;

  constructor(node, token) {
    this.token = token;
    this.writers = Array.from({ length: WRITERS }, async () => {
      for (; this.#isOn; await sleep(10)) {
        const write = { text: `load ${this.writes.length}`, began: now() };
        this.writes.push(write);
        const { data, error } = await node.ask(token, mutation(write), 30_000);
        Object.assign(write, { tid: data?.createPost.post.tid, error });
      }
    });
  }

  until(what, least, holds) {
    return until(what, () => this.writes.filter(holds).length >= least);
  }

  async stop() {
    this.#isOn = false;
    await Promise.all(this.writers);
  }

  /** Each write is stored as its answer said, and a retry with its key stores it once. */
  async verify(node, migrated) {
    const stored = await this.#stored(node);
    for (const { text, tid, error, began } of this.writes) {
      const found = stored.filter((post) => post.content === text).map((post) => post.tid);
      if (began > migrated) assert.deepEqual([tid, found], [undefined, []], `"${text}" was sent after the migration`);
      else if (tid) assert.deepEqual(found, [tid], `"${text}" was acknowledged`);
      else if (error?.retrySafe) assert.deepEqual(found, [], `"${text}" was refused as retrySafe`);
    }
    const [taken, refused] = [true, false].map((wasTaken) => this.writes.filter(({ tid }) => Boolean(tid) === wasTaken));
    const retried = [...taken.slice(-10), ...refused.slice(0, 10)];
    for (const write of retried) await read(node, this.token, mutation(write));
    const texts = (await this.#stored(node)).map((post) => post.content);
    for (const { text } of retried) assert.equal(texts.filter((each) => each === text).length, 1, `"${text}" after a retry`);
    return `${taken.length} acknowledged, ${refused.length} refused`;
  }

  async #stored(node) {
    const posts = [];
    for (let pageInfo = { hasNextPage: true, endCursor: "" }; pageInfo.hasNextPage; ) {
      const query = `{ viewer { posts(first: 100, after: "${pageInfo.endCursor}") { nodes { tid content } pageInfo { hasNextPage endCursor } } } }`;
      const page = (await read(node, this.token, query)).viewer.posts;
      posts.push(...page.nodes);
      pageInfo = page.pageInfo;
    }
    return posts;
  }
}

const mutation = ({ text }) => `mutation { createPost(input: { content: "${text}", idempotencyKey: "${text}" }) { post { tid } } }`;
