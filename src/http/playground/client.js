// Sends operations, and keeps a login so that the examples need no pasted token.

/** @import { FormattedExecutionResult } from "graphql" */

import { settings } from "./page.js";

/**
 * @typedef {{ query: string, operationName?: string | null, variables?: Record<string, unknown> }} Params
 * @typedef {FormattedExecutionResult<Record<string, Record<string, unknown> | null>>} Result
 */

const TOKEN_KEY = "tidings:token";

/**
 * Yields one result, or each event of a subscription: the server streams nothing else.
 *
 * @param {Params} params
 * @param {Headers} [extraHeaders]
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Result>}
 */
export async function* send(params, extraHeaders, signal) {
  const headers = new Headers(extraHeaders);
  headers.set("content-type", "application/json");
  headers.set("accept", "application/json, text/event-stream");
  const request = { method: "POST", headers, body: JSON.stringify(params), signal };
  const response = await fetch("/graphql", request);
  const type = response.headers.get("content-type") ?? "";
  if (type.includes("event-stream") && response.body) yield* events(response.body);
  else if (type.includes("json")) yield await response.json();
  else yield { errors: [{ message: `HTTP ${response.status}: ${await response.text()}` }] };
}

/**
 * @param {NonNullable<Response["body"]>} body
 * @returns {AsyncGenerator<Result>}
 */
async function* events(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (/^data: ?\{/.test(line)) yield JSON.parse(line.slice("data:".length));
    }
  }
}

/**
 * Sends as whoever `given` names, else as the remembered user, else as the demo user.
 *
 * @param {Params} params
 * @param {Headers} given
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Result>}
 */
export async function* sendAsViewer(params, given, signal) {
  if (given.has("authorization")) return yield* send(params, given, signal);
  const remembered = sessionStorage.getItem(TOKEN_KEY);
  const token = remembered ?? (await logInToDemo());
  const headers = new Headers(given);
  if (token) headers.set("authorization", `Bearer ${token}`);
  for await (const result of send(params, headers, signal)) {
    if (remembered && result.errors?.some((it) => it.extensions?.code === "UNAUTHENTICATED")) {
      sessionStorage.removeItem(TOKEN_KEY);
      // Sending it again is safe only if none of it ran.
      const ran = Object.values(result.data ?? {}).some(Boolean);
      if (settings.demo && !ran) return yield* sendAsViewer(params, given, signal);
    }
    yield result;
  }
}

async function logInToDemo() {
  if (!settings.demo) return null;
  const query = "mutation ($input: LoginInput!) { login(input: $input) { token } }";
  for await (const { data } of send({ query, variables: { input: settings.demo } })) {
    trackLogin("login", data?.login?.token, new Headers());
  }
  return sessionStorage.getItem(TOKEN_KEY);
}

/**
 * @param {string} mutation The name of a field that was answered.
 * @param {unknown} token The token in its answer, if any.
 * @param {Headers} given
 */
export function trackLogin(mutation, token, given) {
  if (["login", "register"].includes(mutation) && typeof token === "string") {
    sessionStorage.setItem(TOKEN_KEY, token);
  } else if (mutation === "logout" && !given.has("authorization")) {
    sessionStorage.removeItem(TOKEN_KEY);
  }
}
