import { Check } from "lucide-react";
import { useId, useRef, useState, type ReactNode } from "react";
import { Link } from "react-router";
import { useTidings } from "tidings-client/react";
import { vote } from "tidings-client/responses";

import type { BallotFragment } from "../generated/graphql";
import { useViewer } from "../state/session";
import { fullTime } from "../ui/Time";
import { complain } from "../ui/Toasts";
import { language, t } from "../words";

export function Poll({ postId, poll }: { postId: string; poll: BallotFragment }): ReactNode {
  const { options, maxChoices, isClosed, viewerHasVoted } = poll;
  const [tidings, viewer, name] = [useTidings(), useViewer(), useId()];
  const element = useRef<HTMLDivElement>(null);
  const [picked, setPicked] = useState<string[]>([]);
  const [isSending, setSending] = useState(false);
  // An edit gives the options new ids, and so clears the choice.
  const chosen = picked.filter((id) => options.some((option) => option.id === id));
  const isOpen = !isClosed && !viewerHasVoted;
  const canVote = isOpen && Boolean(viewer);
  const isSingle = maxChoices === 1;

  function pick(id: string, isOn: boolean): void {
    const others = isSingle ? [] : chosen.filter((other) => other !== id);
    setPicked(isOn ? [...others, id] : others);
  }

  function submit(): void {
    if (isSending || !chosen.length) return;
    setSending(true);
    // The button is about to go, and would take the focus with it.
    element.current?.focus({ preventScroll: true });
    void vote(tidings, { id: postId }, chosen)
      .catch(complain)
      .finally(() => setSending(false));
  }

  return (
    <div ref={element} className="poll" role="group" aria-label={t("poll")} tabIndex={-1}>
      {options.map(({ id, text, voteCount, share, viewerChose }) => {
        const isChosen = chosen.includes(id);
        const Row = canVote ? "label" : "div";
        return (
          <Row key={id} className="choice" style={{ backgroundSize: `${(share ?? 0) * 100}%` }}>
            {canVote && (
              <input
                type={isSingle ? "radio" : "checkbox"}
                name={name}
                checked={isChosen}
                disabled={isSending || (!isSingle && !isChosen && chosen.length >= maxChoices)}
                onChange={({ target }) => pick(id, target.checked)}
              />
            )}
            <bdi className="text">{text}</bdi>
            {viewerChose && <Check role="img" aria-label={t("yourVote")} />}
            {share !== null && (
              <strong className="push" title={t("votes", voteCount ?? 0)}>
                {share.toLocaleString(language(), { style: "percent" })}
              </strong>
            )}
          </Row>
        );
      })}
      <div className="row">
        {canVote && (
          <button aria-disabled={!chosen.length} aria-busy={isSending} onClick={submit}>
            {t("vote")}
          </button>
        )}
        {isOpen && !viewer && <Link to="/sign-in">{t("signInToVote")}</Link>}
        {canVote && !isSingle && <span className="quiet">{t("chooseUpTo", maxChoices)}</span>}
        <span className="quiet">
          {t("voters", poll.voterCount)} ·{" "}
          {isClosed ? t("pollClosed") : t("until", fullTime(poll.endsAt))}
        </span>
      </div>
    </div>
  );
}

/** The options of a poll that cannot be voted in: one that is unpublished, or is kept as evidence. */
export function PollOptions({ of: options }: { of: string[] }): ReactNode {
  if (!options.length) return null;
  return (
    <div className="poll" role="group" aria-label={t("poll")}>
      {options.map((text) => (
        <div key={text} className="choice">
          <bdi className="text">{text}</bdi>
        </div>
      ))}
    </div>
  );
}
