import { ImageOff, Play } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import type { Attachment } from "tidings-client";
import Lightbox from "yet-another-react-lightbox";
import Zoom from "yet-another-react-lightbox/plugins/zoom";
import "yet-another-react-lightbox/styles.css";

import type { PictureFragment } from "../generated/graphql";
import { t } from "../words";
import { Video } from "./Video";

export function Thumbnail({ picture }: { picture: Attachment }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  if (picture.kind !== "IMAGE" && !picture.thumbnailUrl) return <Play />;
  if (isBroken) return <ImageOff />;
  const source = picture.thumbnailUrl ?? picture.url;
  return <img src={source} alt={picture.alt} loading="lazy" onError={() => setBroken(true)} />;
}

/** Each tile has its size before its picture comes, so nothing moves under the reader. */
export function Pictures({ of: all }: { of: PictureFragment[] }): ReactNode {
  const [viewed, setViewed] = useState<number>();
  if (!all.length) return null;
  const images = all.filter(({ kind }) => kind === "IMAGE");
  const [{ width, height }] = all;
  const aspectRatio =
    all.length === 1 && width && height ? Math.min(Math.max(width / height, 0.75), 2.5) : undefined;
  return (
    <div className="pictures" data-count={all.length}>
      {all.map((picture, index) =>
        picture.kind === "IMAGE" ? (
          <button
            key={`${index} ${picture.url}`}
            style={{ aspectRatio }}
            aria-label={picture.alt || t("picture", index + 1)}
            onClick={() => setViewed(images.indexOf(picture))}
          >
            <Thumbnail picture={picture} />
          </button>
        ) : (
          <Video key={`${index} ${picture.url.split("?")[0]}`} video={picture} />
        ),
      )}
      {viewed !== undefined && (
        <Viewer images={images} index={viewed} close={() => setViewed(undefined)} />
      )}
    </div>
  );
}

function Viewer(props: { images: PictureFragment[]; index: number; close: () => void }): ReactNode {
  // New slides would send it back to the first picture whenever the post's counts change.
  const [slides] = useState(() => props.images.map(({ url, alt }) => ({ src: url, alt })));
  // It has a place in the history, so that Back closes it and stays on the page.
  const close = useEffectEvent(props.close);
  useEffect(() => {
    history.pushState(history.state, "");
    const onBack = (): void => close();
    addEventListener("popstate", onBack);
    return () => removeEventListener("popstate", onBack);
  }, []);
  return (
    <Lightbox
      open
      close={() => history.back()}
      index={props.index}
      slides={slides}
      plugins={[Zoom]}
      carousel={{ finite: true }}
      controller={{ closeOnBackdropClick: true, closeOnPullDown: true }}
      render={{ slideFooter: ({ slide }) => slide.alt && <p className="caption">{slide.alt}</p> }}
      labels={{
        Lightbox: t("pictures"),
        Close: t("close"),
        Previous: t("previous"),
        Next: t("next"),
        "Zoom in": t("zoomIn"),
        "Zoom out": t("zoomOut"),
        "Photo gallery": t("pictures"),
        "{index} of {total}": "{index} / {total}",
      }}
    />
  );
}
