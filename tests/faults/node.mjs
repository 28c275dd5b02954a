// One Tidings process, and the ways to talk to it.

import WebSocket from "ws";

import { serve } from "../clients/server.mjs";
import { defer, until } from "./util.mjs";

export const METRICS_TOKEN = "faults";

export class Node {
  /** Null while it is down, since its port may then be anyone's. */
  server = null;
  /** Errors that no fault excuses. */
  surprises = [];

  static async start(name, binary, flags, proxy) {
    const node = Object.assign(new Node(), { name, binary, flags, proxy });
    await node.start();
    return node;
  }

  async start() {
    const life = new AbortController();
    defer(() => life.abort());
    this.server = await serve(this.binary, this.flags, life.signal);
  }

  /** Throws if the process has died. */
  signal(name) {
    process.kill(this.server.pid, name);
  }

  async kill() {
    const { server } = this;
    this.signal(0);
    this.server = null;
    await server.stop();
  }

  async readiness() {
    const response = await fetch(`${this.server.origin}/readyz`, { signal: AbortSignal.timeout(10_000) });
    return { status: response.status, text: await response.text() };
  }

  ready() {
    return until(`${this.name} to be ready`, async () => (await this.readiness()).status === 200);
  }

  /** The sum of the series that have these labels. The node needs `--metrics-token`. */
  async metric(name, labels = {}) {
    const headers = { authorization: `Bearer ${METRICS_TOKEN}` };
    const response = await fetch(`${this.server.origin}/metrics`, { headers, signal: AbortSignal.timeout(10_000) });
    const series = (await response.text()).matchAll(new RegExp(`^${name}(\\{.*\\})? (\\S+)$`, "gm"));
    const isWanted = ([, found = ""]) => Object.entries(labels).every(([label, value]) => found.includes(`${label}="${value}"`));
    return [...series].filter(isWanted).reduce((sum, [, , value]) => sum + Number(value), 0);
  }

  /** Gives `data`, or the `error`'s extensions, or neither if no answer came. */
  async ask(token, query, patience = 1000) {
    if (!this.server) return {};
    let text;
    try {
      const response = await fetch(this.server.url, {
        method: "POST",
        headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
        body: JSON.stringify({ query }),
        signal: AbortSignal.timeout(patience),
      });
      text = await response.text();
    } catch {
      return {};
    }
    const { data, errors } = JSON.parse(text);
    this.#note(errors);
    return errors ? { error: errors[0].extensions ?? {} } : { data };
  }

  /** Calls `onEvent` until the returned function is called, or the connection ends. Then `onEnd`. */
  subscribe(token, query, onEvent, onEnd = () => {}) {
    if (!this.server) {
      onEnd();
      return () => {};
    }
    const socket = new WebSocket(this.server.url.replace("http", "ws"), "graphql-transport-ws");
    const send = (message) => socket.send(JSON.stringify(message));
    socket.on("error", () => {}).on("close", onEnd);
    socket.on("open", () => send({ type: "connection_init", payload: { authorization: `Bearer ${token}` } }));
    socket.on("message", (text) => {
      const { type, payload } = JSON.parse(text);
      const errors = type === "error" ? payload : payload?.errors;
      this.#note(errors);
      if (errors) close();
      else if (type === "connection_ack") send({ type: "subscribe", id: "1", payload: { query } });
      else if (type === "ping") send({ type: "pong" });
      else if (type === "next") onEvent(payload.data.event);
    });
    const close = () => socket.removeAllListeners("message").terminate();
    return close;
  }

  #note(errors = []) {
    const others = errors.filter((error) => error.extensions?.code !== "UNAVAILABLE");
    this.surprises.push(...others.map((error) => `${this.name} answered ${JSON.stringify(error)}`));
  }
}
