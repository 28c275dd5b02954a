// What is being written. A draft is stored from its first letter until the server has taken it.

import type { Storage } from "../connect.js";
import type { Problem } from "../failure.js";
import type { AttachmentKind, Audience, CommentPolicy } from "../generated/graphql.js";

export type Target =
  | { kind: "post"; communityId?: string }
  | { kind: "repost"; postId: string }
  | { kind: "comment"; postId: string; replyToId?: string }
  | { kind: "edit"; postId: string; isRepost?: boolean };

export interface Attachment {
  kind: AttachmentKind;
  url: string;
  thumbnailUrl: string | null;
  width: number | null;
  height: number | null;
  alt: string;
  durationSeconds?: number | null;
}

export interface PollDraft {
  /** An edit changes only these. */
  options: string[];
  maxChoices?: number;
  /** How long it stays open once the post is published: a day by default. */
  seconds?: number;
}

/** What would be sent. */
export interface Writing {
  content: string;
  attachments: Attachment[];
  audience: Audience;
  commentPolicy: CommentPolicy;
  poll?: PollDraft;
  /** Schedules a new post for this ISO 8601 time. */
  publishAt?: string;
}

export interface Draft extends Writing {
  target: Target;
  /** Set while a try may have been stored. */
  idempotencyKey?: string;
  /** When that key was made. A poll's end counts from it, so that every try is the same. */
  sentAt?: number;
  /** A cancelled send is kept until the server has said what became of it. */
  state?: "sending" | "cancelled";
  problem?: Problem;
}

export function keyOf(target: Target): string {
  const {
    kind,
    communityId = "",
    postId = communityId,
    replyToId = "",
  } = target as { kind: string } & Record<string, string>;
  return `${kind} ${postId} ${replyToId}`;
}

export const unsent = (draft: Draft): Draft => ({
  ...draft,
  idempotencyKey: undefined,
  state: undefined,
  problem: undefined,
});

/** The entry that takes a draft back, if a try of it may have got through. */
export function cancelling(draft?: Draft): [key: string, Draft][] {
  if (!draft?.idempotencyKey) return [];
  return [
    [`cancelled ${draft.idempotencyKey}`, { ...draft, state: "cancelled", problem: undefined }],
  ];
}

type Drafts = Record<string, Draft>;

function changed(drafts: Drafts, key: string, draft?: Draft): Drafts {
  const rest = Object.entries(drafts).filter(([other]) => other !== key);
  return Object.fromEntries(draft ? [...rest, [key, draft]] : rest);
}

/** One viewer's drafts. Each write changes one draft of what is stored, so tabs keep each other's. */
export class DraftStore {
  all: Drafts = {};
  /** Resolves when every change so far is stored. */
  saved = Promise.resolve();
  private place?: string;
  private unsaved = 0;

  constructor(
    private storage: Storage | undefined,
    private onChange: () => void,
  ) {}

  /** Until then, what is typed is only in memory. It joins what was stored, and replaces nothing. */
  async open(place: string): Promise<void> {
    const stored = await this.read(place);
    const typed = { ...this.all };
    for (const [key, draft] of Object.entries(typed)) {
      const old = stored[key];
      if (!old) continue;
      const attachments = [...old.attachments, ...draft.attachments];
      typed[key] = { ...draft, ...unsent(old), content: old.content + draft.content, attachments };
      Object.assign(typed, Object.fromEntries(cancelling(old)));
    }
    [this.all, this.place] = [{ ...stored, ...typed }, place];
    if (Object.keys(typed).length) this.save((now) => ({ ...now, ...typed }));
  }

  set(key: string, draft?: Draft): void {
    this.all = changed(this.all, key, draft);
    this.save((stored) => changed(stored, key, draft));
    this.onChange();
  }

  clear(): void {
    this.all = {};
    this.save(() => ({}));
    this.onChange();
  }

  /** Takes what another tab has written. */
  async reread(): Promise<void> {
    const { place, all } = this;
    if (!place || !this.storage || this.unsaved) return;
    const stored = await this.read(place);
    if (this.all !== all || JSON.stringify(stored) === JSON.stringify(all)) return;
    this.all = stored;
    this.onChange();
  }

  private async read(place: string): Promise<Drafts> {
    try {
      return JSON.parse((await this.storage?.getItem(place)) ?? "") ?? {};
    } catch {
      return {};
    }
  }

  private save(change: (stored: Drafts) => Drafts): void {
    const { place, storage } = this;
    if (!place || !storage) return;
    this.unsaved += 1;
    this.saved = this.saved.then(async () => {
      const drafts = change(await this.read(place));
      try {
        await (Object.keys(drafts).length
          ? storage.setItem(place, JSON.stringify(drafts))
          : storage.removeItem(place));
        this.unsaved -= 1;
      } catch {
        // The storage is full. The change stays unsaved, so that no reading undoes it.
      }
    });
  }
}
