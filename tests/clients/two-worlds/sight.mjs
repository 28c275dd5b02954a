// Hiding everything from everyone would pass the comparison. So, in the world with secrets, each
// person must find exactly what the model says that they may see.

import { AUDIENCES, PEOPLE, PUBLIC, uid, VIEWER } from "./model.mjs";
import { COMMON_WORD, HIDDEN_TOPIC, MUTED_WORD, OLD_TOPICS } from "./words.mjs";

const LIST = "(first: 100) { nodes { id } }";

export async function checkSight(pair, when, { withRankings = false } = {}) {
  const { model, secretive: world } = pair;
  const posts = model.live(model.posts).reverse();
  const labels = (items) => items.map(({ label }) => label);
  const found = ({ nodes }) => nodes.map(({ id }) => world.items.get(id)?.label);

  for (const name of [...PEOPLE, null]) {
    const data = await world.read(name, `{
      viewer { submissions(first: 100) { nodes { id status } } bookmarks${LIST} lists { id timeline${LIST} } }
      ${model.communities.map((each, index) => `community${index}: community(id: "${world.globalIdOf(each)}") { timeline${LIST} }`).join(" ")}
      ${withRankings ? `hotPosts${LIST}` : ""}
      publicTimeline${LIST}
      searchPosts(query: "${COMMON_WORD}", first: 100) { nodes { id } }
      ${PEOPLE.map((owner) => `${owner}: user(id: ${uid(owner)}) {
        postCount posts${LIST} timeline${LIST} mentions${LIST} likedPosts${LIST} pinnedPosts { id } followedTopics { nodes { title } }
      }`).join(" ")}
      ${posts.map((post, index) => `post${index}: post(id: ${world.numberOf(post)}) {
        content audience commentPolicy viewerCanComment likeCount viewerHasBookmarked revisions { content }
        comments(first: 100) { nodes { id likeCount viewerHasLiked } } threads${LIST}
      }`).join(" ")}
    }`);
    const expect = (what, actual, expected) => pair.expect(`${when}, ${what} as ${name ?? "no one"}, found and expected`, actual, expected);
    const isMuted = (item) => model.mutes.has(`${name} ${item?.author}`);
    const listed = posts.filter((post) => model.sees(name, post) && !isMuted(post) && !isMuted(post.source));
    const hasWord = (post) => post && post.author !== name && post.content.includes(MUTED_WORD) && posts.includes(post) && model.sees(name, post);
    const isSpared = (post) => name === VIEWER && post.author !== name && (hasWord(post) || hasWord(post.source));
    const expectAsked = (what, list, holds) => expect(what, found(list), labels(listed.filter(holds)).slice(0, 100));
    const expectList = (what, list, holds) => expectAsked(what, list, (post) => holds(post) && !isSpared(post));

    const held = model.submissions.filter(({ author, status }) => author === name && !["APPROVED", "WITHDRAWN"].includes(status)).reverse();
    const submissions = data.viewer?.submissions ?? { nodes: [] };
    expect("submissions", found(submissions), labels(held));
    expect("their statuses", submissions.nodes.map(({ status }) => status), held.map(({ status }) => status));
    expectList("publicTimeline", data.publicTimeline, (post) => post.audience === PUBLIC);
    expectAsked("searchPosts", data.searchPosts, (post) => post.content.includes(COMMON_WORD));
    for (const [index, community] of model.communities.entries()) {
      const actual = data[`community${index}`];
      expect(`knowing ${community.label}`, Boolean(actual), model.sees(name, community));
      if (actual) expectList(community.label, actual.timeline, (post) => post.community === community);
    }
    if (withRankings) {
      const hot = listed.filter((post) => post.audience === PUBLIC && !post.source && model.answerers(post) >= 2);
      expect("hotPosts", found(data.hotPosts), labels(hot.sort((a, b) => model.answerers(b) - model.answerers(a))));
    }
    if (name) {
      const { bookmarks, lists } = data.viewer;
      expect("bookmarks", found(bookmarks).sort(), labels(listed.filter((post) => post.bookmarkers.has(name))).sort());
      const own = model.live(model.lists).filter(({ owner }) => owner === name);
      expect("lists", found({ nodes: lists }), labels(own));
      own.forEach(({ label, members }, index) => expectList(label, lists[index].timeline, (post) => members.has(post.author)));
    }
    for (const owner of PEOPLE) {
      const { postCount, posts: own, timeline, mentions, likedPosts, pinnedPosts, followedTopics } = data[owner];
      const topics = [...OLD_TOPICS, HIDDEN_TOPIC].filter((title) => model.topicFollows.has(`${owner} ${title}`));
      const isInTopics = ({ audience, content }) => audience === PUBLIC && topics.some((title) => content.includes(`#${title}#`));
      const isOpen = model.opens(name, owner);
      const shown = topics.filter((title) => title !== HIDDEN_TOPIC || name === owner);
      expect(`${owner}'s followedTopics`, followedTopics.nodes.map(({ title }) => title).sort(), isOpen ? shown.sort() : []);
      const pins = [...model.pins].reverse().filter((post) => post.author === owner && listed.includes(post));
      expect(`${owner}'s pinnedPosts`, found({ nodes: pinnedPosts }), labels(pins));
      expectAsked(`${owner}'s posts`, own, (post) => post.author === owner);
      expectList(`${owner}'s timeline`, timeline, (post) => isOpen && (model.standing(owner, post.author) > PUBLIC || isInTopics(post) || (name === owner && post.community?.members.has(owner))));
      expectList(`${owner}'s mentions`, mentions, (post) => post.content.includes(`@${owner}`));
      const liked = isMuted({ author: owner }) || !isOpen ? [] : listed.filter((post) => post.likers.has(owner));
      expect(`${owner}'s likedPosts`, found(likedPosts).sort(), labels(liked).sort());
      expect(`${owner}'s postCount`, postCount, posts.filter((post) => post.author === owner && post.audience === PUBLIC).length);
    }
    for (const [index, post] of posts.entries()) {
      const actual = data[`post${index}`];
      const comments = model.live(model.comments).filter((comment) => comment.post === post && !isMuted(comment));
      const whole = {
        content: post.content,
        audience: post.community?.isPrivate ? "MEMBERS" : AUDIENCES[post.audience],
        commentPolicy: post.commentPolicy,
        viewerCanComment: model.mayComment(name, post),
        likeCount: post.likers.size,
        viewerHasBookmarked: post.bookmarkers.has(name),
        revisions: post.revisions.map((content) => ({ content })),
        comments: comments.map(({ label, likers }) => ({ id: label, likeCount: likers.size, viewerHasLiked: likers.has(name) })).reverse(),
        threads: labels(model.comments.filter((each) =>
          each.post === post && !each.replyTo && (comments.includes(each) || model.hasLiveReplies(each)))).reverse(),
      };
      const labelled = actual && {
        ...actual,
        comments: actual.comments.nodes.map((comment) => ({ ...comment, id: world.items.get(comment.id)?.label })),
        threads: found(actual.threads),
      };
      expect(post.label, labelled, model.sees(name, post) ? whole : null);
    }
  }
}
