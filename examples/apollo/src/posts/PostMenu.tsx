import { Lock, MessageCircleOff, Pencil, Pin } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "tidings-client/react";

import { moderates } from "../communities/Summary";
import { openComposer } from "../compose/Composer";
import {
  CommunityPinsDocument,
  PinInCommunityDocument,
  UnpinInCommunityDocument,
  DeletePostDocument,
  OwnPostDocument,
  PinDocument,
  RemovePostDocument,
  ReportPostDocument,
  RestrictPostDocument,
  SetCommentPolicyDocument,
  UnpinDocument,
  type FullPostFragment,
} from "../generated/graphql";
import { Remove, Report } from "../moderation/actions";
import { Quote } from "../people/Person";
import { useMember } from "../state/session";
import { Action } from "../ui/Action";
import { Delete } from "../ui/Delete";
import { Field } from "../ui/Form";
import { choices, t } from "../words";
import { AUDIENCES, COMMENT_POLICIES } from "./audiences";
import { textOf } from "./Text";

export function PostMenu({ post }: { post: FullPostFragment }): ReactNode {
  const viewer = useMember();
  const subject = <Quote user={post.author} text={textOf(post)} />;
  const isOwn = post.author?.id === viewer.id;
  return (
    <>
      {isOwn ? (
        <OwnPostMenu post={post} subject={subject} />
      ) : (
        <Report mutation={ReportPostDocument} id={post.id} subject={subject} />
      )}
      {post.community && <InCommunity id={post.community.id} post={post} subject={subject} />}
      {!isOwn && viewer.isModerator && (
        <Remove mutation={RemovePostDocument} label="removePost" id={post.id} subject={subject} />
      )}
    </>
  );
}

/** What its community's moderators can do. */
function InCommunity({
  id,
  post,
  subject,
}: {
  id: string;
  post: FullPostFragment;
  subject: ReactNode;
}): ReactNode {
  const viewer = useMember();
  const community = useRead(CommunityPinsDocument, { id }).data?.community;
  if (!moderates(community)) return null;
  const isPinned = community?.pinnedPosts.some((pinned) => pinned.id === post.id);
  return (
    <>
      <Action
        mutation={isPinned ? UnpinInCommunityDocument : PinInCommunityDocument}
        variables={{ id: post.id }}
        done={t("done")}
      >
        <Pin /> {t(isPinned ? "unpinInCommunity" : "pinInCommunity")}
      </Action>
      {post.author?.id !== viewer.id && !viewer.isModerator && (
        <Remove mutation={RemovePostDocument} label="removePost" id={post.id} subject={subject} />
      )}
    </>
  );
}

function OwnPostMenu({ post, subject }: { post: FullPostFragment; subject: ReactNode }): ReactNode {
  const { id } = post;
  // Asked for only now, since no card shows it.
  const { data } = useRead(OwnPostDocument, { id });
  const isPinned = data?.viewer?.pinnedPosts.some((pinned) => pinned.id === id);
  const commentPolicy = data?.post?.commentPolicy ?? "EVERYONE";
  const narrower = AUDIENCES.slice(
    post.audience === "MEMBERS" ? -1 : AUDIENCES.indexOf(post.audience) + 1,
  );
  const target = { kind: "edit", postId: id, isRepost: Boolean(post.srcPost) } as const;
  const poll = post.poll ? { options: post.poll.options.map(({ text }) => text) } : undefined;
  return (
    <>
      <button
        // A vote fixes the question and the options.
        disabled={Boolean(post.poll?.voterCount)}
        onClick={() =>
          openComposer(target, { content: textOf(post), attachments: post.attachments, poll })
        }
      >
        <Pencil /> {t("edit")}
      </button>
      <Action
        mutation={isPinned ? UnpinDocument : PinDocument}
        variables={{ id }}
        disabled={!data}
        done={t("done")}
      >
        <Pin /> {t(isPinned ? "unpin" : "pin")}
      </Action>
      <Action
        mutation={SetCommentPolicyDocument}
        variables={{ id, commentPolicy }}
        disabled={!data}
        done={t("saved")}
        ask={{
          title: t("commentPolicy"),
          answer: t("save"),
          body: (
            <Field
              name="commentPolicy"
              label={t("comments")}
              initial={commentPolicy}
              options={choices(COMMENT_POLICIES)}
            />
          ),
        }}
      >
        <MessageCircleOff /> {t("commentPolicy")}
      </Action>
      {narrower.length > 0 && (
        <Action
          mutation={RestrictPostDocument}
          variables={{ id, audience: narrower[0] }}
          ask={{
            title: t("restrict"),
            answer: t("save"),
            body: (
              <Field
                name="audience"
                label={t("audience")}
                hint={t("restrictHint")}
                options={choices(narrower)}
              />
            ),
          }}
        >
          <Lock /> {t("restrict")}
        </Action>
      )}
      <Delete mutation={DeletePostDocument} id={id} subject={subject} />
    </>
  );
}
