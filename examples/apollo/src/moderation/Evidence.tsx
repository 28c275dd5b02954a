import type { ReactNode } from "react";

import type { KeptFragment } from "../generated/graphql";
import { Pictures } from "../posts/Pictures";

/** What was shown at the time, whatever has become of it since. */
export function Evidence({ of: evidence }: { of?: KeptFragment | null }): ReactNode {
  return (
    evidence && (
      <blockquote>
        <strong>@{evidence.authorName}</strong>
        <p className="text">{evidence.content}</p>
        <Pictures of={evidence.attachments} />
      </blockquote>
    )
  );
}
