import { Repeat2 } from "lucide-react";
import type { ReactNode } from "react";

import type { FeedPostFragment } from "../generated/graphql";
import { language, t } from "../words";

/** Stands for the reposts that a feed leaves out. A new one changes the original, so that is read. */
export function Reposters({ post }: { post: FeedPostFragment }): ReactNode {
  const names = (post.srcPost ?? post).followedReposters
    .filter(({ id }) => id !== post.author?.id)
    .map(({ name }) => `@${name}`);
  if (!names.length) return null;
  const listed = new Intl.ListFormat(language()).format(names);
  return (
    <p className="quiet">
      <Repeat2 /> {t(post.srcPost ? "alsoRepostedBy" : "repostedBy", listed)}
    </p>
  );
}
