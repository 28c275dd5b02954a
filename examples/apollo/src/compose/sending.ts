// Sends drafts. It is outside the pages, so it goes on when the writer leaves one.

import { makeVar } from "@apollo/client";

import { Refusal, type Connection } from "../apollo";
import {
  CreateCommentDocument,
  CreatePostDocument,
  DeleteCommentDocument,
  DeletePostDocument,
  EditPostDocument,
  HomeDocument,
  RepostDocument,
} from "../generated/graphql";
import { changeFeed } from "../lists/feedCache";
import { refreshScreen } from "../state/fresh";
import { setOpened } from "../state/opened";
import { api } from "../state/session";
import { without } from "../state/stored";
import { toast } from "../ui/Toasts";
import { t } from "../words";
import { wordFor } from "../words/explain";
import { discard, drafts, keyOf, latest, update, type Draft } from "./drafts";

/** What this tab is sending, by each draft's key. */
export const flights = makeVar<Record<string, AbortController>>({});

/** `randomUUID` is missing on plain HTTP. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Resolves to false if it was cancelled too late to stop it, and so has been deleted again. */
async function publish(
  { act, client }: Connection,
  draft: Draft,
  signal: AbortSignal,
): Promise<boolean> {
  const { target, content, audience, commentPolicy, idempotencyKey } = draft;
  const text = { content, idempotencyKey };
  const attachments = draft.pictures.map(({ kind, url, width, height, alt }) => {
    return { kind, url, width, height, alt };
  });

  if (target.kind === "edit") {
    const input = {
      ...text,
      postId: target.postId,
      attachments: target.isRepost ? null : attachments,
    };
    await act(EditPostDocument, { input }, signal);
    return true;
  }
  if (target.kind === "comment") {
    const input = { ...text, postId: target.postId, replyToId: target.replyToId };
    const { comment } = await act(CreateCommentDocument, { input }, signal);
    if (signal.aborted) return act(DeleteCommentDocument, { id: comment!.id }).then(() => false);
    if (target.replyToId) setOpened(`replies ${target.replyToId}`, true);
    return true;
  }
  const post = { ...text, audience, commentPolicy };
  const { edge } = await (target.kind === "post"
    ? act(CreatePostDocument, { input: { ...post, attachments } }, signal)
    : act(RepostDocument, { input: { ...post, postId: target.postId } }, signal));
  if (signal.aborted) return act(DeletePostDocument, { id: edge!.node.id }).then(() => false);
  changeFeed(client, HomeDocument, {}, (edges) => [edge!, ...edges]);
  return true;
}

/** Resolves to whether the server has taken it. Otherwise the draft stays, and says why. */
export async function send(draft: Draft): Promise<boolean> {
  const key = keyOf(draft);
  if (flights()[key]) return false;
  const flight = new AbortController();
  flights({ ...flights(), [key]: flight });
  const idempotencyKey = latest(draft).idempotencyKey ?? newKey();
  update(draft, { idempotencyKey, isSending: true, problem: undefined });

  // Another tab may have sent it meanwhile, and begun a new draft in its place.
  const isSame = (): boolean => drafts()[key]?.idempotencyKey === idempotencyKey;
  function keep(change: Partial<Draft>): false {
    if (isSame()) update(draft, { isSending: false, ...change });
    return false;
  }
  function finish(message: string): true {
    if (isSame()) discard(draft);
    toast(message);
    refreshScreen();
    return true;
  }

  try {
    const stands = await publish(api, latest(draft), flight.signal);
    return stands ? finish(t("sent")) : keep({ idempotencyKey: undefined });
  } catch (error) {
    if (error instanceof Refusal && error.code === "HELD_FOR_REVIEW") return finish(t(error.code));
    return keep({ problem: flight.signal.aborted ? undefined : wordFor(error) });
  } finally {
    flights(without(flights(), key));
  }
}

export function cancel(draft: Draft): void {
  flights()[keyOf(draft)]?.abort();
  if (latest(draft).isSending) update(draft, { isSending: false });
}

// Cancelling in one tab stops the tab that is sending.
addEventListener("storage", () => {
  for (const [key, flight] of Object.entries(flights()))
    if (drafts()[key]?.isSending === false) flight.abort();
});

/** Goes on with what a reload interrupted. The idempotency key makes that safe. */
export function resumeSending(authorId: string): void {
  for (const draft of Object.values(drafts()))
    if (draft.authorId === authorId && draft.isSending) void send(draft);
}
