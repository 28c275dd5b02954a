import { choose } from "../choose.js";
import type { Tidings } from "../connect.js";
import { ReactDocument, UnreactDocument } from "../generated/responses.js";

export interface Reaction {
  emoji: string;
  count: number;
}

/** The counts once one person has gone from one emoji to another, the commonest first. */
function moved(reactions: readonly Reaction[], from: unknown, to: string | null): Reaction[] {
  const isNew = to && !reactions.some(({ emoji }) => emoji === to);
  return [...reactions, ...(isNew ? [{ __typename: "Reaction", emoji: to, count: 0 }] : [])]
    .map((it) => ({ ...it, count: it.count + Number(it.emoji === to) - Number(it.emoji === from) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}

/** Likes a post with one of `instance.reactions`, or with null takes the like back. */
export function setReaction(
  tidings: Tidings,
  { id }: { id: string; viewerReaction: string | null },
  emoji: string | null,
): Promise<void> {
  const options = { isSelfContained: true };
  const isLiked = emoji !== null;
  return choose(tidings, "Post", id, {
    field: "viewerReaction",
    value: emoji,
    effects: {
      viewerHasLiked: () => isLiked,
      likeCount: (count, { readField }) =>
        Number(count) + Number(isLiked) - Number(readField("viewerHasLiked")),
      reactions: (all, { readField }) =>
        moved(all as Reaction[], readField("viewerReaction"), emoji),
    },
    request: () =>
      isLiked
        ? tidings.act(ReactDocument, { id, emoji }, options)
        : tidings.act(UnreactDocument, { id }, options),
  });
}
