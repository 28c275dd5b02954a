import { useState, type ReactNode } from "react";
import { Link } from "react-router";
import type { Composer } from "tidings-client";

import { UNPUBLISHED_PATH } from "../paths";
import { closeDialog } from "../ui/Dialog";
import { MINUTE } from "../ui/Time";
import { t } from "../words";

export const inAnHour = (): string =>
  new Date((Math.ceil(Date.now() / MINUTE) + 60) * MINUTE).toISOString();

/** As the field wants it: in the reader's zone, to the minute. */
function localTime(at: string): string {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

export function Schedule({ draft }: { draft: Composer }): ReactNode {
  // A time that is half typed is none, so the draft keeps the last whole one.
  const [isPartial, setPartial] = useState(false);
  if (!draft.publishAt) return null;
  function onChange(value: string): void {
    const publishAt: string | null = new Date(value).toJSON();
    setPartial(!publishAt);
    if (publishAt) draft.revise({ publishAt });
  }
  return (
    <div className="row">
      <input
        type="datetime-local"
        aria-label={t("publishAt")}
        max="9999-12-31T23:59"
        value={isPartial ? "" : localTime(draft.publishAt)}
        onChange={({ target }) => onChange(target.value)}
        onBlur={() => setPartial(false)}
      />
      <Link to={UNPUBLISHED_PATH} onClick={closeDialog}>
        {t("seeScheduled")}
      </Link>
    </div>
  );
}
