import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import type { ReactNode } from "react";

import { language, t } from "../words";

export const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const clock = makeVar(0);
setInterval(() => clock(Date.now()), MINUTE / 2);

export function fullTime(at: string): string {
  return new Date(at).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" });
}

function shortTime(at: string): string {
  const date = new Date(at);
  const age = Date.now() - date.getTime();
  const ago = (length: number, unit: Intl.RelativeTimeFormatUnit): string =>
    new Intl.RelativeTimeFormat(language(), { style: "narrow" }).format(
      -Math.floor(age / length),
      unit,
    );
  if (age < MINUTE) return t("justNow");
  if (age < HOUR) return ago(MINUTE, "minute");
  if (age < DAY) return ago(HOUR, "hour");
  if (age < 7 * DAY) return ago(DAY, "day");
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(language(), { year, month: "short", day: "numeric" });
}

export function Time({ at }: { at: string }): ReactNode {
  useReactiveVar(clock);
  return (
    <time className="quiet" dateTime={at} title={fullTime(at)}>
      {shortTime(at)}
    </time>
  );
}

/** A length of time, as a player shows it: 1:05. */
export function playTime(seconds: number): string {
  const whole = Math.max(Math.round(seconds), 1);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
