// Hiding everything from everyone would pass the comparison. So, in the world with secrets, each
// person must find exactly what the model says that they may see.

import { COMMON_WORD } from "./history.mjs";
import { AUDIENCES, PEOPLE, PUBLIC, uid } from "./model.mjs";

const LIST = "(first: 100) { nodes { id } }";

export async function checkSight(pair, when) {
  const { model, secretive: world } = pair;
  const posts = model.live(model.posts).reverse();
  const labels = (items) => items.map(({ label }) => label);
  const found = ({ nodes }) => nodes.map(({ id }) => world.items.get(id)?.label);

  for (const name of [...PEOPLE, null]) {
    const data = await world.read(name, `{
      viewer { submissions(first: 100) { nodes { id status } } }
      publicTimeline${LIST}
      searchPosts(query: "${COMMON_WORD}", first: 100) { nodes { id } }
      ${PEOPLE.map((owner) => `${owner}: user(id: ${uid(owner)}) { postCount posts${LIST} timeline${LIST} mentions${LIST} likedPosts${LIST} }`).join(" ")}
      ${posts.map((post, index) => `post${index}: post(id: ${world.numberOf(post)}) { content audience commentPolicy viewerCanComment likeCount comments${LIST} }`).join(" ")}
    }`);
    const expect = (what, actual, expected) => pair.expect(`${when}, ${what} as ${name ?? "no one"}, found and expected`, actual, expected);
    const isMuted = (item) => model.mutes.has(`${name} ${item?.author}`);
    const listed = posts.filter((post) => model.sees(name, post) && !isMuted(post) && !isMuted(post.source));
    const expectList = (what, list, holds) => expect(what, found(list), labels(listed.filter(holds)).slice(0, 100));

    const held = model.submissions.filter(({ author, status }) => author === name && status !== "APPROVED").reverse();
    const submissions = data.viewer?.submissions ?? { nodes: [] };
    expect("submissions", found(submissions), labels(held));
    expect("their statuses", submissions.nodes.map(({ status }) => status), held.map(({ status }) => status));
    expectList("publicTimeline", data.publicTimeline, (post) => post.audience === PUBLIC);
    expectList("searchPosts", data.searchPosts, () => true);
    for (const owner of PEOPLE) {
      const { postCount, posts: own, timeline, mentions, likedPosts } = data[owner];
      expectList(`${owner}'s posts`, own, (post) => post.author === owner);
      expectList(`${owner}'s timeline`, timeline, (post) => model.standing(owner, post.author) > PUBLIC);
      expectList(`${owner}'s mentions`, mentions, (post) => post.content.includes(`@${owner}`));
      const liked = isMuted({ author: owner }) ? [] : listed.filter((post) => post.likers.has(owner));
      expect(`${owner}'s likedPosts`, found(likedPosts).sort(), labels(liked).sort());
      expect(`${owner}'s postCount`, postCount, posts.filter((post) => post.author === owner && post.audience === PUBLIC).length);
    }
    for (const [index, post] of posts.entries()) {
      const actual = data[`post${index}`];
      const comments = model.live(model.comments).filter((comment) => comment.post === post && !isMuted(comment));
      const whole = {
        content: post.content,
        audience: AUDIENCES[post.audience],
        commentPolicy: post.commentPolicy,
        viewerCanComment: model.mayComment(name, post),
        likeCount: post.likers.size,
        comments: labels(comments).reverse(),
      };
      expect(post.label, actual && { ...actual, comments: found(actual.comments) }, model.sees(name, post) ? whole : null);
    }
  }
}
