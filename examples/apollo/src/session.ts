import { makeVar } from "@apollo/client";
import { createContext, use } from "react";

import type { ShellQuery } from "./generated/graphql";

export const Session = createContext<ShellQuery>({
  instance: { maxPostLength: 0, registrationOpen: false },
  viewer: null,
});

export function useViewer(): ShellQuery["viewer"] {
  return use(Session).viewer;
}

/** A passing message at the foot of the page. */
export const toast = makeVar("");

export function complain(error: Error): void {
  toast(error.message);
}
