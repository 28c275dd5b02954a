import { X } from "lucide-react";
import type { ReactNode } from "react";

import { Thumbnail } from "../posts/Pictures";
import { t } from "../words";
import { revise, type Draft } from "./drafts";

/** The pictures of a draft, each with its description. */
export function Previews({ draft }: { draft: Draft }): ReactNode {
  const { pictures } = draft;
  return pictures.map((picture, index) => (
    <div key={`${index} ${picture.url}`} className="preview">
      <Thumbnail picture={picture} />
      <input
        aria-label={t("altText", index + 1)}
        placeholder={t("altText", index + 1)}
        value={picture.alt}
        onChange={({ target }) =>
          revise(draft, { pictures: pictures.with(index, { ...picture, alt: target.value }) })
        }
      />
      <button
        className="plain"
        aria-label={t("removePicture", index + 1)}
        onClick={() => revise(draft, { pictures: pictures.toSpliced(index, 1) })}
      >
        <X />
      </button>
    </div>
  ));
}
