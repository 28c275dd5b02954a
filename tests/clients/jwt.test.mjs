// Each kind of key that the manual names, signed by another implementation than the server's.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { BOUNDED, mutate, startServer } from "./server.mjs";

const KEYS = [
  ["RS256", "sha256", generateKeyPairSync("rsa", { modulusLength: 2048 })],
  ["ES256", "sha256", generateKeyPairSync("ec", { namedCurve: "P-256" })],
  ["ES384", "sha384", generateKeyPairSync("ec", { namedCurve: "P-384" })],
  ["EdDSA", null, generateKeyPairSync("ed25519")],
];

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

test("JWTs signed by Node sign in", BOUNDED, async (t) => {
  const keys = KEYS.map(([kid, , pair]) => ({ kid, ...pair.publicKey.export({ format: "jwk" }) }));
  const provider = createServer((_, response) => response.end(JSON.stringify({ keys })));
  await once(provider.listen(0, "127.0.0.1"), "listening");
  t.after(() => provider.close().closeAllConnections());
  const jwks = `--jwks-url=http://127.0.0.1:${provider.address().port}`;
  const server = await startServer(t, jwks, "--jwt-issuer=idp", "--jwt-audience=tidings");

  for (const [alg, hash, { privateKey }] of KEYS) {
    const exp = Math.floor(Date.now() / 1000) + 600;
    const claims = { iss: "idp", aud: "tidings", sub: alg, name: alg, exp };
    const signed = `${encode({ alg, kid: alg })}.${encode(claims)}`;
    const signature = sign(hash, Buffer.from(signed), { key: privateKey, dsaEncoding: "ieee-p1363" });
    const jwt = `${signed}.${signature.toString("base64url")}`;
    const { user } = await mutate(server, jwt, "updateProfile(input: {})", "user { name }");
    assert.equal(user.name, alg);
  }
});
