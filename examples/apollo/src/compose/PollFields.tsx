import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Composer, PollDraft } from "tidings-client";

import { Options } from "../ui/Form";
import { t, type Word } from "../words";

const [FEWEST_OPTIONS, MOST_OPTIONS] = [2, 10];
const UNIT_SECONDS = { minutes: 60, hours: 3600, days: 86_400 } satisfies Partial<
  Record<Word, number>
>;
const LENGTHS = [
  ["minutes", 5],
  ["minutes", 30],
  ["hours", 1],
  ["hours", 6],
  ["days", 1],
  ["days", 3],
  ["days", 7],
  ["days", 30],
] as const;

export const NEW_POLL: PollDraft = { options: ["", ""], maxChoices: 1, seconds: UNIT_SECONDS.days };

export function PollFields({ draft }: { draft: Composer }): ReactNode {
  const { poll } = draft;
  if (!poll) return null;
  const { options, maxChoices = 1, seconds } = poll;
  const revise = (change: Partial<PollDraft>): void =>
    draft.revise({ poll: { ...poll, ...change } });
  const remove = (index: number): void =>
    revise({
      options: options.filter((_, at) => at !== index),
      maxChoices: Math.min(maxChoices, options.length - 1),
    });
  return (
    <div className="poll" role="group" aria-label={t("poll")}>
      {options.map((text, index) => (
        <div key={index} className="row">
          <input
            className="grow"
            aria-label={t("option", index + 1)}
            placeholder={t("option", index + 1)}
            value={text}
            onChange={({ target }) =>
              revise({ options: options.map((old, at) => (at === index ? target.value : old)) })
            }
          />
          {options.length > FEWEST_OPTIONS && (
            <button
              className="plain"
              aria-label={t("removeOption", index + 1)}
              onClick={() => remove(index)}
            >
              <X />
            </button>
          )}
        </div>
      ))}
      <div className="row">
        <button
          disabled={options.length >= MOST_OPTIONS}
          onClick={() => revise({ options: [...options, ""] })}
        >
          {t("addOption")}
        </button>
        {draft.target.kind === "post" && (
          <>
            <select
              aria-label={t("maxChoices")}
              value={maxChoices}
              onChange={({ target }) => revise({ maxChoices: Number(target.value) })}
            >
              <Options of={options.map((_, at) => [`${at + 1}`, t("chooseUpTo", at + 1)])} />
            </select>
            <select
              aria-label={t("pollLength")}
              value={seconds}
              onChange={({ target }) => revise({ seconds: Number(target.value) })}
            >
              <Options
                of={LENGTHS.map(([unit, count]) => [
                  `${count * UNIT_SECONDS[unit]}`,
                  t(unit, count),
                ])}
              />
            </select>
          </>
        )}
      </div>
    </div>
  );
}
