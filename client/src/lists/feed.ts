// A timeline that misses no post and shows none twice.

import type { DocumentNode } from "graphql";

import type { Answer } from "../cache.js";
import type { Tidings } from "../connect.js";
import { fill } from "../documents.js";
import {
  CommunityEventsDocument,
  CommunityPostsDocument,
  HomeDocument,
  HomeEventsDocument,
  ListEventsDocument,
  ListPostsDocument,
  MentionEventsDocument,
  MentionsDocument,
  TopicEventsDocument,
  TopicPostsDocument,
  type PostFilter,
  type TidingsEventFragment,
  type TidingsPostFragment,
} from "../generated/graphql.js";
import { onAbort, type Live } from "../live.js";
import { markRead } from "./badges.js";
import { LARGEST_PAGE, Pager, distinct, type List, type Place, type Row } from "./list.js";
import type { Fragment, Post } from "./post.js";

/** An import sends many resets, so they are given time to end. */
const RESET_PAUSE_MS = 1000;
/** Beyond this they are only counted, and showing them loads the first page. */
const MOST_WAITING = 500;

export interface FeedOptions {
  /** The viewer's home timeline, unless it is one of these. */
  source?: "home" | "mentions" | { topicId: string } | { listId: string } | { communityId: string };
  filter?: PostFilter;
  /** Clears the badge of the home timeline or the mentions, as far as posts are shown. */
  marksRead?: boolean;
  /** When older posts change, as after a follow, it sets `isStale` and does not read them again. */
  holdsResets?: boolean;
}

export interface Feed<Fields> extends List<Post<Fields>> {
  /** Posts that wait for `showNew`, so that nothing moves under the reader. The viewer's own do not. */
  newCount: number;
  /** More has changed than `newCount` tells, so `showNew` will start from the first page. */
  isStale: boolean;
  showNew(): Promise<void>;
}

type PostRow = Row<TidingsPostFragment>;

const newestFirst = ({ node: a }: PostRow, { node: b }: PostRow): number =>
  Date.parse(b.createdAt) - Date.parse(a.createdAt) ||
  b.tid.length - a.tid.length ||
  b.tid.localeCompare(a.tid);

function documentsFor(
  source: FeedOptions["source"] = "home",
): [DocumentNode, DocumentNode, string?] {
  if (source === "home") return [HomeDocument, HomeEventsDocument];
  if (source === "mentions") return [MentionsDocument, MentionEventsDocument];
  if ("topicId" in source) return [TopicPostsDocument, TopicEventsDocument, source.topicId];
  if ("communityId" in source)
    return [CommunityPostsDocument, CommunityEventsDocument, source.communityId];
  return [ListPostsDocument, ListEventsDocument, source.listId];
}

class Timeline extends Pager<
  TidingsPostFragment,
  { viewer: { id: string } | null },
  Feed<unknown>
> {
  private events: DocumentNode;
  private waiting: PostRow[] = [];
  /** So that a page that was read before a removal cannot undo it. */
  private removed = new Set<string>();
  /** The newest post down from which all are shown. The viewer's own may stand above it. */
  private top?: PostRow;
  private isStale = false;
  /** Where the stream resumes. Polls have a cursor of their own, since they learn of no removals. */
  private since?: string;
  private polled?: string;
  private stream?: AbortController;
  /** Stays set from a reset until the list has been read again. */
  private resetTimer?: ReturnType<typeof setTimeout>;
  private marked?: string;

  constructor(
    tidings: Tidings,
    name: string,
    fragment: DocumentNode,
    private options: FeedOptions,
  ) {
    const [query, events, id] = documentsFor(options.source);
    super(tidings, name, fill(query, fragment), { id, filter: options.filter });
    this.events = fill(events, fragment);
  }

  protected describe(): Feed<unknown> {
    const { isStale, showNew } = this;
    return { ...this.listed(), newCount: this.waiting.length, isStale, showNew };
  }

  protected override start(signal: AbortSignal): void {
    super.start(signal);
    this.follow();
    if (this.resetTimer) this.onReset();
    onAbort(signal, () => {
      this.stream?.abort();
      clearTimeout(this.resetTimer);
    });
  }

  protected override place(): Place {
    return { ...super.place(), topCursor: this.top?.cursor };
  }

  /** What is newer than the place waits, unless it is already shown. */
  protected override async load(signal: AbortSignal, place: Place = { length: 0 }): Promise<void> {
    this.removed.clear();
    const [top, before] = [this.top, new Set([...this.rows, ...this.waiting])];
    const newer = place.topCursor ? await this.fetchNewer(signal, place.topCursor) : undefined;
    // With none newer, it starts from that moment, or a post made since would be shown unasked.
    const below = newer?.rows[newer.rows.length - 1]?.cursor ?? newer?.data.syncCursor;
    const page = await this.fetchAsFarAs(signal, place, below);

    // The stream and the reader have gone on meanwhile.
    const late = [...this.rows, ...this.waiting].filter((row) => !before.has(row));
    const above = [...(newer?.rows ?? []), ...late];
    const shown = new Set(this.rows.map(({ key }) => key));
    if (!newer || this.top === top) this.top = page.rows[0];
    this.replace({ ...page, rows: [...above.filter(({ key }) => shown.has(key)), ...page.rows] });
    clearTimeout(this.resetTimer);
    this.resetTimer = undefined;
    this.waiting = [];
    this.arrive(above);
    this.isStale = Boolean(newer?.pageInfo.hasPreviousPage);
    this.since = this.polled = (newer ?? page).data.syncCursor;
    this.follow();
  }

  /** Only looks for new posts. The stream tells of the rest. */
  protected override async reread(signal: AbortSignal): Promise<void> {
    this.mark();
    for (let hasMore = true; hasMore && this.waiting.length < MOST_WAITING;) {
      const { rows, pageInfo, data } = await this.fetchNewer(signal, this.polled!);
      hasMore = Boolean(pageInfo.hasPreviousPage && rows.length);
      this.polled = hasMore ? rows[0].cursor : data.syncCursor;
      this.arrive(rows);
    }
  }

  protected override show(rows: PostRow[]): void {
    super.show(rows.filter(({ key }) => !this.removed.has(key)).sort(newestFirst));
  }

  private fetchNewer(signal: AbortSignal, before: string): ReturnType<Timeline["fetch"]> {
    return this.fetch(signal, { last: LARGEST_PAGE, before });
  }

  private follow(): void {
    this.stream?.abort();
    if (!this.since || !this.visit || this.visit.signal.aborted) return;
    this.mark();
    this.tidings.listen<{ event: TidingsEventFragment }>(
      this.events,
      {
        variables: () => ({ ...this.variables, since: this.since }),
        onAnswer: (answer) => this.take(answer),
        whileDown: () => this.inTurn((signal) => this.reread(signal), true),
        onFailure: this.fail,
      },
      (this.stream = new AbortController()).signal,
    );
  }

  private take(answer: Answer<{ event: TidingsEventFragment }>): void {
    const { event } = answer.data;
    this.since = this.polled = event.syncCursor;
    if (event.__typename === "PostAdded") {
      this.removed.delete(event.edge.node.id);
      this.arrive([this.adopt(event.edge, answer)]);
    } else if (event.__typename === "PostRemoved") {
      const { key } = this.adopt({ cursor: "", node: event.post }, answer);
      this.removed.add(key);
      this.waiting = this.waiting.filter((row) => row.key !== key);
      this.show(this.rows);
    } else if (event.__typename === "FeedReset") this.onReset();
    this.changed();
  }

  private arrive(rows: PostRow[]): void {
    const shown = new Set(this.rows.map(({ key }) => key));
    const fresh = rows.filter(({ key }) => !shown.has(key) && !this.removed.has(key));
    const viewer = this.data?.viewer?.id;
    const own = fresh.filter(({ node }) => viewer && node.author?.id === viewer);
    if (own.length) this.show([...this.rows, ...own]);
    // A reset skips posts, so `showNew` would put these above a gap. The read that follows has both.
    if (this.resetTimer && !this.isStale) return;
    if (this.waiting.length >= MOST_WAITING) this.isStale = true;
    else this.waiting = distinct([...this.waiting, ...fresh.filter((row) => !own.includes(row))]);
  }

  private onReset(): void {
    clearTimeout(this.resetTimer);
    const timer = (this.resetTimer = setTimeout(async () => {
      if (!this.options.holdsResets) await this.inTurn((signal) => this.load(signal, this.place()));
      if (this.resetTimer === timer) this.isStale = true;
      this.changed();
    }, RESET_PAUSE_MS));
  }

  private showNew = async (): Promise<void> => {
    if (this.isStale || this.waiting.length >= MOST_WAITING) return this.reload();
    const shown = this.waiting.splice(0);
    this.top = shown.concat(this.top ?? []).sort(newestFirst)[0];
    this.show([...this.rows, ...shown]);
    this.mark();
    this.changed();
  };

  private mark(): void {
    const { marksRead, source = "home" } = this.options;
    const cursor = this.top?.cursor;
    if (!marksRead || typeof source !== "string" || !cursor || cursor === this.marked) return;
    if (!this.tidings.isForeground) return;
    this.marked = cursor;
    markRead(this.tidings, source === "home" ? "HOME" : "MENTIONS", cursor).catch(
      () => (this.marked = undefined),
    );
  }
}

export function feed<Fields>(
  tidings: Tidings,
  fragment: Fragment<Fields>,
  options: FeedOptions = {},
): Live<Feed<Fields>> {
  const { source, filter, marksRead, holdsResets } = options;
  return tidings.shared(
    fragment,
    ["feed", source, filter, marksRead, holdsResets],
    (name) => new Timeline(tidings, name, fragment, options),
  ) as never;
}
