// Loads and starts GraphiQL.

/** @import { DocumentNode, FieldNode, OperationDefinitionNode, SelectionSetNode } from "graphql" */
/** @import { Params, Result } from "./client.js" */
/** @import { Asset } from "./page.js" */

import { send, sendAsViewer, trackLogin } from "./client.js";
import { settings } from "./page.js";

/**
 * @typedef {object} Libraries The globals that the pinned scripts define.
 * @property {{ createElement(type: unknown, props: object | null, ...children: unknown[]): unknown }} React
 * @property {{ createRoot(container: Element): { render(element: unknown): void } }} ReactDOM
 * @property {{ Logo: unknown }} GraphiQL
 *
 * @typedef {{ next(result: Result): void, error(error: unknown): void, complete(): void }} Observer
 */

/** @param {Asset} asset */
function load({ url, integrity }) {
  // Without `async`, the scripts run in the order in which they were added.
  const element = url.endsWith(".css")
    ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: url })
    : Object.assign(document.createElement("script"), { async: false, src: url });
  return new Promise((onload, onerror) => {
    Object.assign(element, { integrity, crossOrigin: "anonymous", onload, onerror });
    document.head.append(element);
  });
}

export const loadGraphiQL = () => Promise.all(settings.assets.map(load));

/** @param {SelectionSetNode | undefined} selectionSet */
const fieldsOf = (selectionSet) =>
  selectionSet?.selections.filter((selection) => selection.kind === "Field") ?? [];

/** @param {FieldNode} field */
const responseKey = (field) => (field.alias ?? field.name).value;

/**
 * @param {OperationDefinitionNode} mutation
 * @param {Result} result
 * @param {Headers} headers
 */
function trackLogins(mutation, result, headers) {
  for (const field of fieldsOf(mutation.selectionSet)) {
    const payload = result.data?.[responseKey(field)];
    const token = fieldsOf(field.selectionSet).find(({ name }) => name.value === "token");
    if (payload) trackLogin(field.name.value, payload[token ? responseKey(token) : "token"], headers);
  }
}

/**
 * @param {Params} params
 * @param {Headers} headers
 */
const observable = (params, headers) => ({
  /** @param {Observer} observer */
  subscribe(observer) {
    const stop = new AbortController();
    const forward = async () => {
      for await (const result of sendAsViewer(params, headers, stop.signal)) observer.next(result);
      observer.complete();
    };
    forward().catch((error) => stop.signal.aborted || observer.error(error));
    return { unsubscribe: () => stop.abort() };
  },
});

/**
 * @param {Params} params
 * @param {{ headers?: Record<string, string>, documentAST?: DocumentNode }} [options]
 */
async function fetcher(params, { headers: pane, documentAST } = {}) {
  const headers = new Headers(pane);
  const operation = documentAST?.definitions
    .filter((definition) => definition.kind === "OperationDefinition")
    .find(({ name }) => !params.operationName || name?.value === params.operationName);
  if (operation?.operation === "subscription") return observable(params, headers);
  // GraphiQL's own introspection comes with no document, and needs no login.
  const { value: result } = await (operation ? sendAsViewer : send)(params, headers).next();
  if (operation?.operation === "mutation") trackLogins(operation, result, headers);
  return result;
}

export function showGraphiQL() {
  const { React, ReactDOM, GraphiQL } = /** @type {Libraries} */ (/** @type {unknown} */ (window));
  const container = Object.assign(document.createElement("div"), { id: "graphiql" });
  document.body.replaceChildren(container);
  ReactDOM.createRoot(container).render(
    React.createElement(
      GraphiQL,
      { fetcher, defaultTabs: settings.examples.map((query) => ({ query })) },
      React.createElement(GraphiQL.Logo, null, "Tidings"),
    ),
  );
}
