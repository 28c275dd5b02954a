// What the server has said, in Apollo's cache. Nothing is kept under `ROOT_QUERY`, so the cache
// can be an app's own.

import type {
  ApolloCache,
  FieldMergeFunction,
  InMemoryCache,
  OperationVariables,
} from "@apollo/client";
import type { DocumentNode } from "graphql";

import { CHANGING_FIELDS } from "./generated/graphql.js";

/** The earliest and the latest point in the server's log at which an answer was read. */
type Positions = [from: number, to: number];

export interface Answer<Data = unknown> {
  data: Data;
  extensions?: { positions?: Positions };
}

/** No answer is this late. Forgetting also ends the order of a server whose clock was reset. */
const ORDER_MS = 60_000;

/** Keeps a field's newest value, whatever order the answers come in. */
const keepNewest: FieldMergeFunction = (existing, incoming, { storage, extensions }) => {
  const { positions, onDoubt } = (extensions ?? {}) as { positions?: Positions; onDoubt?(): void };
  if (!positions) return incoming;
  const [from, to] = positions;
  const isKnown = existing !== undefined && Date.now() - storage.at < ORDER_MS;
  if (!isKnown || from >= storage.to) {
    Object.assign(storage, { from, to, at: Date.now() });
    return incoming;
  }
  // The two were read at the same time, so only asking again can tell which is right.
  if (to > storage.from && JSON.stringify(existing) !== JSON.stringify(incoming)) onDoubt?.();
  return existing;
};

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/**
 * Another selection can replace a part that has no id, such as `attachments`, with other fields of it.
 * What the cache then lacks stays as it last was.
 */
function overlay(last: unknown, partial: unknown): unknown {
  if (!isObject(partial)) return partial === undefined ? last : partial;
  if (!isObject(last) || last.length !== partial.length) return last;
  if (Array.isArray(last)) return last.map((item, index) => overlay(item, partial[index]));
  return Object.fromEntries(
    Object.keys(last).map((key) => [key, overlay(last[key], partial[key])]),
  );
}

/** One object of the cache, as one selection sees it. */
export interface Held<Value> {
  get(): Value;
  subscribe(listener: () => void): () => void;
}

export class Cache {
  private ids = new Set<string>();

  constructor(
    readonly apollo: ApolloCache,
    private onDoubt: () => void,
  ) {
    for (const [type, names] of Object.entries(CHANGING_FIELDS)) {
      const fields = Object.fromEntries(
        names.split(" ").map((name) => [name, { merge: keepNewest }]),
      );
      (apollo as InMemoryCache).policies.addTypePolicies({ [type]: { fields } });
    }
  }

  /** Writes an answer's objects, and nothing of the answer itself: its arguments may be secret. */
  take(query: DocumentNode, variables: OperationVariables, answer: Answer): void {
    const id = "Tidings:answer";
    this.apollo.batch({
      update: () => {
        this.write(id, query, variables, answer);
        this.apollo.evict({ id });
      },
    });
  }

  /** Writes an object, under `name` if it has no id of its own. */
  hold<Value extends object>(
    name: string,
    query: DocumentNode,
    variables: OperationVariables,
    answer: Answer<Value>,
  ): Held<Value> {
    const id =
      ("id" in answer.data && this.apollo.identify(answer.data as never)) || `Tidings:${name}`;
    this.ids.add(id);
    this.write(id, query, variables, answer);
    const options = { id, query, variables, optimistic: true, returnPartialData: true } as const;
    let [value, seen, watches]: [Value, unknown, number] = [answer.data, undefined, 0];
    function take({ result, complete }: { result: unknown; complete: boolean }): Value {
      if (result !== seen)
        value = (complete ? result : overlay(value, result ?? undefined)) as Value;
      seen = result;
      return value;
    }
    return {
      get: () => (watches ? value : take(this.apollo.diff(options))),
      subscribe: (listener) => {
        const lastDiff = this.apollo.diff(options);
        take(lastDiff);
        watches += 1;
        const stop = this.apollo.watch({
          ...options,
          lastDiff,
          callback: (diff) => (take(diff), listener()),
        });
        return () => {
          watches -= 1;
          stop();
        };
      },
    };
  }

  /** For an object that the server no longer gives to this viewer. */
  hide(object: { id: string; __typename: string }): void {
    const fields = { unavailable: (reason: unknown) => reason ?? "HIDDEN" };
    this.apollo.modify({ id: this.apollo.identify(object), fields });
  }

  /** Takes out what this viewer was shown. */
  clear(): void {
    for (const id of this.ids) this.apollo.evict({ id, broadcast: false });
    this.ids.clear();
    this.apollo.gc();
  }

  private write(
    dataId: string,
    query: DocumentNode,
    variables: OperationVariables,
    { data, extensions }: Answer,
  ): void {
    const { onDoubt } = this;
    this.apollo.write({
      dataId,
      query,
      variables,
      result: data,
      extensions: { ...extensions, onDoubt },
    });
  }
}
