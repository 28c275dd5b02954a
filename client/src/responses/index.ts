// An entry of its own, so that an app without reactions or polls does not carry them.

export { setReaction, type Reaction } from "./reaction.js";
export { vote } from "./vote.js";
