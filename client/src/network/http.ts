// Requests over HTTP: signed, bounded in time, and repeated where that is safe.

import type { OperationVariables } from "@apollo/client";
import { print } from "@apollo/client/utilities";
import type { DocumentNode, FormattedExecutionResult, GraphQLFormattedError } from "graphql";

import { fieldsOf, operationOf } from "../documents.js";
import { failure, type Failure, type Problem } from "../failure.js";
import { onAbort, pause } from "../live.js";

const ANSWER_MS = 30_000;

/** Every other mutation is harmless to repeat. */
const UNREPEATABLE =
  /^(register|changePassword|deleteAccount|(create|delete)(UserList|Community))$/;
const REPEATABLE_WITH_KEY = /^(createPost|repost|createComment|editPost)$/;

/** What HTTP and the socket both need of their connection. */
export interface Line {
  origin: string;
  token(): Promise<string | null>;
  /** Another token for the same user, if there is one. */
  renew(refused: string): Promise<string | null>;
  setReachable(isReachable: boolean): void;
}

export interface Sending {
  /** Ends a query at once. For a mutation it stops the tries that are still to come. */
  signal?: AbortSignal;
  /** For a caller who can tell what a second try's refusal means. */
  isRepeatable?: boolean;
}

export interface Exchange {
  method: string;
  headers?: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
  onProgress?: (fraction: number) => void;
}

export interface Reply {
  status: number;
  text: string;
}

/** Only XMLHttpRequest tells how much has been sent, and takes React Native's `{ uri }`. */
function withProgress(
  url: string,
  { method, headers, body, signal, onProgress }: Exchange,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries(headers ?? {}))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => total && onProgress?.(loaded / total);
    request.onload = () => resolve({ status: request.status, text: request.responseText });
    request.onerror = request.onabort = request.ontimeout = reject;
    request.send(body as Blob);
    onAbort(signal, () => request.abort());
  });
}

async function exchange(url: string, options: Exchange): Promise<Reply> {
  if (options.onProgress && typeof XMLHttpRequest === "function") return withProgress(url, options);
  const response = await fetch(url, options as RequestInit);
  return { status: response.status, text: await response.text() };
}

/** Gives undefined if no answer came, or one that says to come back later. */
export async function sendSigned(
  line: Line,
  path: string,
  options: Exchange,
): Promise<Reply | undefined> {
  async function send(token: string | null): Promise<Reply | undefined> {
    const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const reply = await exchange(line.origin + path, { ...options, headers }).catch(
      () => undefined,
    );
    return reply && reply.status < 502 ? reply : undefined;
  }
  const token = await line.token();
  const reply = await send(token);
  const fresh = token && reply?.status === 401 && (await line.renew(token));
  return fresh ? send(fresh) : reply;
}

/** The body of a 200. Any other reply is thrown, with its status and what the server said. */
export function textOf(operation: string, reply?: Reply): string {
  if (!reply) throw failure(operation, "UNREACHABLE", { message: "no answer came" });
  if (reply.status === 200) return reply.text;
  const message = parse(reply)?.errors?.[0]?.message ?? `the answer had status ${reply.status}`;
  throw failure(operation, String(reply.status), { message });
}

export function bodyOf(document: DocumentNode, variables: OperationVariables) {
  const operationName = operationOf(document).name?.value;
  return { operationName, variables, extensions: { positions: true }, query: print(document) };
}

export function failureOf(
  operation: string,
  error: GraphQLFormattedError,
  more?: Partial<Problem>,
): Failure {
  const { code = "FAILED", suspension, retryAfter } = (error.extensions ?? {}) as Partial<Problem>;
  return failure(operation, code, { message: error.message, suspension, retryAfter, ...more });
}

function mayRepeat(document: DocumentNode, variables: OperationVariables): boolean {
  return fieldsOf(operationOf(document).selectionSet).every(({ name }) =>
    REPEATABLE_WITH_KEY.test(name.value)
      ? Boolean(variables.input?.idempotencyKey ?? variables.idempotencyKey)
      : !UNREPEATABLE.test(name.value),
  );
}

export type Result = FormattedExecutionResult & { followsLostAnswer: boolean };

/** Tries until there is an answer, which may hold errors. */
export async function post(
  line: Line,
  document: DocumentNode,
  variables: OperationVariables,
  { signal, isRepeatable = mayRepeat(document, variables) }: Sending,
): Promise<Result> {
  const body = bodyOf(document, variables);
  const [operation, isWrite] = [
    body.operationName ?? "",
    operationOf(document).operation === "mutation",
  ];
  const headers = {
    "content-type": "application/json",
    accept: "application/graphql-response+json,application/json;q=0.9",
  };
  let tries = 0;
  while (!signal?.aborted) {
    const request = new AbortController();
    const deadline = setTimeout(() => request.abort(), ANSWER_MS);
    const forget = onAbort(isWrite ? undefined : signal, () => request.abort());
    const options = { method: "POST", headers, body: JSON.stringify(body), signal: request.signal };
    const reply = await sendSigned(line, "/graphql", options).finally(() => {
      clearTimeout(deadline);
      forget();
    });
    const result = reply && parse(reply);
    if (reply && !result) {
      const message = `the answer had status ${reply.status}, and was not GraphQL`;
      throw failure(operation, "FAILED", { message });
    }
    const { code, retrySafe } = result?.errors?.[0]?.extensions ?? {};
    if (result || !signal?.aborted) line.setReachable(Boolean(result));
    if (result && !(code === "UNAVAILABLE" && retrySafe === false))
      return { ...result, followsLostAnswer: tries > 0 };
    tries += 1;
    if (!isRepeatable) break;
    await pause(Math.min(250 * 2 ** tries, 4000), signal);
  }
  const code = isWrite && tries ? "UNSETTLED" : "UNREACHABLE";
  throw failure(operation, code, { message: `no answer came from ${line.origin}` });
}

export function parse({ text }: Reply): FormattedExecutionResult | undefined {
  try {
    const result = JSON.parse(text);
    if (result.data || result.errors?.length) return result;
  } catch {
    // A proxy's or another server's page, which the status tells more about.
  }
  return undefined;
}
