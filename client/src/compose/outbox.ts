// Sends drafts. It belongs to the connection, so it goes on when the writer leaves the screen.

import type { Tidings } from "../connect.js";
import { problemOf, type Problem } from "../failure.js";
import { CancelSendDocument } from "../generated/graphql.js";
import { Listeners, Store, onAbort, type Live } from "../live.js";
import type { PendingFile } from "./composer.js";
import { DraftStore, cancelling, keyOf, unsent, type Draft, type Target } from "./drafts.js";
import { publish } from "./publish.js";

/**
 * "held" waits for a moderator. "too late" is a cancelled send that got through and cannot be undone,
 * such as an edit.
 */
export type Outcome = "sent" | "scheduled" | "held" | "failed" | "cancelled" | "too late";

export interface OutboxState {
  /** The stored drafts have been read. */
  isReady: boolean;
  /** What is on its way or has failed, while no composer shows it. */
  unsent: Draft[];
  /** Cancelled sends, which others may see until the server has been reached. */
  takingBack: Draft[];
  /** Calls back as each send is settled, also one that began before a restart. */
  onOutcome(listener: (event: { outcome: Outcome; draft: Draft }) => void): () => void;
}

const newKey = (): string =>
  [Date.now(), Math.random(), Math.random()].map((it) => it.toString(36)).join("");

export class Outbox extends Store<OutboxState> {
  readonly changes = new Listeners();
  readonly drafts: DraftStore;
  /** Each draft's files, by its key. They go on when its composer leaves the screen. */
  readonly files: Record<string, PendingFile[]> = {};
  /** The keys of the drafts that have a composer on screen. */
  private shown: string[] = [];
  private outcomes = new Listeners<{ outcome: Outcome; draft: Draft }>();
  /** What this connection is sending or taking back. */
  private flights = new Map<string, AbortController>();
  private opening?: Promise<void>;
  isReady = false;

  constructor(private tidings: Tidings) {
    super();
    this.drafts = new DraftStore(tidings.options.storage, this.changes.tell);
    this.changes.add(() => {
      // Another tab has cancelled it, or sent it.
      for (const [key, flight] of this.flights)
        if (!this.drafts.all[key]?.state) this.stop(key, flight);
      this.changed();
    });
    onAbort(tidings.closing.signal, () => this.flights.forEach((flight) => flight.abort()));
  }

  protected describe(): OutboxState {
    const entries = Object.entries(this.drafts.all);
    const unseen = entries.filter(([key]) => !this.shown.includes(key)).map(([, draft]) => draft);
    return {
      isReady: this.isReady,
      unsent: unseen.filter(({ state, problem }) => state === "sending" || (!state && problem)),
      takingBack: unseen.filter(({ state }) => state === "cancelled"),
      onOutcome: this.outcomes.add,
    };
  }

  protected start(): void {
    this.open().catch(() => {});
  }

  /** Reads the viewer's drafts, and goes on with what a restart interrupted. */
  open(): Promise<void> {
    return (this.opening ??= this.load().catch((error) => {
      this.opening = undefined;
      const forget = this.tidings.refreshes.add(() => (forget(), this.start()));
      throw error;
    }));
  }

  /** Notes that a composer shows this draft, until the signal is aborted. */
  showUntil(key: string, signal: AbortSignal): void {
    this.start();
    this.shown.push(key);
    this.changed();
    onAbort(signal, () => {
      this.shown.splice(this.shown.indexOf(key), 1);
      this.changed();
    });
  }

  /** Replaces or discards a draft. A try of the old one that may have got through is taken back. */
  put(target: Target, draft?: Draft): void {
    const key = keyOf(target);
    const old = this.drafts.all[key];
    for (const [cancelled, sent] of cancelling(old)) {
      this.drafts.set(cancelled, sent);
      void this.takeBack(cancelled);
    }
    this.drafts.set(key, draft && unsent(draft));
  }

  async send(key: string, given: Draft): Promise<Outcome> {
    const flight = new AbortController();
    this.flights.set(key, flight);
    const idempotencyKey = given.idempotencyKey ?? newKey();
    const sentAt = given.idempotencyKey ? given.sentAt : Date.now();
    const draft: Draft = { ...given, idempotencyKey, sentAt, state: "sending", problem: undefined };
    this.drafts.set(key, draft);

    let problem: Problem | undefined;
    try {
      // The key is stored first, or a restart could send the text again under another.
      await this.drafts.saved;
      await publish(this.tidings, draft, flight.signal);
    } catch (error) {
      problem = problemOf(error);
    }
    if (flight.signal.aborted) return "cancelled";
    this.stop(key, flight);
    const success = draft.publishAt ? "scheduled" : "sent";
    const outcome = !problem ? success : problem.code === "HELD_FOR_REVIEW" ? "held" : "failed";
    const failed = {
      ...draft,
      state: undefined,
      problem,
      idempotencyKey: problem?.isRefusal ? undefined : idempotencyKey,
    };
    // Another tab may have sent it meanwhile, and begun a new draft in its place.
    if (this.drafts.all[key]?.idempotencyKey === idempotencyKey)
      this.drafts.set(key, outcome === "failed" ? failed : undefined);
    this.outcomes.tell({ outcome, draft: failed });
    return outcome;
  }

  /** For signing out: the next person at the device could read them. */
  async erase(): Promise<void> {
    // Where they are stored depends on who the viewer is, which takes an answer to learn.
    if (this.isReady || this.tidings.status.get().isReachable) await this.open().catch(() => {});
    this.drafts.clear();
    await this.drafts.saved;
  }

  private async load(): Promise<void> {
    const { tidings, drafts } = this;
    const viewer = (await tidings.line.token()) && (await tidings.loadSession()).viewer;
    if (viewer) await drafts.open(`tidings drafts ${tidings.line.origin} ${viewer.id}`);
    const reread = (): void => void drafts.reread();
    const { signal } = tidings.closing;
    onAbort(signal, tidings.options.storage?.subscribe?.(reread) ?? tidings.refreshes.add(reread));
    this.isReady = true;
    for (const [key, draft] of Object.entries(drafts.all)) {
      if (draft.state)
        void (draft.state === "sending" ? this.send(key, draft) : this.takeBack(key));
    }
    this.changes.tell();
  }

  private stop(key: string, flight: AbortController): void {
    flight.abort();
    this.flights.delete(key);
  }

  /** A try may have got through, or be on its way. This stops it, or deletes what it made. */
  private async takeBack(key: string): Promise<void> {
    const { tidings } = this;
    const draft = this.drafts.all[key];
    this.flights.set(key, new AbortController());
    let outcome: Outcome = "cancelled";
    try {
      if (
        (await tidings.act(CancelSendDocument, { idempotencyKey: draft.idempotencyKey! })).wasSent
      ) {
        const undo = await publish(tidings, draft);
        await (undo ? undo() : (outcome = "too late"));
      }
    } catch (error) {
      const { isRefusal, code } = problemOf(error);
      if (!isRefusal) {
        // Such as a rate limit. It stays on show, and is tried again.
        const timer = setTimeout(() => this.drafts.all[key] && this.takeBack(key), 10_000);
        onAbort(tidings.closing.signal, () => clearTimeout(timer));
        return;
      }
      if (code !== "NOT_FOUND") outcome = "too late";
    }
    this.drafts.set(key);
    this.outcomes.tell({ outcome, draft });
  }
}

export const outboxOf = (tidings: Tidings): Outbox => (tidings.outbox ??= new Outbox(tidings));

/** Subscribe to it, or to any composer, for the sends that a restart interrupted to go on. */
export const outbox: (tidings: Tidings) => Live<OutboxState> = outboxOf;
