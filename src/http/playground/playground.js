// Shows GraphiQL, or our own console if GraphiQL does not come.

import { showConsole } from "./console.js";
import { loadGraphiQL, showGraphiQL } from "./graphiql.js";
import { elementById } from "./page.js";

/** A firewall often drops packets in silence, so waiting for a failure would take minutes. */
const PATIENCE_MS = 4000;

const loaded = loadGraphiQL().then(
  () => true,
  () => false,
);
const tooLate = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, false));

if (await Promise.race([loaded, tooLate])) {
  showGraphiQL();
} else {
  showConsole();
  // Switching unasked would lose what has been typed.
  const offer = elementById("offer", HTMLButtonElement);
  offer.onclick = showGraphiQL;
  offer.hidden = !(await loaded);
}
