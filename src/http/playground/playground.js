// Starts GraphiQL, and keeps a login for it so that the example tabs need no pasted token.

/** @import { DocumentNode, FieldNode, FormattedExecutionResult, OperationDefinitionNode, SelectionSetNode } from "graphql" */
/** @import { Sink } from "graphql-ws" */

/**
 * @typedef {{ query: string, operationName?: string | null, variables?: Record<string, unknown> }} Params
 * @typedef {FormattedExecutionResult<Record<string, Record<string, unknown> | null>>} Result
 * @typedef {{ examples: string[], demo: { name: string, password: string } | null }} Settings
 *
 * @typedef {object} Libraries The globals that the pinned scripts define, if they loaded.
 * @property {{ createElement(type: unknown, props: object | null, ...children: unknown[]): unknown }} React
 * @property {{ createRoot(container: Element): { render(element: unknown): void } }} ReactDOM
 * @property {{ Logo: unknown }} GraphiQL
 * @property {typeof import("graphql-ws")} graphqlWs
 */

const ENDPOINT = "/graphql";
const TOKEN_KEY = "tidings:token";

const { React, ReactDOM, GraphiQL, graphqlWs } = /** @type {Window & Libraries} */ (
  /** @type {unknown} */ (window)
);

/** @type {Settings} */
const settings = JSON.parse(elementById("settings").textContent);

/** @param {string} id */
function elementById(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element #${id}.`);
  return element;
}

/**
 * @param {Params} params
 * @param {Headers} [extraHeaders]
 * @returns {Promise<Result>}
 */
async function post(params, extraHeaders) {
  const headers = new Headers(extraHeaders);
  headers.set("content-type", "application/json");
  const response = await fetch(ENDPOINT, { method: "POST", headers, body: JSON.stringify(params) });
  const body = await response.text();
  try {
    return JSON.parse(body);
  } catch {
    return { errors: [{ message: `HTTP ${response.status}: ${body}` }] };
  }
}

async function logInToDemo() {
  const { data } = await post({
    query: "mutation ($input: LoginInput!) { login(input: $input) { token } }",
    variables: { input: settings.demo },
  });
  rememberToken(data?.login?.token);
}

/** @param {unknown} token */
function rememberToken(token) {
  if (typeof token === "string") sessionStorage.setItem(TOKEN_KEY, token);
}

/** @param {Headers} paneHeaders */
function withRememberedToken(paneHeaders) {
  const headers = new Headers(paneHeaders);
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token && !headers.has("authorization")) headers.set("authorization", `Bearer ${token}`);
  return headers;
}

/**
 * Posts as whoever the Headers pane names, else as the remembered user, else as the demo user.
 *
 * @param {Params} params
 * @param {Headers} paneHeaders
 * @returns {Promise<Result>}
 */
async function postAsViewer(params, paneHeaders) {
  if (paneHeaders.has("authorization")) return post(params, paneHeaders);
  if (sessionStorage.getItem(TOKEN_KEY)) {
    const result = await post(params, withRememberedToken(paneHeaders));
    if (!result.errors?.some((error) => error.extensions?.code === "UNAUTHENTICATED")) return result;
    sessionStorage.removeItem(TOKEN_KEY);
    // Sending it again is safe only if none of it ran.
    if (!settings.demo || Object.values(result.data ?? {}).some(Boolean)) return result;
  }
  if (settings.demo) await logInToDemo();
  return post(params, withRememberedToken(paneHeaders));
}

/** @param {SelectionSetNode | undefined} selectionSet */
function fieldsOf(selectionSet) {
  return selectionSet?.selections.filter((selection) => selection.kind === "Field") ?? [];
}

/** @param {FieldNode} field */
function responseKey(field) {
  return (field.alias ?? field.name).value;
}

/**
 * @param {OperationDefinitionNode} mutation
 * @param {Result} result
 * @param {Headers} paneHeaders
 */
function trackLogin(mutation, result, paneHeaders) {
  for (const field of fieldsOf(mutation.selectionSet)) {
    const payload = result.data?.[responseKey(field)];
    if (!payload) continue;
    if (field.name.value === "login" || field.name.value === "register") {
      const token = fieldsOf(field.selectionSet).find(({ name }) => name.value === "token");
      rememberToken(payload[token ? responseKey(token) : "token"]);
    } else if (field.name.value === "logout" && !paneHeaders.has("authorization")) {
      sessionStorage.removeItem(TOKEN_KEY);
    }
  }
}

/**
 * @param {unknown} failure
 * @returns {Result}
 */
function socketFailureAsResult(failure) {
  if (Array.isArray(failure)) return { errors: failure };
  const message =
    failure instanceof CloseEvent
      ? `The WebSocket closed with code ${failure.code}. ${failure.reason}`.trim()
      : `The WebSocket to ${ENDPOINT} failed.`;
  return { errors: [{ message }] };
}

/**
 * A socket is bound to one token, so each subscription opens its own.
 *
 * @param {Params} params
 * @param {Headers} paneHeaders
 */
async function subscribeAsViewer(params, paneHeaders) {
  // Finds a stale token, or logs in to the demo, before the socket commits to it.
  await postAsViewer({ query: "{ viewer { id } }" }, paneHeaders);
  const authorization = withRememberedToken(paneHeaders).get("authorization");
  const client = graphqlWs.createClient({
    url: location.origin.replace(/^http/, "ws") + ENDPOINT,
    connectionParams: authorization ? { authorization } : {},
    retryAttempts: 0,
  });
  return {
    /** @param {Sink} observer */
    subscribe: (observer) => ({
      unsubscribe: client.subscribe(params, {
        next: (result) => observer.next(result),
        complete: () => observer.complete(),
        error: (failure) => {
          observer.next(socketFailureAsResult(failure));
          observer.complete();
        },
      }),
    }),
  };
}

/**
 * @param {Params} params
 * @param {{ headers?: Record<string, string>, documentAST?: DocumentNode }} [options]
 */
async function fetcher(params, { headers, documentAST } = {}) {
  const paneHeaders = new Headers(headers);
  const operation = documentAST?.definitions
    .filter((definition) => definition.kind === "OperationDefinition")
    .find(({ name }) => !params.operationName || name?.value === params.operationName);
  // GraphiQL's own introspection comes with no document, and needs no login.
  if (!operation) return post(params, paneHeaders);
  if (operation.operation === "subscription") return subscribeAsViewer(params, paneHeaders);
  const result = await postAsViewer(params, paneHeaders);
  if (operation.operation === "mutation") trackLogin(operation, result, paneHeaders);
  return result;
}

function showGraphiQL() {
  const container = document.createElement("div");
  container.id = "graphiql";
  elementById("notice").replaceWith(container);
  ReactDOM.createRoot(container).render(
    React.createElement(
      GraphiQL,
      { fetcher, defaultTabs: settings.examples.map((query) => ({ query })) },
      React.createElement(GraphiQL.Logo, null, "Tidings"),
    ),
  );
}

if (React && ReactDOM && GraphiQL && graphqlWs) {
  showGraphiQL();
} else {
  elementById("notice-title").textContent = "GraphiQL could not be loaded";
}
