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
  // Each follow brings posts, which would push the suggestions from under the pointer.
  const [isChoosing, setChoosing] = useState(false);
  const feed = useFeed({ query: HomeDocument, events: HomeEventsDocument, isHeld: isChoosing });
  // The suggestions stay once they are shown, so that a newcomer can follow several.
  const [suggests, setSuggests] = useState(false);
  const hasOnlyOwn = feed.page?.edges.every(({ node }) => !node.author || node.author.id === id);
  if (hasOnlyOwn && !feed.page?.pageInfo.hasNextPage && !suggests) setSuggests(true);
  return (
    <>
      <Heading title={t("home")} />
      <Composer blank={blankDraft(id, { kind: "post" })} />
      <FeedView feed={feed} empty={t("emptyHome")} />
      {suggests && (
        <section onClick={() => setChoosing(true)}>
          <h2 className="panel">{t("whomToFollow")}</h2>
          <SuggestedPeople />
        </section>
      )}
    </>
  );
}
