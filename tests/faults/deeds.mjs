// Lists the writes that must each have one event: the acknowledged, and any others that were stored.

import { storedPosts } from "./checker.mjs";
import { audienceOf, deed } from "./community.mjs";
import { AUTHOR } from "./fan.mjs";
import { until } from "./util.mjs";

export async function storedDeeds({ community, writes, circle }, truth, node) {
  const ask = (token, query) => until(`an answer from ${node.name}`, async () => (await node.ask(token, query, 10_000)).data);
  const deeds = [...community.deeds, ...ofAuthors(writes, truth)];
  for (const { name, token, deed } of circle.unanswered) {
    // With a token, it is the follow that is in doubt. Without, the account.
    const { user } = await ask(token, `{ user(name: "${token ? AUTHOR : name}") { viewerFollows } }`);
    if (token ? user.viewerFollows : user) deeds.push(deed);
  }
  for (const { name, token, sentinels } of circle.fans.filter((fan) => fan.sentinels.length)) {
    community.tokens[name] = token;
    const stored = await community.wholeList(node, { parent: "viewer", field: "posts", reader: name });
    const unanswered = stored.filter(({ tid }) => !sentinels.some((sentinel) => sentinel.tid === tid));
    for (const { tid, began = -Infinity, acknowledged } of [...sentinels, ...unanswered]) {
      if (tid) deeds.push(deed("POST_CREATED", name, tid, began, acknowledged));
    }
  }
  return deeds;
}

function ofAuthors(writes, truth) {
  const stored = new Map(storedPosts(truth).map(({ text, tid }) => [text, tid]));
  return writes.flatMap(({ text, tid, began, acknowledged, how, deleting, deleted }) => {
    const [[author], post] = [text.split(" "), tid || stored.get(text)];
    if (!post) return [];
    const created = deed("POST_CREATED", author, post, began, acknowledged);
    // A write that changes nothing has no event.
    if (!how || (how === "restrict" && audienceOf(text) === "ONLY_ME")) return [created];
    return [created, deed(how === "delete" ? "POST_REMOVED" : "POST_EDITED", author, post, deleting, deleted)];
  });
}
