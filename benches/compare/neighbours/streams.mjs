// Many subscriptions, on as many sockets as they need.

import { once } from "node:events";

import WebSocket from "ws";

import { codeOf } from "../requests.mjs";

const PER_SOCKET = 50;
const CONCURRENT_SOCKETS = 20;
/** Another loopback address, so that limits on this one do not count against the bystander. */
const ADDRESS = "127.0.0.2";

export class Streams {
  asked = 0;
  resets = 0;
  /** @type {string[]} The cause of each stream's refusal or end. */
  refusals = [];
  /** @type {WebSocket[]} */
  #sockets = [];

  /** @param {{ origin: string }} server */
  constructor({ origin }) {
    this.url = `${origin.replace(/^http/, "ws")}/graphql`;
  }

  /**
   * Returns once each has had its first event, or has been refused.
   *
   * @param {string[]} tokens
   * @param {number} each How many streams each token opens.
   * @param {{ query: string, variables?: object }} payload
   * @param {boolean} [isSilent] Whether they have no first event. Then only refusals can be seen.
   */
  async open(tokens, each, payload, isSilent = false) {
    const sockets = tokens.flatMap((token) =>
      Array.from({ length: Math.ceil(each / PER_SOCKET) }, (_, index) => ({
        token,
        count: Math.min(PER_SOCKET, each - index * PER_SOCKET),
      })),
    );
    const remaining = sockets.values();
    const work = async () => {
      for (const { token, count } of remaining) await this.#socket(token, count, payload, isSilent);
    };
    await Promise.all(Array.from({ length: CONCURRENT_SOCKETS }, work));
  }

  close() {
    for (const socket of this.#sockets) socket.removeAllListeners("close").terminate();
  }

  /**
   * @param {string} token
   * @param {number} count
   * @param {object} payload
   * @param {boolean} isSilent
   */
  async #socket(token, count, payload, isSilent) {
    const socket = new WebSocket(this.url, "graphql-transport-ws", { localAddress: ADDRESS });
    this.#sockets.push(socket);
    this.asked += count;
    const live = new Set(Array.from({ length: count }, (_, id) => String(id)));
    const unanswered = new Set(isSilent ? [] : live);
    /** @param {object} message */
    const send = (message) => new Promise((sent) => socket.send(JSON.stringify(message), sent));
    /** @type {(id: string, cause: string) => unknown} */
    const end = (id, cause) => live.delete(id) && this.refusals.push(cause);
    const subscribe = async () => {
      for (const id of [...live]) await send({ id, type: "subscribe", payload });
      // The answer to this shows that the server has read all of those.
      await send({ type: "ping" });
    };

    await once(socket, "open");
    await new Promise((resolve) => {
      // A close follows every error.
      socket.on("error", () => {});
      socket.on("close", (code) => resolve([...live].map((id) => end(id, `socket closed, ${code}`))));
      let hasPong = false;
      socket.on("message", (text) => {
        const { id, type, payload: body } = JSON.parse(String(text));
        if (type === "connection_ack") subscribe();
        else if (type === "ping") send({ type: "pong" });
        else if (type === "pong") hasPong = true;
        else if (type === "error") end(id, codeOf(body));
        else if (body?.errors) end(id, codeOf(body.errors));
        else if (body?.data.timelineChanged?.__typename === "FeedReset") this.resets++;
        unanswered.delete(id);
        if (hasPong && unanswered.size === 0) resolve(undefined);
      });
      send({ type: "connection_init", payload: { authorization: `Bearer ${token}` } });
    });
  }
}
