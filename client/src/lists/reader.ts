import type { Tidings } from "../connect.js";
import { problemOf, type Problem } from "../failure.js";
import { Store, onAbort } from "../live.js";

const REFRESH_PAUSE_MS = 500;

export interface ReaderState {
  isLoaded: boolean;
  /** Why the last request failed. What was loaded before stays. */
  problem?: Problem;
  /** Repeats that request. */
  retry(): Promise<void>;
  /** Reads it again soon, in place. */
  refresh(): void;
}

export interface ReaderOptions {
  /** Only the reader has it read again. For rankings and searches, whose order would shift. */
  isSnapshot?: boolean;
}

type Work = (signal: AbortSignal) => Promise<unknown>;

/** Something that is read from the server, one request at a time. */
export abstract class Reader<State extends ReaderState> extends Store<State> {
  protected isLoaded = false;
  private failed?: { problem: Problem; work: Work };
  private queue = Promise.resolve();
  private timer?: ReturnType<typeof setTimeout>;
  private readAt = 0;

  constructor(
    protected tidings: Tidings,
    private reading: ReaderOptions,
  ) {
    super();
  }

  protected abstract load(signal: AbortSignal): Promise<void>;

  protected reread(signal: AbortSignal): Promise<void> {
    return this.load(signal);
  }

  protected start(signal: AbortSignal): void {
    const refresh = (): void => {
      if (!this.isLoaded || !this.reading.isSnapshot) this.refresh();
    };
    const { visit } = this;
    onAbort(signal, this.tidings.refreshes.add(refresh));
    onAbort(
      signal,
      onAbort(this.tidings.closing.signal, () => visit?.abort()),
    );
    onAbort(signal, () => this.cancelRefresh());
    this.failed = undefined;
    if (this.isLoaded) refresh();
    else void this.inTurn(async (signal) => this.isLoaded || this.load(signal));
  }

  protected common(): ReaderState {
    const { isLoaded, retry, refresh } = this;
    return { isLoaded, problem: this.failed?.problem, retry, refresh };
  }

  /** Never rejects. A failure goes in the state, unless `isQuiet` and there is something to show. */
  protected inTurn(work: Work, isQuiet = false): Promise<void> {
    const { signal } = this.visit ?? this.tidings.closing;
    return (this.queue = this.queue.then(async () => {
      const hadData = this.isLoaded;
      try {
        if (signal.aborted) return;
        await work(signal);
        if (!isQuiet || !hadData) this.failed = undefined;
      } catch (error) {
        if (!signal.aborted && !(isQuiet && hadData)) this.fail(error, work);
      }
      this.changed();
    }));
  }

  protected fail = (error: unknown, work: Work = (signal) => this.load(signal)): void => {
    this.failed = { problem: problemOf(error), work };
    this.changed();
  };

  protected cancelRefresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** However many calls come while one is waiting, one more read follows. */
  protected refresh = (): void => {
    const timer = (this.timer ??= setTimeout(
      () => {
        void this.inTurn(async (signal) => {
          if (this.timer !== timer) return;
          this.timer = undefined;
          this.readAt = Date.now();
          await (this.isLoaded ? this.reread(signal) : this.load(signal));
        }, true);
      },
      Date.now() - this.readAt < REFRESH_PAUSE_MS ? REFRESH_PAUSE_MS : 0,
    ));
  };

  private retry = (): Promise<void> =>
    this.inTurn(this.failed?.work ?? ((signal) => this.load(signal)));
}
