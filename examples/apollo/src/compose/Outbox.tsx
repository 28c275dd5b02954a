import { useReactiveVar } from "@apollo/client/react";
import { useEffect, type ReactNode } from "react";

import { useMember } from "../state/session";
import { t } from "../words";
import { openComposer } from "./Composer";
import { drafts, onScreen, update } from "./drafts";
import { cancel, resumeSending } from "./sending";

/** What is on its way, or has failed, while its composer is out of sight. */
export function Outbox(): ReactNode {
  const { id } = useMember();
  const shown = useReactiveVar(onScreen);
  useEffect(() => resumeSending(id), [id]);
  const unsent = Object.entries(useReactiveVar(drafts)).filter(
    ([key, draft]) =>
      draft.authorId === id && (draft.isSending || draft.problem) && !shown.includes(key),
  );
  if (!unsent.length) return null;
  return (
    <section className="outbox" aria-label={t("outbox")} aria-live="polite">
      {unsent.map(([key, draft]) => (
        <div key={key} className="row">
          <strong>{draft.problem ? t("notSent", t(draft.problem)) : t("sending")}</strong>
          <span className="excerpt">{draft.content}</span>
          {draft.isSending ? (
            <button onClick={() => cancel(draft)}>{t("cancel")}</button>
          ) : (
            <>
              <button onClick={() => openComposer(draft)}>{t("edit")}</button>
              <button onClick={() => update(draft, { problem: undefined })}>{t("dismiss")}</button>
            </>
          )}
        </div>
      ))}
    </section>
  );
}
