import type { OperationVariables } from "@apollo/client";
import { Fragment, useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";

import { Status } from "../ui/Status";
import { complain } from "../ui/Toasts";
import { t } from "../words";
import { keyOf } from "./pages";
import { useList, type List, type ListOptions } from "./useList";

interface Display<Node> {
  children: (node: Node) => ReactNode;
  /** What to say if there is nothing in it. */
  empty?: string;
  /** The next page waits for a click, so that what follows the list can be reached. */
  isInline?: boolean;
}

/** A list's items, its state, and its next page. */
export function Items<Node extends object>(props: Display<Node> & { list: List<Node> }): ReactNode {
  const { list, children, empty = t("empty"), isInline } = props;
  const { pageInfo } = list.page ?? {};
  return (
    <>
      {list.edges.map((edge) => (
        <Fragment key={keyOf(edge)}>{children(edge.node)}</Fragment>
      ))}
      <Status data={list.data} error={list.error} retry={list.reload}>
        {!list.edges.length && !pageInfo?.hasNextPage && empty}
      </Status>
      {pageInfo?.hasNextPage && (
        <More key={pageInfo.endCursor} load={list.loadMore} isInline={isInline} />
      )}
    </>
  );
}

export function Listing<Node extends object, Variables extends OperationVariables>(
  props: ListOptions<Node, Variables> & Display<Node>,
): ReactNode {
  return <Items {...props} list={useList(props)} />;
}

function More({ load, isInline }: { load: () => Promise<unknown>; isInline?: boolean }): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [isLoading, setLoading] = useState(false);
  function start(): void {
    if (isLoading) return;
    setLoading(true);
    void load()
      .catch(complain)
      .finally(() => setLoading(false));
  }
  const onNear = useEffectEvent(start);
  useEffect(() => {
    if (isInline || !button.current) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && onNear(), {
      rootMargin: "600px",
    });
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [isInline]);
  return (
    <button ref={button} className="plain more" aria-busy={isLoading} onClick={start}>
      {t("loadMore")}
    </button>
  );
}
