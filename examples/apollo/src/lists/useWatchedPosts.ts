import { useEffect, useEffectEvent, useRef } from "react";

import { PostChangesDocument, type FullPostFragment } from "../generated/graphql";
import { api } from "../state/session";

const BATCH_SIZE = 100;

interface Batch {
  ids: string[];
  stop: () => void;
}

/** Keeps these posts and their sources current: their counts, their edits and their deletion. */
export function useWatchedPosts(
  posts: FullPostFragment[],
  since?: string,
  poll?: () => Promise<unknown>,
): void {
  const key = posts.flatMap((post) => [post.id, post.srcPost?.id ?? post.id]).join();
  const batches = useRef(new Set<Batch>()).current;
  const whileDown = useEffectEvent(async () => poll?.());
  const cursor = useEffectEvent(() => since);

  function end(batch: Batch): void {
    batch.stop();
    batches.delete(batch);
  }

  // A subscription starts by sending all its posts, so a full batch is left alone as a list grows.
  useEffect(() => {
    const wanted = new Set(key ? key.split(",") : []);
    for (const batch of batches) {
      const stays = batch.ids.length === BATCH_SIZE && batch.ids.some((id) => wanted.has(id));
      if (stays) for (const id of batch.ids) wanted.delete(id);
      else end(batch);
    }
    for (const rest = [...wanted]; rest.length;) {
      const ids = rest.splice(0, BATCH_SIZE);
      const variables = () => ({ ids, since: cursor() });
      batches.add({ ids, stop: api.keepSubscribed(PostChangesDocument, { variables, whileDown }) });
    }
  }, [key]);
  useEffect(() => () => batches.forEach(end), []);
}
