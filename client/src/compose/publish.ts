import type { Tidings } from "../connect.js";
import {
  CreateCommentDocument,
  CreatePostDocument,
  EditPostDocument,
  RepostDocument,
  TakeBackCommentDocument,
  TakeBackPostDocument,
  WithdrawDocument,
  type PollInput,
} from "../generated/graphql.js";
import type { Draft } from "./drafts.js";

const DAY_SECONDS = 86_400;

/** Sends a draft, and gives what would undo it. The same key again only finds what it made. */
export async function publish(
  tidings: Tidings,
  draft: Draft,
  signal?: AbortSignal,
): Promise<(() => Promise<unknown>) | undefined> {
  const { target, content, audience, commentPolicy, publishAt, idempotencyKey } = draft;
  const [text, options] = [{ content, idempotencyKey }, { signal }];
  const attachments = draft.attachments.map(({ kind, url, thumbnailUrl, width, height, alt }) => {
    return { kind, url, thumbnailUrl, width, height, alt };
  });

  if (target.kind === "edit") {
    const input = {
      ...text,
      postId: target.postId,
      attachments: target.isRepost ? null : attachments,
      pollOptions: draft.poll?.options,
    };
    await tidings.act(EditPostDocument, { input }, options);
    return;
  }
  if (target.kind === "comment") {
    const input = { ...text, postId: target.postId, replyToId: target.replyToId };
    const { comment } = await tidings.act(CreateCommentDocument, { input }, options);
    return () => tidings.act(TakeBackCommentDocument, { id: comment!.id });
  }
  const input = { ...text, audience, commentPolicy };
  const takeBack = (id: string) => () => tidings.act(TakeBackPostDocument, { id });
  if (target.kind === "repost") {
    const repost = { ...input, postId: target.postId };
    return takeBack((await tidings.act(RepostDocument, { input: repost }, options)).post!.id);
  }
  const { communityId } = target;
  const { post, submission } = await tidings.act(
    CreatePostDocument,
    { input: { ...input, attachments, communityId, publishAt, poll: pollOf(draft) } },
    options,
  );
  return post ? takeBack(post.id) : () => withdraw(tidings, submission!.id);
}

function pollOf({ poll, publishAt, sentAt }: Draft): PollInput | undefined {
  if (!poll) return;
  const { options, maxChoices, seconds = DAY_SECONDS } = poll;
  const endsAt = new Date(+new Date(publishAt ?? sentAt!) + seconds * 1000).toJSON();
  return { options, maxChoices, endsAt };
}

/** Takes back a submission of the viewer's that is scheduled, has failed, or waits for review. */
export const withdraw = (tidings: Tidings, id: string): Promise<unknown> =>
  tidings.act(WithdrawDocument, { id });
