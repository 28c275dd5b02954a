import type { Tidings } from "../connect.js";
import { failure, problemOf, type Problem } from "../failure.js";
import { Store, onAbort, type Live } from "../live.js";
import { keyOf, unsent, type Draft, type Target, type Writing } from "./drafts.js";
import { outboxOf, type Outbox, type Outcome } from "./outbox.js";
import { upload, type FileSource } from "./upload.js";

const MOST_ATTACHMENTS = 18;

/** A file that a draft is waiting for. One that has failed stays until its writer decides. */
export interface PendingFile {
  key: number;
  file: FileSource;
  /** From 0 to 1, and once more while it `isConverting`. */
  progress: number;
  isConverting?: boolean;
  problem?: Problem;
  retry(): void;
  /** Leaves it out. */
  cancel(): void;
}

export interface Composer extends Writing {
  target: Target;
  /** There is a draft, which is shown in place of `initial`. */
  isBegun: boolean;
  isSending: boolean;
  /** It has something to send, and waits for no file. The server has been reached at least once. */
  canSend: boolean;
  /** Why the last send failed. */
  problem?: Problem;
  files: PendingFile[];
  setContent(content: string): void;
  revise(change: Partial<Writing>): void;
  /** Uploads them one after another, so that they keep their order. For videos, give the `upload` of `tidings-client/video`. */
  attach(files: ArrayLike<FileSource>, uploader?: typeof upload): Promise<void>;
  /** Tries until there is an answer, and has one effect. It gives nothing unless `canSend`. */
  send(): Promise<Outcome | undefined>;
  /** Stops a send, and takes back what got through. The text stays. */
  cancel(): void;
  discard(): void;
}

let fileCount = 0;

class DraftComposer extends Store<Composer> {
  private outbox: Outbox;
  private key: string;

  constructor(
    private tidings: Tidings,
    private blank: Draft,
  ) {
    super();
    [this.outbox, this.key] = [outboxOf(tidings), keyOf(blank.target)];
  }

  private get draft(): Draft {
    return this.outbox.drafts.all[this.key] ?? this.blank;
  }

  private get files(): PendingFile[] {
    return this.outbox.files[this.key] ?? [];
  }

  private set files(files: PendingFile[]) {
    this.outbox.files[this.key] = files;
    this.outbox.changes.tell();
  }

  protected start(signal: AbortSignal): void {
    onAbort(signal, this.outbox.changes.add(this.changed));
    this.outbox.showUntil(this.key, signal);
  }

  protected describe(): Composer {
    const { draft, files } = this;
    const { content, attachments, poll, problem, state } = draft;
    const { target } = this.blank;
    const isRepost = target.kind === "repost" || (target.kind === "edit" && target.isRepost);
    const hasSubstance = Boolean(isRepost || content.trim() || attachments.length || poll);
    const isSending = state === "sending";
    return {
      ...unsent(draft),
      target,
      problem,
      files,
      isSending,
      isBegun: draft !== this.blank,
      canSend: this.outbox.isReady && hasSubstance && !isSending && !files.length,
      ...this.actions,
    };
  }

  private actions = {
    setContent: (content: string): void => this.actions.revise({ content }),
    // While it is being sent, a change would silently take the send back.
    revise: (change: Partial<Writing>): void => {
      if (!this.draft.state) this.outbox.put(this.blank.target, { ...this.draft, ...change });
    },
    attach: async (given: ArrayLike<FileSource>, uploader = upload): Promise<void> => {
      if (this.draft.state) return;
      for (const send of Array.from(given, (file) => this.enqueue(file, uploader))) await send();
    },
    send: async (): Promise<Outcome | undefined> => {
      if (!this.outbox.isReady) await this.outbox.open().catch(() => {});
      return this.describe().canSend ? this.outbox.send(this.key, this.draft) : undefined;
    },
    cancel: (): void => {
      if (this.draft.state || this.draft.problem) this.outbox.put(this.blank.target, this.draft);
    },
    discard: (): void => {
      for (const file of this.files) file.cancel();
      this.outbox.put(this.blank.target);
    },
  };

  private enqueue(file: FileSource, uploader: typeof upload): () => Promise<void> {
    const [key, request] = [fileCount++, new AbortController()];
    const { signal } = request;
    const forget = onAbort(this.tidings.closing.signal, () => request.abort());
    const update = (change: Partial<PendingFile>): void => {
      this.files = this.files.map((it) => (it.key === key ? { ...it, ...change } : it));
    };
    const onProgress = (progress: number, isConverting?: boolean): void =>
      update({ progress, isConverting, problem: undefined });
    const cancel = (): void => {
      request.abort();
      forget();
      this.files = this.files.filter((it) => it.key !== key);
    };
    const send = async (): Promise<void> => {
      if (signal.aborted) return;
      onProgress(0);
      try {
        if (this.draft.attachments.length >= MOST_ATTACHMENTS)
          throw failure("Upload", "TOO_LONG", { field: "attachments", limit: MOST_ATTACHMENTS });
        const attachment = {
          ...(await uploader(this.tidings, file, { signal, onProgress })),
          alt: "",
        };
        if (!signal.aborted)
          this.actions.revise({ attachments: [...this.draft.attachments, attachment] });
        cancel();
      } catch (error) {
        update({ problem: problemOf(error) });
      }
    };
    const retry = (): void => void (this.files.find((it) => it.key === key)?.problem && send());
    this.files = [...this.files, { key, file, progress: 0, retry, cancel }];
    return send;
  }
}

/** Shows the stored draft for the target, or else starts from `initial`. */
export function composer(
  tidings: Tidings,
  target: Target = { kind: "post" },
  initial?: Partial<Writing>,
): Live<Composer> {
  const blank: Writing = {
    content: "",
    attachments: [],
    audience: "PUBLIC",
    commentPolicy: "EVERYONE",
  };
  return tidings.shared(
    undefined,
    ["composer", target, initial],
    () => new DraftComposer(tidings, { ...blank, ...initial, target }),
  );
}
