import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Composer } from "tidings-client";

import { Thumbnail } from "../posts/Pictures";
import { t } from "../words";

const WORDS = {
  IMAGE: { alt: "altText", remove: "removePicture" },
  VIDEO: { alt: "videoAltText", remove: "removeVideo" },
} as const;

/** The pictures and videos of a draft, each with its description. */
export function Previews({ draft }: { draft: Composer }): ReactNode {
  const { attachments, revise } = draft;
  return attachments.map((picture, index) => (
    <div key={`${index} ${picture.url}`} className="preview">
      <Thumbnail picture={picture} />
      <input
        aria-label={t(WORDS[picture.kind].alt, index + 1)}
        placeholder={t(WORDS[picture.kind].alt, index + 1)}
        value={picture.alt}
        onChange={({ target }) =>
          revise({ attachments: attachments.with(index, { ...picture, alt: target.value }) })
        }
      />
      <button
        className="plain"
        aria-label={t(WORDS[picture.kind].remove, index + 1)}
        onClick={() => revise({ attachments: attachments.toSpliced(index, 1) })}
      >
        <X />
      </button>
    </div>
  ));
}
