// Who may see what, worked out apart from the server.

export const AUDIENCES = ["PUBLIC", "FOLLOWERS", "MUTUALS", "ONLY_ME"];
export const [PUBLIC, FOLLOWERS, MUTUALS, ONLY_ME] = AUDIENCES.keys();

export const COMMENT_POLICIES = ["EVERYONE", "FOLLOWED", "NOBODY"];
/** On the word list, so that what has it is held for review. */
export const HELD_WORD = "dubious";

export const VIEWER = "vic";
export const AUTHORS = ["ann", "bob", "cyd", "dee"];
export const PEOPLE = [VIEWER, ...AUTHORS];
/** An admin whom the viewer follows, and who writes the sentinels. */
export const SENTRY = "sam";
/** Writes nothing that lasts, so that the viewer can follow or block them and learn nothing. */
export const BYSTANDER = "zed";
export const USERS = [...PEOPLE, SENTRY, BYSTANDER];
export const uid = (name) => String(USERS.indexOf(name) + 1);

/** A service key with the scope `users`, which reads as no one does. */
export const BACK_END = "backend";

/** The viewer, and no one. */
export const OBSERVERS = [VIEWER, null];

export class Model {
  posts = [];
  comments = [];
  submissions = [];
  lists = [];
  communities = [];
  /** The latest pinned last. */
  pins = new Set();
  /** Each holds "OWNER TARGET". */
  follows = new Set();
  requests = new Set();
  mutes = new Set();
  topicFollows = new Set();
  approvers = new Set();
  /** The viewer never follows one of these again. */
  privates = new Set();
  blocks = new Set();
  #made = 0;

  /** `ceilings` has, by author, the narrowest audience that the viewer will ever again be in. */
  constructor(ceilings, isAdmin) {
    Object.assign(this, { ceilings: { ...ceilings }, isAdmin });
  }

  /** Ids differ between the worlds, so whatever has one goes by a label. */
  item(type, fields) {
    return { type, label: `${type}-${++this.#made}`, ...fields };
  }

  /** The narrowest of the author's audiences that holds `name`. */
  standing(name, author, follows = this.follows) {
    if (name === author) return ONLY_ME;
    if (!follows.has(`${name} ${author}`)) return PUBLIC;
    return follows.has(`${author} ${name}`) ? MUTUALS : FOLLOWERS;
  }

  sees(name, item) {
    if (item.type === "UserList") return name === item.owner;
    if (item.type === "Community") return !item.isSecret || item.members.has(name);
    if (["SCHEDULED", "WITHDRAWN"].includes(item.status)) return name === item.author;
    if (item.type === "Submission") return name === item.author || name === SENTRY || (name === VIEWER && Boolean(this.isAdmin));
    const { author, audience, community } = item.post ?? item;
    if (community?.isPrivate) return community.members.has(name);
    return this.opens(name, author) && audience <= this.standing(name, author);
  }

  /** Whether `name` may see the owner's public posts, follows and likes. */
  opens(name, owner) {
    if (this.blocks.has(`${name} ${owner}`) || this.blocks.has(`${owner} ${name}`)) return false;
    return !this.privates.has(owner) || this.standing(name, owner) > PUBLIC;
  }

  mayComment(name, post) {
    const isAllowed = { EVERYONE: true, FOLLOWED: this.follows.has(`${post.author} ${name}`) }[post.commentPolicy];
    return Boolean(name && this.sees(name, post) && (isAllowed || name === post.author));
  }

  ceiling(author) {
    return this.ceilings[author] ?? ONLY_ME;
  }

  /** What the viewer will never see again may differ between the worlds. */
  isSecret(item) {
    if (item.type === "Submission" || item.type === "UserList") return !this.sees(VIEWER, item);
    const { author, audience } = item.post ?? item;
    return this.privates.has(author) || audience > this.ceiling(author);
  }

  /** Whether this follow would leave every secret a secret. */
  mayFollow(name, target) {
    const follows = new Set([...this.follows, `${name} ${target}`]);
    return AUTHORS.every((author) => this.standing(VIEWER, author, follows) <= this.ceiling(author));
  }

  /** How many people count towards a post's heat. */
  answerers(post) {
    const comments = this.live(this.comments).filter((comment) => comment.post === post);
    const reposts = this.live(this.posts).filter(({ source, audience }) => source === post && audience === PUBLIC);
    const people = new Set([...post.likers, ...[...comments, ...reposts].map(({ author }) => author)]);
    people.delete(post.author);
    return people.size;
  }

  /** At any depth. */
  hasLiveReplies(comment) {
    return this.comments.some((each) => each.replyTo === comment && (!each.isGone || this.hasLiveReplies(each)));
  }

  live(items) {
    return items.filter((item) => !item.isGone && !item.post?.isGone);
  }
}

export const isRepostable = (post) =>
  [post, post.source ?? post].every(({ audience, isGone }) => audience === PUBLIC && !isGone);
