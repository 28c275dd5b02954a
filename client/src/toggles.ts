// Likes and follows. They show at once, and go back if the server refuses.

import type { TypedDocumentNode } from "@apollo/client";

import { choose } from "./choose.js";
import type { Tidings } from "./connect.js";
import {
  FollowDocument,
  LikeCommentDocument,
  LikeDocument,
  UnfollowDocument,
  UnlikeCommentDocument,
  UnlikeDocument,
} from "./generated/graphql.js";

type Mutation = TypedDocumentNode<unknown, { id: string }>;

interface Toggle {
  /** To turn it off, and on. */
  mutations: [Mutation, Mutation];
  /** The flag that shows it, with the count that the flag adds to. */
  flag: string;
  count?: string;
  isSelfContained?: boolean;
}

export interface Likeable {
  __typename?: string;
  id: string;
  viewerHasLiked: boolean;
  likeCount: number;
}

export interface Followable {
  id: string;
  approvesFollowers: boolean;
  viewerFollows: boolean;
  viewerRequestedFollow: boolean;
}

function flip(
  tidings: Tidings,
  __typename: string,
  id: string,
  { mutations, flag, count = "", isSelfContained }: Toggle,
  isOn: boolean,
): Promise<void> {
  return choose(tidings, __typename, id, {
    field: flag,
    value: isOn,
    effects: {
      [count]: (value, { readField }) => Number(value) + Number(isOn) - Number(readField(flag)),
    },
    request: () => tidings.act(mutations[Number(isOn)], { id }, { isSelfContained }),
  });
}

/** For a post or a comment. */
export function setLiked(
  tidings: Tidings,
  { __typename = "Post", id }: Likeable,
  isLiked: boolean,
): Promise<void> {
  const mutations: Toggle["mutations"] =
    __typename === "Comment"
      ? [UnlikeCommentDocument, LikeCommentDocument]
      : [UnlikeDocument, LikeDocument];
  const toggle = { mutations, flag: "viewerHasLiked", count: "likeCount", isSelfContained: true };
  return flip(tidings, __typename, id, toggle, isLiked);
}

/** Of a user who approves their followers, it makes or withdraws a request. */
export function setFollowing(
  tidings: Tidings,
  user: Followable,
  isFollowing: boolean,
): Promise<void> {
  const isRequest = user.viewerRequestedFollow || (user.approvesFollowers && !user.viewerFollows);
  const shown = isRequest
    ? { flag: "viewerRequestedFollow" }
    : { flag: "viewerFollows", count: "followerCount" };
  return flip(
    tidings,
    "User",
    user.id,
    { mutations: [UnfollowDocument, FollowDocument], ...shown },
    isFollowing,
  );
}
