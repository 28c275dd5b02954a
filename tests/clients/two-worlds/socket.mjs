// Subscriptions whose events can be waited for.

import { EventEmitter, once } from "node:events";

import { createClient } from "graphql-ws";
import WebSocket from "ws";

import { call, document, ROOTS } from "./selections.mjs";

const PATIENCE = 20_000;

export class Stream {
  /** Results, shaped as a query's `data`. */
  results = [];
  #changes = new EventEmitter();

  constructor(world, observer, name, values, selection) {
    const connectionParams = observer ? { authorization: `Bearer ${world.tokens[observer]}` } : {};
    const url = world.server.url.replace("http", "ws");
    this.client = createClient({ url, webSocketImpl: WebSocket, connectionParams, retryAttempts: 0 });
    this.name = name;
    const note = (result) => {
      this.results.push(result);
      this.#changes.emit("change");
    };
    const fail = (errors) => note({ errors: Array.isArray(errors) ? errors : [{ message: `closed: ${errors.code}` }] });
    const query = document(`subscription { ${call(ROOTS.subscription[name], values, world)} ${selection} }`);
    const next = ({ data, errors }) => note({ __typename: "Subscription", ...data, ...(errors && { errors }) });
    this.client.subscribe({ query }, { next, error: fail, complete() {} });
  }

  get events() {
    return this.results.map((result) => result[this.name]).filter(Boolean);
  }

  /** Waits until `holds` is true of the events, or the stream has failed. */
  async until(what, holds) {
    const signal = AbortSignal.timeout(PATIENCE);
    while (!holds(this.events) && !this.results.some((result) => !result[this.name])) {
      await once(this.#changes, "change", { signal }).catch(() => {
        throw new Error(`${this.name} never sent ${what}; its last was ${JSON.stringify(this.results.at(-1))?.slice(0, 300)}`);
      });
    }
  }

  /** The results since the last call. */
  take() {
    return this.results.splice(0);
  }

  close() {
    return this.client.dispose();
  }
}
