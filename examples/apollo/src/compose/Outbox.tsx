import { useEffect, type ReactNode } from "react";
import { composer } from "tidings-client";
import { useOutbox, useTidings } from "tidings-client/react";

import { setOpened } from "../state/opened";
import { toast } from "../ui/Toasts";
import { t } from "../words";
import { describe } from "../words/explain";
import { openComposer } from "./Composer";

const NEWS = {
  sent: "sent",
  scheduled: "status.SCHEDULED",
  held: "HELD_FOR_REVIEW",
  "too late": "tooLate",
} as const;

/** What is on its way, or has failed, while its composer is out of sight. */
export function Outbox(): ReactNode {
  const tidings = useTidings();
  const { unsent, takingBack, onOutcome } = useOutbox();
  useEffect(
    () =>
      onOutcome(({ outcome, draft: { target } }) => {
        if (outcome === "failed" || outcome === "cancelled") return;
        toast(t(NEWS[outcome]));
        if (target.kind === "comment") setOpened(`replies ${target.replyToId}`, true);
      }),
    [onOutcome],
  );
  if (!unsent.length && !takingBack.length) return null;
  return (
    <section className="outbox" aria-label={t("outbox")} aria-live="polite">
      {takingBack.map(({ idempotencyKey, content }) => (
        <div key={idempotencyKey} className="row">
          <strong>{t("takingBack")}</strong>
          <span className="excerpt">{content}</span>
        </div>
      ))}
      {unsent.map(({ target, content, problem }) => (
        <div key={JSON.stringify(target)} className="row">
          <strong>{problem ? t("notSent", describe(problem)) : t("sending")}</strong>
          <span className="excerpt">{content}</span>
          {problem && <button onClick={() => openComposer(target)}>{t("edit")}</button>}
          <button onClick={() => composer(tidings, target).get().cancel()}>
            {t(problem ? "dismiss" : "cancel")}
          </button>
        </div>
      ))}
    </section>
  );
}
