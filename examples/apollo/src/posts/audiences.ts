import type { Audience, CommentPolicy } from "../generated/graphql";

/** From the widest to the narrowest. */
export const AUDIENCES: Audience[] = ["PUBLIC", "FOLLOWERS", "MUTUALS", "ONLY_ME"];

export const COMMENT_POLICIES: CommentPolicy[] = ["EVERYONE", "FOLLOWED", "NOBODY"];
