import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A network between the client and the server, which can lose data and then fail. */
export async function startProxy(t, server) {
  const links = [];
  const proxy = createServer((client) => {
    const upstream = connect(Number(new URL(server.url).port), "127.0.0.1");
    // Resets are what this proxy is for.
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
    links.push({ client, upstream });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const { client, upstream } of links.splice(0)) {
      client.destroy();
      upstream.destroy();
    }
  };
  t.after(() => {
    cut();
    proxy.close();
  });
  return {
    url: `http://127.0.0.1:${proxy.address().port}/graphql`,
    /** Discards what the server sends on the open connections, and resolves once something is lost. */
    loseData: () =>
      Promise.any(links.map(({ client, upstream }) => once(upstream.unpipe(client).resume(), "data"))),
    cut,
  };
}
