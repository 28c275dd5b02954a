// What the released server is given, and what its clients keep.

import { createPosts, mutate, signIn } from "../clients/server.mjs";
import { command, OLD, read } from "./binaries.mjs";

export const KEYED_POST = 'createPost(input: { content: "Only once", idempotencyKey: "from before" })';

/** Uses every feature once. The reader follows ann and bob, and neither follows back. */
export async function populate(node, url) {
  const { server } = node;
  const tokens = {};
  for (const name of ["ann", "bob", "reader", "writer", "troll"]) tokens[name] = await signIn(server, "register", name);
  const act = (name, field, input, selection) => mutate(server, tokens[name], `${field}(input: { ${input} })`, selection);
  await command(OLD, url, "admin", "grant", "reader");
  for (const [name, uid] of [["reader", 1], ["reader", 2], ["ann", 2], ["bob", 1], ["troll", 3]]) await act(name, "followUser", `userId: ${uid}`);

  const texts = Array.from({ length: 12 }, (_, index) => `Post ${index} on #tea# and 数据库 for @reader`);
  const [first, doomed, removed] = await createPosts(server, tokens.ann, texts);
  await act("bob", "createPost", 'content: "#rust#", attachments: [{ url: "https://example.com/a.png", alt: "A" }]');
  const { post: via } = await act("bob", "repost", `postId: "${first}", content: "Yes #rust#"`, "post { id }");
  await act("reader", "repost", `postId: "${via.id}"`);
  await act("bob", "repost", `postId: "${doomed}"`);
  for (const name of ["bob", "reader"]) await act(name, "likePost", `postId: "${first}"`);
  const { comment } = await act("reader", "createComment", `postId: "${first}", content: "Why?"`, "comment { id }");
  await act("ann", "createComment", `postId: "${first}", content: "Because", replyToId: "${comment.id}"`);
  await act("reader", "markRead", "list: MENTIONS");
  await act("ann", "updateProfile", 'displayName: "Ann 安", bio: "Tea"');
  await act("reader", "muteUser", "userId: 5");
  await act("ann", "blockUser", "userId: 5");
  await act("bob", "reportUser", 'userId: 5, reason: "Rude"');
  await act("reader", "removePost", `postId: "${removed}", note: "Spam"`);
  const keyed = (await mutate(server, tokens.bob, KEYED_POST, "post { id }")).post.id;

  // A client that went away here has a removal and a post to catch up on.
  const { viewer } = await read(node, tokens.reader, "{ viewer { timeline(first: 3) { syncCursor pageInfo { endCursor } } } }");
  const cursors = { sync: viewer.timeline.syncCursor, page: viewer.timeline.pageInfo.endCursor };
  const { post: gone } = await act("ann", "deletePost", `postId: "${doomed}"`, "post { tid }");
  const [last] = await createPosts(server, tokens.ann, [LAST_TEXT]);
  return { tokens, cursors, keyed, first, last, goneTid: gone.tid };
}

export const LAST_TEXT = "Public at first, for @reader";

const POST = `id tid unavailable content createdAt likeCount viewerHasLiked commentCount repostCount author { name }
  attachments { url alt } topics { title total } mentionedUsers { name } srcPost { tid unavailable } viaPost { tid }
  likers { nodes { name } } reposts { nodes { tid } } comments { nodes { id content author { name } replyTo { id } } }`;
const LIST = `edges { cursor node { ${POST} } }`;

/** All that the reader sees, apart from the posts of the writer, who supplies the load. */
export function view(node, { tokens, cursors }) {
  return read(node, tokens.reader, `{
    viewer {
      id isAdmin followingCount followerCount following { nodes { name } } mutedUsers { nodes { name } }
      timeline { ${LIST} } mentions { ${LIST} } likedPosts { nodes { tid } }
      older: timeline(first: 5, after: "${cursors.page}") { edges { cursor node { tid } } }
      newer: timeline(last: 5, before: "${cursors.sync}") { nodes { tid } }
      newTimelinePosts(since: "${cursors.sync}") { count }
      unread { home { count } mentions { count } notifications { count } }
      notifications { edges { cursor node { id kind isRead actor { name } post { tid } comment { id } } } }
    }
    user(name: "ann") { displayName bio postCount lastPostAt followers { nodes { name } } posts { nodes { tid } } }
    topics { nodes { id title total lastPostAt timeline { nodes { tid } } } }
    searchPosts(query: "数据") { nodes { tid } }
    reports { nodes { id reason user { name } } }
    moderationLog { nodes { kind note post { tid unavailable } } }
  }`);
}
