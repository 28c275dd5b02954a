import {
  ApolloClient,
  InMemoryCache,
  type ApolloLink,
  type OperationVariables,
  type TypedDocumentNode,
} from "@apollo/client";
import type { DocumentNode } from "graphql";
import type { Client } from "graphql-ws";

import { Cache, type Answer } from "./cache.js";
import type { Outbox } from "./compose/outbox.js";
import { operationOf, withUserErrors } from "./documents.js";
import { failure, type Problem } from "./failure.js";
import { SessionDocument, type SessionQuery } from "./generated/graphql.js";
import { Listeners, Variable, onAbort } from "./live.js";
import { failureOf, post, type Line, type Sending } from "./network/http.js";
import { linkOver } from "./network/link.js";
import { keepSubscribed, openSocket, type Listener } from "./network/socket.js";

type Eventual<Value> = Value | Promise<Value>;

/** `localStorage` and AsyncStorage are such. */
export interface Storage {
  getItem(key: string): Eventual<string | null>;
  setItem(key: string, value: string): Eventual<void>;
  removeItem(key: string): Eventual<void>;
  /** Calls back when another tab has written. */
  subscribe?(listener: () => void): () => void;
}

/** React Native's `AppState` is such. */
export interface AppState {
  readonly currentState?: string | null;
  addEventListener(type: "change", listener: () => void): { remove(): void };
}

export interface Options {
  /** The server, such as "https://example.com". */
  origin: string;
  /**
   * Asked before each request and each socket. `refused` is a token that the server has just turned
   * down: answer with a fresh one of the same user's, if there is one.
   */
  getToken?: (refused?: string) => Eventual<string | null | undefined>;
  /** This token was turned down, and `getToken` had no other. */
  onSignedOut?: (token: string) => void;
  /** Where drafts outlast the app. */
  storage?: Storage;
  /** In the background nothing is polled or marked as read. */
  appState?: AppState;
  /** An Apollo Client whose cache to share. Its link is left alone. */
  client?: ApolloClient;
  /** For a platform that has no global one. */
  WebSocket?: unknown;
}

export interface Status {
  /** False from a request that got no answer until one that does. */
  isReachable: boolean;
  /** How many mutations are under way. */
  writes: number;
}

export interface Acting extends Sending {
  /** Its answer holds all that it changes, so nothing need be read again. */
  isSelfContained?: boolean;
}

/** What the first field of a mutation gives. */
export type PayloadOf<Data> = NonNullable<Data[Exclude<keyof Data, "__typename">]>;

/** How many lists and the like are remembered after they have left the screen. */
const REMEMBERED = 200;
const DOUBT_PAUSE_MS = 250;

/** One viewer's connection to a server. */
export class Tidings {
  /** For the app's own use of Apollo. */
  readonly client: ApolloClient;
  readonly link: ApolloLink;
  readonly status = new Variable<Status>({ isReachable: true, writes: 0 });
  /** @internal */ readonly line: Line;
  /** @internal */ readonly cache: Cache;
  /** @internal */ readonly refreshes = new Listeners();
  /** @internal */ readonly doubts = new Listeners();
  /** @internal */ readonly closing = new AbortController();
  /** @internal */ readonly lives = new Map<string, { isActive: boolean }>();
  /** @internal */ outbox?: Outbox;
  private socket?: Client;
  private documents: DocumentNode[] = [];
  private session?: Promise<SessionQuery>;
  private doubt?: ReturnType<typeof setTimeout>;

  constructor(/** @internal */ readonly options: Options) {
    const { origin, getToken, onSignedOut, appState, client } = options;
    if (!/^https?:\/\//.test(origin))
      throw new TypeError("`origin` must be an http or https address");
    this.line = {
      origin: origin.replace(/(\/graphql)?\/?$/, ""),
      token: async () => (await getToken?.()) ?? null,
      async renew(refused) {
        const token = await getToken?.(refused);
        if (token && token !== refused) return token;
        onSignedOut?.(refused);
        return null;
      },
      setReachable: (isReachable) => {
        const isBack = isReachable && !this.status.get().isReachable;
        this.status.set({ isReachable });
        if (isBack) this.refresh();
      },
    };
    this.link = linkOver(this.line, () => this.getSocket());
    this.client = client ?? new ApolloClient({ link: this.link, cache: new InMemoryCache() });
    this.cache = new Cache(this.client.cache, () => {
      this.doubt ??= setTimeout(() => {
        this.doubt = undefined;
        this.doubts.tell();
        this.refresh();
      }, DOUBT_PAUSE_MS);
    });
    const watch = appState?.addEventListener("change", () => this.isForeground && this.refresh());
    onAbort(this.closing.signal, () => watch?.remove());
  }

  /** Has everything on screen read again. Mutations, an outage's end and a return to the app do so. */
  refresh = (): void => this.refreshes.tell();

  /** Runs a query once, and leaves the cache alone. */
  async query<Data, Variables extends OperationVariables>(
    query: TypedDocumentNode<Data, Variables>,
    variables?: NoInfer<Variables>,
    signal: AbortSignal = this.closing.signal,
  ): Promise<Data> {
    return (await this.request<Data>(query, variables, { signal })).data;
  }

  /** Runs a mutation, updates the cache, and throws its first `userErrors` entry as a `Failure`. */
  async act<Data, Variables extends OperationVariables>(
    mutation: TypedDocumentNode<Data, Variables>,
    variables?: NoInfer<Variables>,
    { signal = this.closing.signal, isRepeatable, isSelfContained }: Acting = {},
  ): Promise<PayloadOf<Data>> {
    const document = this.typed(withUserErrors(mutation));
    const count = (step: number): void =>
      this.status.set({ writes: this.status.get().writes + step });
    count(1);
    try {
      const answer = await this.request<object>(document, variables, { signal, isRepeatable });
      const payloads: { userErrors?: Problem[] }[] = Object.values(answer.data);
      const [problem] = payloads.flatMap((payload) => payload?.userErrors ?? []);
      const { followsLostAnswer } = answer;
      if (problem) {
        const operation = operationOf(document).name?.value ?? "";
        throw failure(operation, problem.code, { ...problem, isRefusal: true, followsLostAnswer });
      }
      if (!this.closing.signal.aborted) this.cache.take(document, variables ?? {}, answer);
      return payloads[0] as PayloadOf<Data>;
    } finally {
      count(-1);
      // Even after a failure: the screen then shows what really happened.
      if (!isSelfContained) this.refresh();
    }
  }

  /** Ends its streams and retries, and takes what it put there out of the cache. Drafts stay. */
  close(): void {
    this.closing.abort();
    clearTimeout(this.doubt);
    void Promise.allSettled([this.socket?.dispose()]);
    this.cache.clear();
  }

  /** @internal */
  get isForeground(): boolean {
    return !/^(background|inactive)$/.test(this.options.appState?.currentState ?? "");
  }

  /** @internal With the `__typename`s that the cache needs. */
  typed(document: DocumentNode): DocumentNode {
    return this.client.cache.transformDocument(document);
  }

  /** @internal */
  async request<Data>(
    document: DocumentNode,
    variables: OperationVariables = {},
    sending: Sending,
  ): Promise<Answer<Data> & { followsLostAnswer: boolean }> {
    const result = await post(this.line, this.typed(document), variables, sending);
    const { errors, followsLostAnswer } = result;
    if (errors)
      throw failureOf(operationOf(document).name?.value ?? "", errors[0], { followsLostAnswer });
    return result as never;
  }

  /** @internal */
  listen<Data>(document: DocumentNode, listener: Listener<Data>, signal: AbortSignal): void {
    const whileDown = (): unknown => this.isForeground && listener.whileDown?.();
    void keepSubscribed(this.getSocket(), this.typed(document), { ...listener, whileDown }, signal);
  }

  /** @internal The same one for the same document and options, so that a list is as it was left. */
  shared<Made extends { isActive: boolean }>(
    document: DocumentNode | undefined,
    options: unknown[],
    make: (name: string) => Made,
  ): Made {
    if (document && !this.documents.includes(document)) this.documents.push(document);
    const name = JSON.stringify([this.documents.indexOf(document!), ...options]);
    const live = this.lives.get(name) ?? make(name);
    this.lives.delete(name);
    for (const [other, { isActive }] of this.lives) {
      if (this.lives.size < REMEMBERED) break;
      if (!isActive) this.lives.delete(other);
    }
    this.lives.set(name, live);
    return live as Made;
  }

  /** @internal Who the viewer is, and what the server allows. */
  loadSession(): Promise<SessionQuery> {
    return (this.session ??= this.query(SessionDocument).catch((error) => {
      this.session = undefined;
      throw error;
    }));
  }

  private getSocket(): Client | undefined {
    const { WebSocket = globalThis.WebSocket } = this.options;
    return WebSocket ? (this.socket ??= openSocket(this.line, WebSocket)) : undefined;
  }
}

/** Make one for each viewer. It asks the server for nothing until something is subscribed to. */
export const connect = (options: Options): Tidings => new Tidings(options);
