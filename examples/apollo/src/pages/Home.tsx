import { useState, type ReactNode } from "react";

import { act } from "../apollo";
import { CreatePostDocument, HomeDocument, HomeEventsDocument } from "../generated/graphql";
import { Avatar, Name } from "../parts/basics";
import { Composer, type Draft } from "../parts/Composer";
import { PostList } from "../parts/PostList";
import { useViewer } from "../session";
import { useFeed } from "../useFeed";
import { t } from "../words";

export function Home(): ReactNode {
  const viewer = useViewer();
  const feed = useFeed({ query: HomeDocument, events: HomeEventsDocument });
  const [sending, setSending] = useState<Draft[]>([]);

  async function send(draft: Draft): Promise<void> {
    setSending((drafts) => [draft, ...drafts]);
    try {
      const { post } = await act(CreatePostDocument, { input: draft });
      if (post) feed.show([post]);
    } finally {
      setSending((drafts) => drafts.filter((other) => other !== draft));
    }
  }

  return (
    <>
      <Composer action="post" takesPictures send={send} />
      {viewer &&
        sending.map(({ idempotencyKey, content }) => (
          <div key={idempotencyKey} className="item" aria-busy>
            <Avatar user={viewer} />
            <div>
              <header className="row">
                <Name user={viewer} />
                <span className="quiet">{t("sending")}</span>
              </header>
              <p className="text">{content}</p>
            </div>
          </div>
        ))}
      <PostList feed={feed} />
    </>
  );
}
