// A plain console that needs no outside file.

import { sendAsViewer, trackLogin } from "./client.js";
import { elementById, settings } from "./page.js";

const example = elementById("example", HTMLSelectElement);
const operation = elementById("operation", HTMLSelectElement);
const query = elementById("query", HTMLTextAreaElement);
const variables = elementById("variables", HTMLTextAreaElement);
const headers = elementById("headers", HTMLTextAreaElement);
const stopButton = elementById("stop", HTMLButtonElement);
const output = elementById("result", HTMLElement);

/** A stream that runs for days must not fill the page. */
const RESULTS_SHOWN = 50;

/** Edits outlast a look at another example. */
const drafts = [...settings.examples];
let running = new AbortController();

/** @param {string} text */
const operationNames = (text) =>
  Array.from(text.matchAll(/^\s*(?:query|mutation|subscription)\s+(\w+)/gm), (match) => match[1]);

function listOperations() {
  const [names, chosen] = [operationNames(query.value), operation.value];
  operation.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  operation.hidden = names.length < 2;
}

function showExample() {
  query.value = drafts[example.selectedIndex];
  listOperations();
}

/** @param {HTMLTextAreaElement} pane */
function parsed(pane) {
  try {
    return JSON.parse(pane.value.trim() || "{}");
  } catch (cause) {
    throw new Error(`The ${pane.id} are not JSON. ${cause}`, { cause });
  }
}

/** @param {string} text */
function print(text) {
  output.prepend(Object.assign(document.createElement("pre"), { textContent: text }));
  output.children[RESULTS_SHOWN]?.remove();
}

async function run() {
  running.abort();
  const own = (running = new AbortController());
  output.replaceChildren();
  stopButton.disabled = false;
  try {
    const operationName = operation.hidden ? null : operation.value;
    const params = { query: query.value, operationName, variables: parsed(variables) };
    const given = new Headers(parsed(headers));
    for await (const result of sendAsViewer(params, given, own.signal)) {
      for (const [field, payload] of Object.entries(result.data ?? {})) {
        if (payload) trackLogin(field, payload.token, given);
      }
      print(JSON.stringify(result, null, 2));
    }
  } catch (error) {
    if (!own.signal.aborted) print(String(error));
  }
  if (running === own) stopButton.disabled = true;
}

export function showConsole() {
  const form = elementById("console", HTMLFormElement);
  example.append(...drafts.map((text) => new Option(operationNames(text).join(", "))));
  example.onchange = showExample;
  query.oninput = () => {
    drafts[example.selectedIndex] = query.value;
    listOperations();
  };
  stopButton.onclick = () => running.abort();
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    void run();
  };
  showExample();
  elementById("loading", HTMLElement).remove();
  elementById("fallback", HTMLElement).hidden = false;
}
