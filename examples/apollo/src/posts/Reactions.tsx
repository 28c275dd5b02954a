import { SmilePlus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTidings } from "tidings-client/react";
import { setReaction } from "tidings-client/responses";

import type { PostBodyFragment } from "../generated/graphql";
import { useInstance, useViewer } from "../state/session";
import { Menu } from "../ui/Menu";
import { complain } from "../ui/Toasts";
import { shortCount, t } from "../words";
import { Likes } from "./LikeButton";

interface Props {
  post: PostBodyFragment;
}

/** `toggle` gives an emoji, or takes it back if it is the viewer's already. */
function useReaction(post: PostBodyFragment): { toggle(emoji: string): void; isPending: boolean } {
  const tidings = useTidings();
  const [isPending, setPending] = useState(false);
  function toggle(emoji: string): void {
    setPending(true);
    void setReaction(tidings, post, emoji === post.viewerReaction ? null : emoji)
      .catch(complain)
      .finally(() => setPending(false));
  }
  return { toggle, isPending };
}

/** The heart likes, or takes any reaction back. The other emoji are in a menu beside it. */
export function ReactionButtons({ post }: Props): ReactNode {
  const { reactions } = useInstance();
  const { toggle, isPending } = useReaction(post);
  return (
    <span className="react">
      <button
        className="plain"
        aria-pressed={post.viewerHasLiked}
        aria-busy={isPending}
        onClick={() => toggle(post.viewerReaction ?? reactions[0])}
      >
        <Likes of={post} />
      </button>
      {reactions.length > 1 && (
        <Menu
          face={
            <>
              <SmilePlus />
              <span className="unseen">{t("react")}</span>
            </>
          }
        >
          {reactions.map((emoji) => (
            <button
              key={emoji}
              aria-pressed={emoji === post.viewerReaction}
              onClick={() => toggle(emoji)}
            >
              {emoji}
            </button>
          ))}
        </Menu>
      )}
    </span>
  );
}

export function ReactionSummary({ post }: Props): ReactNode {
  const viewer = useViewer();
  const offered = useInstance().reactions;
  const { toggle } = useReaction(post);
  // The heart's count says as much.
  if (post.reactions.every(({ emoji }) => emoji === offered[0])) return null;
  return (
    <div className="row reactions" role="group" aria-label={t("reactions")}>
      {post.reactions.map(({ emoji, count }) => {
        const isOwn = emoji === post.viewerReaction;
        return (
          <button
            key={emoji}
            aria-pressed={isOwn}
            disabled={!viewer || !(isOwn || offered.includes(emoji))}
            onClick={() => toggle(emoji)}
          >
            {emoji} {shortCount(count)}
          </button>
        );
      })}
    </div>
  );
}
