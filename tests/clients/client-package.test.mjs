// The client package as its users get it: packed, and installed outside this checkout.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { build } from "../../examples/apollo/node_modules/vite/dist/node/index.js";
import { launchBrowser } from "./browser.mjs";
import { REPOSITORY } from "./server.mjs";
import { startWorld } from "./world.mjs";

const SLOW = { timeout: 300_000 };
const CLIENT = join(REPOSITORY, "client");
const readme = await readFile(join(CLIENT, "README.md"), "utf8");
const app = await mkdtemp(join(tmpdir(), "tidings-package-"));
const write = (name, text) => writeFile(join(app, name), text);
const run = (program, ...args) =>
  promisify(execFile)(program, args, { cwd: app }).catch((error) =>
    assert.fail(error.message + error.stdout),
  );

before(async () => {
  const { stdout } = await run("npm", "pack", "--ignore-scripts", "--silent", CLIENT);
  await write("package.json", '{ "type": "module" }');
  const { packages } = JSON.parse(
    await readFile(join(REPOSITORY, "examples/apollo/package-lock.json"), "utf8"),
  );
  const others =
    "@apollo/client graphql graphql-ws rxjs react react-dom @types/react @types/react-dom".split(
      " ",
    );
  const locked = others.map((name) => `${name}@${packages[`node_modules/${name}`].version}`);
  await run(
    "npm",
    "install",
    "--prefer-offline",
    "--no-audit",
    "--no-fund",
    `./${stdout.trim()}`,
    ...locked,
  );
}, SLOW);
after(() => rm(app, { recursive: true }));

test("it adds under 15 kB gzipped to its peers", SLOW, async (t) => {
  const entries = ["", "/react", "/browser"];
  await write("all.js", entries.map((entry) => `export * from "tidings-client${entry}";`).join(""));
  const input = join(app, "all.js");
  const external = (name) => !/^(\.|\/|tidings-client)/.test(name);
  const rolldownOptions = { input, external, preserveEntrySignatures: "strict" };
  const { output } = await build({
    root: app,
    logLevel: "error",
    build: { write: false, rolldownOptions },
  });
  assert.match(output[0].code, /timelineChanged/);
  const { length } = gzipSync(output[0].code);
  t.diagnostic(`${length} bytes`);
  assert.ok(length < 15_000, `${length} bytes`);
});

test(
  "on a server with no DOM it renders, and shares the cache of an app's own Apollo Client",
  SLOW,
  async (t) => {
    const { ann, bob, server } = await startWorld(t);
    const [id] = await bob.post("hello");
    await write(
      "server.js",
      `
    import assert from "node:assert/strict";
    import { ApolloClient, ApolloLink, InMemoryCache, gql } from "@apollo/client";
    import { createElement } from "react";
    import { renderToString } from "react-dom/server";
    import { connect, feed, setLiked } from "tidings-client";
    import { browser } from "tidings-client/browser";
    import { muteWord } from "tidings-client/personal";
    import { TidingsProvider, useFeed } from "tidings-client/react";
    import { setReaction } from "tidings-client/responses";
    import "tidings-client/video";

    const client = new ApolloClient({ cache: new InMemoryCache(), link: ApolloLink.empty() });
    const own = { query: gql\`{ viewer { id plan } }\`, data: { viewer: { __typename: "Account", id: 7, plan: "gold" } } };
    client.writeQuery(own);
    const tidings = connect({ ...browser(), origin: "${server.origin}", getToken: () => "${ann.token}", client });
    const Card = gql\`fragment Card on Post { content }\`;
    const Home = () => useFeed(Card).items.map((post) => post.content).join() || "nothing yet";
    const render = () => renderToString(createElement(TidingsProvider, { tidings }, createElement(Home)));
    assert.equal(render(), "nothing yet");

    const { items } = await new Promise((resolve) => feed(tidings, Card).subscribe((it) => it.isLoaded && resolve(it)));
    assert.equal(render(), "hello");
    await setLiked(tidings, items[0], true);
    const likes = () => client.readFragment({ id: "Post:${id}", fragment: gql\`fragment Likes on Post { likeCount }\` });
    assert.equal(likes().likeCount, 1);
    await setReaction(tidings, items[0], null);
    assert.equal(likes().likeCount, 0);
    await muteWord(tidings, "word");
    tidings.close();
    assert.equal(likes(), null);
    assert.deepEqual(client.readQuery(own), own.data);
  `,
    );
    await run(process.execPath, "server.js");
  },
);

test("the README's app is under 40 lines, keeps its types, and works", SLOW, async (t) => {
  const example = /```tsx\n(.*?)```/s.exec(readme)[1];
  assert.ok(example.split("\n").length <= 40);
  await write("App.tsx", example.replace('"http://127.0.0.1:8000"', "location.origin"));
  await write(
    "main.tsx",
    `
    import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import type { TypedDocumentNode } from "@apollo/client";
    import { useFeed } from "tidings-client/react";
    import App from "./App";
    // @ts-expect-error The fragment does not ask for it.
    export const useWrong = (card: TypedDocumentNode<{ content: string }>) => useFeed(card).items[0].editedAt;
    createRoot(document.getElementById("root")!).render(<StrictMode><App /></StrictMode>);
  `,
  );
  await write("index.html", '<div id="root"></div><script type="module" src="main.tsx"></script>');
  const checks = "--noEmit --strict --skipLibCheck --jsx react-jsx --module preserve main.tsx";
  await run(join(CLIENT, "node_modules/.bin/tsc"), ...checks.split(" "));
  await build({ root: app, base: "/app/", logLevel: "error" });

  const { ann, bob, server } = await startWorld(t, `--web-dir=${app}/dist`);
  await bob.post(...Array.from({ length: 25 }, (_, n) => `old ${n}.`));
  const page = await (await launchBrowser(t)).newPage();
  await page.addInitScript((token) => globalThis.localStorage.setItem("token", token), ann.token);
  await page.goto(`${server.origin}/app/`);
  const press = (name) => page.getByRole("button", { name }).first().click();
  const item = (text) => page.locator("li").filter({ hasText: text });

  await press("Older");
  await item("old 0.").waitFor();
  await bob.post("fresh");
  await press("1 new");
  await item("fresh").getByRole("button").click();
  await item("fresh").getByRole("button", { name: "1", pressed: true }).waitFor();
  await page.getByRole("textbox").fill("my own");
  await press("Post");
  await item("my own").waitFor();
  assert.equal(await page.locator("li").count(), 27);
  assert.equal(await page.getByRole("textbox").inputValue(), "");
  assert.deepEqual(await ann.published(), ["my own"]);
});

test("the dozen lines in both front pages are a live feed", SLOW, async (t) => {
  const read = async (name) =>
    /```jsx\n(.*?)```/s.exec(await readFile(join(CLIENT, "..", name), "utf8"))[1];
  const example = await read("README.md");
  assert.equal(await read("README.zh-CN.md"), example);
  assert.ok(example.split("\n").filter(Boolean).length <= 12);
  await write("Feed.jsx", example.replace('"http://127.0.0.1:8000"', "location.origin"));
  await write(
    "start.jsx",
    'import { createRoot } from "react-dom/client"; import Feed from "./Feed"; createRoot(document.getElementById("root")).render(<Feed />);',
  );
  await write("index.html", '<div id="root"></div><script type="module" src="start.jsx"></script>');
  await build({ root: app, base: "/app/", logLevel: "error" });

  const { ann, bob, server } = await startWorld(t, `--web-dir=${app}/dist`);
  await bob.post("old");
  const page = await (await launchBrowser(t)).newPage();
  await page.addInitScript((token) => globalThis.localStorage.setItem("token", token), ann.token);
  await page.goto(`${server.origin}/app/`);
  await page.getByText("bob: old").waitFor();
  await bob.post("fresh");
  await page.getByRole("button", { name: "1 new posts" }).click();
  await page.getByText("bob: fresh").waitFor();
  assert.deepEqual(await page.locator("p").allTextContents(), ["bob: fresh", "bob: old"]);
});
