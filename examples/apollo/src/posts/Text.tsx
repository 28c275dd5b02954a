import type { ReactNode } from "react";
import { Link } from "react-router";

import type { RunFragment } from "../generated/graphql";
import { topicPath, userPath, webAddress } from "../paths";
import { setOpened, useOpened } from "../state/opened";
import { t } from "../words";

// In widths of a Latin letter. Counting, unlike measuring, gives the page its height at once.
const FOLD_ABOVE = 440;
const FOLD_AT = 300;
const LINE = 40;
const WIDE_FROM = "\u2e80";
const GRAPHEMES = new Intl.Segmenter();

export const textOf = ({ segments }: { segments: { text: string }[] }): string =>
  segments.map(({ text }) => text).join("");

/** The runs that fit in the room, or undefined if all do. */
function cut(runs: RunFragment[], room: number): RunFragment[] | undefined {
  for (const [at, run] of runs.entries()) {
    for (const { segment, index } of GRAPHEMES.segment(run.text)) {
      room -= segment === "\n" ? LINE : segment >= WIDE_FROM ? 2 : 1;
      if (room < 0) return [...runs.slice(0, at), { ...run, text: `${run.text.slice(0, index)}…` }];
    }
  }
}

/** The server is the only parser, and React keeps each run as text. */
function Run({ text, topic, user, url }: RunFragment): ReactNode {
  if (webAddress(url)) {
    return (
      <a href={webAddress(url)} target="_blank" rel="noreferrer nofollow ugc">
        {text}
      </a>
    );
  }
  const path = topic ? topicPath(topic) : user && userPath(user);
  return path ? <Link to={path}>{text}</Link> : text;
}

interface Props {
  of: { id: string; segments: RunFragment[] };
  isWhole?: boolean;
}

export function Text({ of: { id, segments }, isWhole }: Props): ReactNode {
  const isOpen = useOpened(id);
  const folded = !isWhole && cut(segments, FOLD_ABOVE) && cut(segments, FOLD_AT);
  if (!segments.length) return null;
  return (
    <>
      <p className="text" dir="auto">
        {(folded && !isOpen ? folded : segments).map((run, index) => (
          <Run key={index} {...run} />
        ))}
      </p>
      {folded && (
        <button className="link" aria-expanded={isOpen} onClick={() => setOpened(id, !isOpen)}>
          {t(isOpen ? "showLess" : "showMore")}
        </button>
      )}
    </>
  );
}
