"use client";

import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import {
  createContext,
  createElement,
  useContext,
  useState,
  useSyncExternalStore,
  type ReactNode,
} from "react";

import * as core from "./index.js";

const Connection = createContext<core.Tidings | undefined>(undefined);

export function TidingsProvider(props: { tidings: core.Tidings; children?: ReactNode }): ReactNode {
  return createElement(Connection.Provider, { value: props.tidings }, props.children);
}

export function useTidings(): core.Tidings {
  const tidings = useContext(Connection);
  if (!tidings) throw new Error("Tidings' hooks need a <TidingsProvider> above them");
  return tidings;
}

/** For what has no hook of its own. */
export function useLive<State extends object>({ subscribe, get }: core.Live<State>): State {
  return useSyncExternalStore(subscribe, get, get);
}

export function useFeed<Fields>(
  fragment: core.Fragment<Fields>,
  options?: core.FeedOptions,
): core.Feed<Fields> {
  return useLive(core.feed(useTidings(), fragment, options));
}

export function usePost<Fields>(
  fragment: core.Fragment<Fields>,
  id: string,
): core.PostState<Fields> {
  return useLive(core.post(useTidings(), fragment, id));
}

export function useComments<Fields>(
  fragment: core.Fragment<Fields>,
  options: core.CommentsOptions,
): core.List<core.Comment<Fields>> {
  return useLive(core.comments(useTidings(), fragment, options));
}

export function useNotifications<Fields>(
  fragment: core.Fragment<Fields>,
): core.Notifications<Fields> {
  return useLive(core.notifications(useTidings(), fragment));
}

export function useList<Data, Variables extends OperationVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables?: NoInfer<Variables>,
  options?: core.ReaderOptions,
): core.List<core.NodeOf<Data>> {
  return useLive(core.list(useTidings(), query, variables, options));
}

export function useRead<Data extends object, Variables extends OperationVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables?: NoInfer<Variables>,
  options?: core.ReaderOptions,
): core.Reading<Data> {
  return useLive(core.read(useTidings(), query, variables, options));
}

export function useComposer(target?: core.Target, initial?: Partial<core.Writing>): core.Composer {
  return useLive(core.composer(useTidings(), target, initial));
}

export const useBadges = (): core.Badges => useLive(core.badges(useTidings()));
export const useOutbox = (): core.OutboxState => useLive(core.outbox(useTidings()));
export const useStatus = (): core.Status => useLive(useTidings().status);

export interface Toggle {
  /** It shows the change at once. If that has to be undone, it gives why. */
  toggle(): Promise<core.Problem | undefined>;
  isPending: boolean;
  problem?: core.Problem;
}

function useToggle(flip: () => Promise<void>): Toggle {
  const [state, setState] = useState<Omit<Toggle, "toggle">>({ isPending: false });
  async function toggle(): Promise<core.Problem | undefined> {
    setState({ isPending: true });
    const problem = await flip().then(() => undefined, core.problemOf);
    setState({ isPending: false, problem });
    return problem;
  }
  return { ...state, toggle };
}

/** For a post or a comment that a hook has given. */
export function useLike(target: core.Likeable): Toggle & { isLiked: boolean; count: number } {
  const tidings = useTidings();
  const { viewerHasLiked: isLiked, likeCount: count } = target;
  return { isLiked, count, ...useToggle(() => core.setLiked(tidings, target, !isLiked)) };
}

export function useFollow(
  user: core.Followable,
): Toggle & { isFollowing: boolean; isRequested: boolean } {
  const tidings = useTidings();
  const { viewerFollows: isFollowing, viewerRequestedFollow: isRequested } = user;
  const flip = (): Promise<void> => core.setFollowing(tidings, user, !isFollowing && !isRequested);
  return { isFollowing, isRequested, ...useToggle(flip) };
}
