import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import { useEffect } from "react";

import {
  BadgeChangesDocument,
  MarkReadDocument,
  ShellDocument,
  type MarkedList,
} from "../generated/graphql";
import { isVisible } from "./fresh";
import { api } from "./session";

/** Goes up whenever the viewer's notifications may have changed. */
export const noticeChanges = makeVar(0);

export function watchBadges(): () => void {
  const { client, keepSubscribed } = api;
  const count = (): unknown => noticeChanges(noticeChanges() + 1);
  return keepSubscribed(BadgeChangesDocument, {
    variables: () => ({}),
    onData: count,
    whileDown: () =>
      client.query({ query: ShellDocument, fetchPolicy: "network-only" }).then(count),
  });
}

/** Marks a list as read up to the newest item on screen, but not while the tab is out of sight. */
export function useMarkRead(list: MarkedList, cursor?: string | null): void {
  const isSeen = useReactiveVar(isVisible);
  useEffect(() => {
    if (cursor && isSeen) api.act(MarkReadDocument, { input: { list, cursor } }).catch(() => {});
  }, [list, cursor, isSeen]);
}
