import type { ReactNode } from "react";

import { MentionEventsDocument, MentionsDocument } from "../generated/graphql";
import { FeedView } from "../lists/Posts";
import { useFeed } from "../lists/useFeed";
import { useMarkRead } from "../state/badges";
import { Heading } from "../ui/Page";
import { t } from "../words";

export function Mentions(): ReactNode {
  const feed = useFeed({ query: MentionsDocument, events: MentionEventsDocument });
  useMarkRead("MENTIONS", feed.edges[0]?.cursor);
  return (
    <>
      <Heading title={t("mentions")} />
      <FeedView feed={feed} />
    </>
  );
}
