import type { ReactNode } from "react";

import type { KeptFragment, PictureFragment } from "../generated/graphql";
import { Pictures } from "../posts/Pictures";
import { PollOptions } from "../posts/Poll";
import { t } from "../words";

/** What was shown at the time, whatever has become of it since. */
export function Evidence({ of: evidence }: { of?: KeptFragment | null }): ReactNode {
  return (
    evidence && (
      <blockquote>
        <strong>@{evidence.authorName}</strong>
        <p className="text">{evidence.content}</p>
        <Pictures of={evidence.attachments} />
        <PollOptions of={evidence.pollOptions} />
        {evidence.quoted.map((quoted, index) => (
          <Aside key={index} title={`@${quoted.authorName}`} {...quoted} />
        ))}
        {evidence.revisions.map((revision) => (
          <Aside key={revision.number} title={t("beforeAnEdit")} {...revision} />
        ))}
      </blockquote>
    )
  );
}

function Aside(props: {
  title: string;
  content: string;
  attachments: PictureFragment[];
  pollOptions?: string[];
}): ReactNode {
  return (
    <blockquote>
      <strong>{props.title}</strong>
      <p className="text">{props.content}</p>
      <Pictures of={props.attachments} />
      <PollOptions of={props.pollOptions ?? []} />
    </blockquote>
  );
}
