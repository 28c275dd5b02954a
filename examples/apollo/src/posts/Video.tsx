import { Play } from "lucide-react";
import { useState, type ReactNode } from "react";

import type { PictureFragment } from "../generated/graphql";
import { webAddress } from "../paths";
import { playTime } from "../ui/Time";
import { t } from "../words";

/** Only its poster is fetched until it is played. One that cannot be played here becomes a link. */
export function Video({ video }: { video: PictureFragment }): ReactNode {
  const { url, thumbnailUrl, width, height, alt, durationSeconds } = video;
  // An address's pass changes, and a new `src` would start it over.
  const [started, setStarted] = useState<string>();
  const [broken, setBroken] = useState<string>();
  const source = started ?? url;
  const aspectRatio = width && height ? width / height : 16 / 9;
  return (
    <div className="video" style={{ aspectRatio }}>
      {broken === url ? (
        <a href={webAddress(url)} target="_blank" rel="noreferrer nofollow ugc">
          <Play /> {alt || t("video")}
        </a>
      ) : (
        <video
          src={webAddress(source)}
          poster={thumbnailUrl ?? undefined}
          aria-label={alt || t("video")}
          controls
          playsInline
          preload="none"
          onPlay={() => setStarted(source)}
          onError={() => {
            setBroken(source);
            setStarted(undefined);
          }}
        />
      )}
      {durationSeconds !== null && !started && <span>{playTime(durationSeconds)}</span>}
    </div>
  );
}
