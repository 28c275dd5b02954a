// The set-up to copy, alone, with an identity provider whose tokens expire.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { test } from "node:test";

import { gql } from "@apollo/client";
import typescript from "typescript";
import { WebSocket } from "ws";

import { BOUNDED, startServer } from "./server.mjs";

globalThis.WebSocket ??= WebSocket;

// Loaded from nowhere, so an import from the app would fail.
const source = await readFile(
  new URL("../../examples/apollo/src/apollo.ts", import.meta.url),
  "utf8",
);
const code = typescript
  .transpile(source, { target: "es2022" })
  .replace(/from "(.+)"/g, (_, name) => `from "${import.meta.resolve(name)}"`);
const { connect } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

const { publicKey, privateKey } = generateKeyPairSync("ed25519");
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function jwt(secondsLeft) {
  const exp = Math.floor(Date.now() / 1000) + secondsLeft;
  const claims = { iss: "idp", aud: "tidings", sub: "1", name: "ann", exp };
  const signed = `${encode({ alg: "EdDSA", kid: "key" })}.${encode(claims)}`;
  return `${signed}.${sign(null, Buffer.from(signed), privateKey).toString("base64url")}`;
}

/** Connects with an expired token, which `refresh` is asked to replace. */
async function connectExpired(t, refresh) {
  const keys = [{ kid: "key", ...publicKey.export({ format: "jwk" }) }];
  const provider = createServer((_, response) => response.end(JSON.stringify({ keys })));
  await once(provider.listen(0, "127.0.0.1"), "listening");
  t.after(() => provider.close().closeAllConnections());
  const jwks = `--jwks-url=http://127.0.0.1:${provider.address().port}`;
  const { origin } = await startServer(t, jwks, "--jwt-issuer=idp", "--jwt-audience=tidings");
  let token = jwt(-3600);
  const signedOut = [];
  const connection = connect({
    origin,
    getToken: async (refused) => (refused === token ? (token = refresh(token)) : token),
    onSignedOut: (refused) => signedOut.push(refused),
  });
  return { ...connection, signedOut };
}

const POST = gql`
  mutation {
    result: createPost(input: { content: "hi" }) {
      post {
        tid
      }
      userErrors {
        code
      }
    }
  }
`;

test("a request with an expired token is sent again with a fresh one", BOUNDED, async (t) => {
  const { act, signedOut } = await connectExpired(t, () => jwt(600));
  assert.equal((await act(POST, {})).post.tid, "1");
  assert.deepEqual(signedOut, []);
});

test("a socket with an expired token reconnects with a fresh one", BOUNDED, async (t) => {
  const { keepSubscribed, signedOut } = await connectExpired(t, () => jwt(600));
  const query = gql`
    subscription {
      notificationsChanged {
        name
      }
    }
  `;
  const data = await new Promise((onData) =>
    t.after(keepSubscribed(query, { variables: () => ({}), onData })),
  );
  assert.equal(data.notificationsChanged.name, "ann");
  assert.deepEqual(signedOut, []);
});

test("with no fresh token, the user is signed out", BOUNDED, async (t) => {
  const { act, signedOut } = await connectExpired(t, (same) => same);
  await assert.rejects(
    act(POST, {}),
    (error) => error.errors[0].extensions.code === "UNAUTHENTICATED",
  );
  assert.equal(signedOut.length, 1);
});
