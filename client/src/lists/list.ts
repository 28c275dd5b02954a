// A paged list. Its order is kept here and its items in the cache, so a list needs no type policy.

import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import type { DocumentNode } from "graphql";

import type { Answer, Held } from "../cache.js";
import type { Tidings } from "../connect.js";
import { paged } from "../documents.js";
import { onAbort, type Live } from "../live.js";
import { Reader, type ReaderOptions, type ReaderState } from "./reader.js";
import { watcher, type Watch, type Watchable } from "./watcher.js";

const PAGE_SIZE = 20;
export const LARGEST_PAGE = 100;

/** How far a list has been loaded. It is plain data, to keep across a restart. */
export interface Place {
  length: number;
  lastKey?: string;
  /** Of a feed's newest post. */
  topCursor?: string;
}

export interface List<Node> extends ReaderState {
  /** Each once. A post that is deleted or hidden leaves. */
  items: Node[];
  /** For each item, what tells it from the others. */
  keys: string[];
  hasMore: boolean;
  isLoadingMore: boolean;
  loadMore(): Promise<void>;
  /** Starts again from the first page, or from a place that `getPlace` gave. */
  reload(place?: Place): Promise<void>;
  getPlace(): Place;
}

export interface Edge<Node> {
  cursor: string;
  node: Node;
}

export interface Row<Node> {
  key: string;
  cursor: string;
  /** As it came. */
  node: Node;
  held: Held<Node>;
}

export interface Page<Node, Data = unknown> {
  /** The whole answer. */
  data: Data & { syncCursor: string };
  rows: Row<Node>[];
  pageInfo: { hasNextPage: boolean; hasPreviousPage?: boolean; endCursor?: string | null };
}

interface Connection<Node> extends Pick<Page<Node>, "pageInfo"> {
  edges: Edge<Node>[];
}

function connectionIn<Node>(data: unknown): Connection<Node> | undefined {
  if (!data || typeof data !== "object") return;
  if ("edges" in data && "pageInfo" in data) return data as Connection<Node>;
  return Object.values(data)
    .map(connectionIn<Node>)
    .find(Boolean);
}

/** The first of each, since an item whose rank changes between two pages comes twice. */
export function distinct<Node>(rows: Row<Node>[]): Row<Node>[] {
  const seen = new Set<string>();
  return rows.filter(({ key }) => !seen.has(key) && seen.add(key));
}

export abstract class Pager<
  Node extends object,
  Data,
  State extends List<Node>,
> extends Reader<State> {
  protected rows: Row<Node>[] = [];
  /** The rest of the first page's answer. The list is only as fresh as that page. */
  protected data?: Data & { syncCursor: string };
  protected query: DocumentNode;
  protected selection: DocumentNode;
  private pageInfo: Page<Node>["pageInfo"] = { hasNextPage: false };
  private loadingMore?: Promise<void>;
  private unwatch = new Map<Row<Node>, () => void>();
  private watch?: Watch;

  constructor(
    tidings: Tidings,
    private name: string,
    query: DocumentNode,
    protected variables: OperationVariables = {},
    options: ReaderOptions = {},
  ) {
    super(tidings, options);
    ({ query: this.query, node: this.selection } = paged(tidings.typed(query)));
  }

  protected override start(signal: AbortSignal): void {
    super.start(signal);
    this.watch = watcher(this.tidings, this.selection, signal, this.fail);
    this.show(this.rows);
    onAbort(signal, () => this.listenTo([]));
  }

  protected listed(): List<Node> {
    const rows = this.rows.filter(({ held }) => {
      const { __typename, unavailable } = held.get() as Watchable & { unavailable?: unknown };
      return !(__typename === "Post" && unavailable);
    });
    return {
      ...this.common(),
      items: rows.map(({ held }) => held.get()),
      keys: rows.map(({ key }) => key),
      hasMore: this.pageInfo.hasNextPage,
      isLoadingMore: Boolean(this.loadingMore),
      loadMore: this.loadMore,
      reload: this.reload,
      getPlace: this.getPlace,
    };
  }

  protected place(): Place {
    return { length: this.rows.length, lastKey: this.rows[this.rows.length - 1]?.key };
  }

  protected async load(signal: AbortSignal, place: Place = { length: 0 }): Promise<void> {
    this.replace(await this.fetchAsFarAs(signal, place));
  }

  protected override reread(signal: AbortSignal): Promise<void> {
    return this.load(signal, this.place());
  }

  protected async fetchAsFarAs(
    signal: AbortSignal,
    { length, lastKey }: Place,
    after?: string,
  ): Promise<Page<Node, Data>> {
    const sized = (wanted: number): number => Math.min(Math.max(wanted, PAGE_SIZE), LARGEST_PAGE);
    const first = await this.fetch(
      signal,
      length > PAGE_SIZE || after ? { first: sized(length), after } : {},
    );
    let { rows, pageInfo } = first;
    // The last item may be gone, so the search for it has an end.
    const isShort = (): boolean =>
      rows.length < length + LARGEST_PAGE &&
      (rows.length < length || !rows.some(({ key }) => key === lastKey));
    while (lastKey && pageInfo.hasNextPage && isShort()) {
      const next = await this.fetch(signal, {
        first: sized(length - rows.length),
        after: pageInfo.endCursor,
      });
      [rows, pageInfo] = [[...rows, ...next.rows], next.pageInfo];
    }
    return { rows, pageInfo, data: first.data };
  }

  /** All at once, so that nothing moves under the reader. */
  protected replace({ rows, pageInfo, data }: Page<Node, Data>): void {
    [this.data, this.pageInfo, this.isLoaded] = [data, pageInfo, true];
    this.show(rows);
  }

  protected async fetch(signal: AbortSignal, paging: object): Promise<Page<Node, Data>> {
    const variables = { ...this.variables, ...paging };
    const answer = await this.tidings.request<Data & { syncCursor: string }>(
      this.query,
      variables,
      { signal },
    );
    const { edges = [], pageInfo = { hasNextPage: false } } = connectionIn<Node>(answer.data) ?? {};
    const rows = this.tidings.cache.apollo.batch({
      update: () => edges.map((edge) => this.adopt(edge, answer)),
    });
    return { rows, pageInfo, data: answer.data };
  }

  protected adopt({ cursor, node }: Edge<Node>, { extensions }: Answer): Row<Node> {
    const key = "id" in node ? String(node.id) : cursor;
    const held = this.tidings.cache.hold(`${this.name} ${key}`, this.selection, this.variables, {
      data: node,
      extensions,
    });
    return { key, cursor, node, held };
  }

  protected show(rows: Row<Node>[]): void {
    this.rows = distinct(rows);
    if (!this.visit || !this.data) return;
    this.listenTo(this.rows);
    this.watch?.(
      this.rows.map(({ node }) => node),
      this.data.syncCursor,
    );
  }

  private listenTo(rows: Row<Node>[]): void {
    const old = this.unwatch;
    this.unwatch = new Map(
      rows.map((row) => [row, old.get(row) ?? row.held.subscribe(this.changed)]),
    );
    for (const [row, stop] of old) if (!this.unwatch.has(row)) stop();
  }

  private loadMore = (): Promise<void> => {
    if (!this.pageInfo.hasNextPage) return Promise.resolve();
    this.loadingMore ??= this.inTurn(async (signal) => {
      if (!this.pageInfo.hasNextPage) return;
      const { rows, pageInfo } = await this.fetch(signal, { after: this.pageInfo.endCursor });
      this.pageInfo = pageInfo;
      this.loadingMore = undefined;
      this.show([...this.rows, ...rows]);
    }).then(() => {
      if (this.loadingMore === loading) this.loadingMore = undefined;
      this.changed();
    });
    const loading: Promise<void> = this.loadingMore;
    this.changed();
    return loading;
  };

  /** An event that a button hands it is no place. */
  protected reload = (place?: Place): Promise<void> => {
    this.cancelRefresh();
    return this.inTurn((signal) => this.load(signal, place?.length ? place : undefined));
  };

  private getPlace = (): Place => this.place();
}

class PlainList<Node extends object> extends Pager<Node, unknown, List<Node>> {
  protected describe(): List<Node> {
    return this.listed();
  }
}

/** The type of the `nodes` that a query asks for. */
export type NodeOf<Data> = Data extends { nodes: (infer Node)[] }
  ? Node
  : Data extends readonly unknown[] | string | number | boolean | null | undefined
    ? never
    : { [Key in keyof Data]-?: NodeOf<Data[Key]> }[keyof Data];

/** Any list, by a query for its `nodes`. Posts and comments that have `id` and `unavailable` stay current. */
export function list<Data, Variables extends OperationVariables>(
  tidings: Tidings,
  query: TypedDocumentNode<Data, Variables>,
  variables?: NoInfer<Variables>,
  options?: ReaderOptions,
): Live<List<NodeOf<Data>>> {
  return tidings.shared(
    query,
    ["list", variables, options?.isSnapshot],
    (name) => new PlainList(tidings, name, query, variables, options),
  ) as never;
}
