// One signal tells everything on screen to read again: after an action, after a lost connection,
// and when the reader comes back to the tab.

import { makeVar, type OperationVariables, type TypedDocumentNode } from "@apollo/client";
import { useQuery, useReactiveVar } from "@apollo/client/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";

export const freshness = makeVar(0);

export function refreshScreen(): void {
  freshness(freshness() + 1);
}

export const isVisible = makeVar(!document.hidden);

document.addEventListener("visibilitychange", () => {
  if (isVisible(!document.hidden)) refreshScreen();
});

/** Calls `react` when `value` changes, but not at first. */
export function useChange(value: unknown, react: () => void): void {
  const seen = useRef(value);
  const onChange = useEffectEvent(react);
  useEffect(() => {
    if (seen.current !== value) onChange();
    seen.current = value;
  }, [value]);
}

export interface Reading<Data> {
  data?: Data;
  error?: Error;
  retry: () => Promise<unknown>;
}

/** Shows what is cached at once, and keeps showing it if reading again fails. */
export function useFresh<Data, Variables extends OperationVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  { isSnapshot = false } = {},
): Reading<Data> {
  const options = { variables, fetchPolicy: "cache-and-network", nextFetchPolicy: "cache-first" };
  const result = useQuery<Data, OperationVariables>(query as never, options as never);
  const data = (result.data ?? result.previousData) as Data | undefined;
  const retry = (): Promise<unknown> => result.refetch().catch(() => {});
  useChange(useReactiveVar(freshness), () => isSnapshot || retry());
  return { data, error: data ? undefined : result.error, retry };
}

/** A number that goes up at this interval while the tab is in view. */
export function useTicks(intervalMs: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((n) => n + 1), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return ticks;
}
