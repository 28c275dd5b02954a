import { useState, type ReactNode } from "react";

import { Composer } from "../compose/Composer";
import { COLLAPSED, FeedView, ForYou, useCards } from "../lists/Posts";
import { SuggestedPeople } from "../people/People";
import { useMember } from "../state/session";
import { Heading, Tabs } from "../ui/Page";
import { t } from "../words";

export function Home(): ReactNode {
  return (
    <>
      <Heading title={t("home")} />
      <Composer target={{ kind: "post" }} />
      <Tabs tabs={{ home: <Timeline />, forYou: <ForYou /> }} />
    </>
  );
}

function Timeline(): ReactNode {
  const { id } = useMember();
  // Each follow brings posts, which would push the suggestions from under the pointer.
  const [isChoosing, setChoosing] = useState(false);
  const feed = useCards({ filter: COLLAPSED });
  // The suggestions stay once they are shown, so that a newcomer can follow several.
  const [suggests, setSuggests] = useState(false);
  const hasOnlyOwn = feed.isLoaded && feed.items.every(({ author }) => author?.id === id);
  if (hasOnlyOwn && !feed.hasMore && !suggests) setSuggests(true);
  return (
    <>
      <FeedView feed={feed} empty={t("emptyHome")} isHeld={isChoosing} />
      {suggests && (
        <section onClick={() => setChoosing(true)}>
          <h2 className="panel">{t("whomToFollow")}</h2>
          <SuggestedPeople />
        </section>
      )}
    </>
  );
}
