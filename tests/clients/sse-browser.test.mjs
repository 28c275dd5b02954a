import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { launchBrowser } from "./browser.mjs";
import { BOUNDED, REPOSITORY, createPosts, signIn, startServer } from "./server.mjs";

// graphql-sse overlooks a tidy end that it reads together with an event, and then waits for ever.
for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`graphql-sse in a busy browser tab retries after ${signal}`, BOUNDED, async (t) => {
    const server = await startServer(t);
    const token = await signIn(server, "register", "alice");
    const page = await (await launchBrowser(t)).newPage();
    await page.goto(`${server.origin}/healthz`);
    await page.addScriptTag({ path: join(REPOSITORY, "node_modules/graphql-sse/umd/graphql-sse.js") });
    const isBusy = page.waitForEvent("console", (message) => message.text() === "busy");

    const outcome = page.evaluate(
      (token) =>
        new Promise((resolve) => {
          let isFirst = true;
          const next = () => {
            if (!isFirst) return;
            isFirst = false;
            // Whatever the server sends meanwhile is then read in one go.
            setTimeout(() => {
              console.log("busy");
              for (const end = Date.now() + 2000; Date.now() < end; );
            });
          };
          const retry = () => new Promise(() => resolve("retry"));
          const headers = { authorization: `Bearer ${token}` };
          globalThis.graphqlSse.createClient({ url: "/graphql", headers, retry }).subscribe(
            { query: "subscription { timelineChanged { syncCursor } }" },
            { next, error: (error) => resolve(String(error)), complete: () => resolve("complete") },
          );
        }),
      token,
    );
    await isBusy;
    await createPosts(server, token, ["one", "two", "three"]);
    process.kill(server.pid, signal);

    assert.equal(await outcome, "retry");
  });
}
