import { useState, type ReactNode } from "react";

import { Composer } from "../compose/Composer";
import { blankDraft } from "../compose/drafts";
import { HomeDocument, HomeEventsDocument } from "../generated/graphql";
import { FeedView } from "../lists/Posts";
import { useFeed } from "../lists/useFeed";
import { SuggestedPeople } from "../people/People";
import { useMember } from "../state/session";
import { Heading } from "../ui/Page";
import { t } from "../words";

export function Home(): ReactNode {
  const { id } = useMember();
  const feed = useFeed({ query: HomeDocument, events: HomeEventsDocument });
  // The suggestions stay once they are shown, so that a newcomer can follow several.
  const [suggests, setSuggests] = useState(false);
  const hasOnlyOwn = feed.page?.edges.every(({ node }) => !node.author || node.author.id === id);
  if (hasOnlyOwn && !feed.page?.pageInfo.hasNextPage && !suggests) setSuggests(true);
  return (
    <>
      <Heading title={t("home")} />
      <Composer blank={blankDraft(id, { kind: "post" })} />
      {suggests && (
        <section>
          <h2 className="panel">{t("whomToFollow")}</h2>
          <SuggestedPeople />
        </section>
      )}
      <FeedView feed={feed} empty={t("emptyHome")} />
    </>
  );
}
