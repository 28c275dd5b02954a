import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";

// Kept outside the page, so that it has the same height when the reader comes back to it.
const opened = makeVar<Record<string, boolean>>({});

export function setOpened(key: string, isOpen: boolean): void {
  opened({ ...opened(), [key]: isOpen });
}

/** Whether the reader has unfolded this text or thread. */
export function useOpened(key: string): boolean {
  return useReactiveVar(opened)[key] ?? false;
}
