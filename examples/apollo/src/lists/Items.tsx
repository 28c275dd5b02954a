import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { Fragment, useEffect, useRef, type ReactNode } from "react";
import type { List, NodeOf, ReaderOptions } from "tidings-client";
import { useList } from "tidings-client/react";

import { useChange } from "../state/changes";
import { Status } from "../ui/Status";
import { t } from "../words";
import { usePlace } from "./place";

interface Display<Node> {
  children: (node: Node, index: number) => ReactNode;
  /** What to say if there is nothing in it. */
  empty?: string;
  /** The next page waits for a click, so that what follows the list can be reached. */
  isInline?: boolean;
}

/** A list's items, its state, and its next page. */
export function Items<Node>(props: Display<Node> & { list: List<Node> }): ReactNode {
  const { list, children, empty = t("empty"), isInline } = props;
  usePlace(list, isInline);
  return (
    <>
      {list.items.map((item, index) => (
        <Fragment key={list.keys[index]}>{children(item, index)}</Fragment>
      ))}
      <Status {...list}>{!list.items.length && !list.hasMore && empty}</Status>
      {list.hasMore && !list.problem && <More list={list} isInline={isInline} />}
    </>
  );
}

export interface Source<Data, Variables> extends ReaderOptions {
  query: TypedDocumentNode<Data, Variables>;
  variables?: NoInfer<Variables>;
  /** The list is read again whenever this changes. */
  changesWith?: number;
  empty?: string;
}

/** One whose query gives these nodes. */
export type SourceOf<Node, Data, Variables> = Source<Data, Variables> &
  (NodeOf<Data> extends Node ? unknown : never);

export function Listing<Data, Variables extends OperationVariables>(
  props: Source<Data, Variables> & Display<NodeOf<Data>>,
): ReactNode {
  const list = useList(props.query, props.variables, props);
  useChange(props.changesWith, list.refresh);
  return <Items {...props} list={list} />;
}

function More({ list, isInline }: { list: List<unknown>; isInline?: boolean }): ReactNode {
  const { loadMore, isLoadingMore } = list;
  const button = useRef<HTMLButtonElement>(null);
  // It looks again after each page, since the button may still be in view.
  useEffect(() => {
    if (isInline || isLoadingMore || !button.current) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && loadMore(), {
      rootMargin: "600px",
    });
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [isInline, isLoadingMore, loadMore]);
  return (
    <button ref={button} className="plain more" aria-busy={isLoadingMore} onClick={loadMore}>
      {t("loadMore")}
    </button>
  );
}
