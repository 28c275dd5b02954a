import { useEffect, useEffectEvent } from "react";

import { PostChangesDocument, type FullPostFragment } from "../generated/graphql";
import { api } from "../state/session";

const WATCH_LIMIT = 200;

/** Keeps these posts and their sources current: their counts, their edits and their deletion. */
export function useWatchedPosts(
  posts: FullPostFragment[],
  since?: string,
  poll?: () => Promise<unknown>,
): void {
  const key = [...new Set(posts.flatMap((post) => [post.id, post.srcPost?.id ?? post.id]))].join();
  const whileDown = useEffectEvent(async () => poll?.());
  const cursor = useEffectEvent(() => since);
  useEffect(() => {
    const ids = key ? key.split(",") : [];
    const stops: (() => void)[] = [];
    for (let at = 0; at < ids.length; at += WATCH_LIMIT) {
      const variables = () => ({ ids: ids.slice(at, at + WATCH_LIMIT), since: cursor() });
      stops.push(api.keepSubscribed(PostChangesDocument, { variables, whileDown }));
    }
    return () => stops.forEach((stop) => stop());
  }, [key]);
}
