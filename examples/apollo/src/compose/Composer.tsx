import { ChartBar, Clock, ImagePlus } from "lucide-react";
import { useRef, useState, type ReactNode, type SyntheticEvent } from "react";
import { composer, type Composer as Draft, type Target, type Writing } from "tidings-client";
import { useComposer } from "tidings-client/react";
import { upload } from "tidings-client/video";

import type { Audience, CommentPolicy } from "../generated/graphql";
import { AUDIENCES, COMMENT_POLICIES } from "../posts/audiences";
import { api, useInstance } from "../state/session";
import { closeDialog, openDialog } from "../ui/Dialog";
import { FileButton } from "../ui/FileButton";
import { Kept, Options } from "../ui/Form";
import { choices, t, type Word } from "../words";
import { describe } from "../words/explain";
import { PendingFiles } from "./PendingFiles";
import { NEW_POLL, PollFields } from "./PollFields";
import { Previews } from "./Previews";
import { Schedule, inAnHour } from "./Schedule";
import { TextBox } from "./TextBox";

const GRAPHEMES = new Intl.Segmenter();

const LABELS: Record<Target["kind"], { title: Word; prompt: Word; action: Word }> = {
  post: { title: "newPost", prompt: "prompt", action: "publish" },
  repost: { title: "repost", prompt: "repostPrompt", action: "repost" },
  comment: { title: "reply", prompt: "commentPrompt", action: "send" },
  edit: { title: "edit", prompt: "prompt", action: "save" },
};

/** An address's query is a pass, which changes. */
const isSameAs =
  (one: { url: string }) =>
  (other: { url: string }): boolean =>
    one.url.split("?")[0] === other.url.split("?")[0];

/** `context` shows what is being answered. */
export function openComposer(
  target: Target,
  initial?: Partial<Writing>,
  context?: ReactNode,
): void {
  const body = (
    <>
      {context}
      <Composer target={target} initial={initial} onEnd={closeDialog} />
    </>
  );
  openDialog(t(LABELS[target.kind].title), body, () => {
    const { isSending, cancel } = composer(api, target).get();
    if (isSending) cancel();
  });
}

interface Props {
  target: Target;
  initial?: Partial<Writing>;
  onEnd?: () => void;
}

export function Composer({ target, initial, onEnd }: Props): ReactNode {
  const { maxPostLength, acceptsVideo } = useInstance();
  const draft = useComposer(target, initial);
  const { content, attachments, problem, isSending, isBegun, discard } = draft;
  const element = useRef<HTMLDivElement>(null);
  // In a dialog, text from an earlier visit would pass for what is there now.
  const [isResumed, setResumed] = useState(Boolean(onEnd) && isBegun && !problem);

  const isRepost = target.kind === "repost" || (target.kind === "edit" && target.isRepost);
  const takesPictures = !isRepost && target.kind !== "comment";
  const dropsPicture = initial?.attachments?.some((old) => !attachments.some(isSameAs(old)));
  const length = [...GRAPHEMES.segment(content)].length;
  const isTooLong = length > maxPostLength;
  const canSend = draft.canSend && !isTooLong;

  async function submit(): Promise<void> {
    const outcome = canSend && (await draft.send());
    const isTaken = outcome === "sent" || outcome === "scheduled" || outcome === "held";
    if (isTaken && element.current) onEnd?.();
  }

  function takeFiles(event: SyntheticEvent, given: DataTransfer): void {
    if (!takesPictures || !given.files.length) return;
    event.preventDefault();
    void draft.attach(given.files, upload);
  }

  return (
    <div
      ref={element}
      className="composer"
      // Office programs copy text together with a picture of it.
      onPaste={(event) =>
        event.clipboardData.getData("text/rtf") || takeFiles(event, event.clipboardData)
      }
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
    >
      {isResumed && !isSending && (
        <Kept
          discard={() => {
            discard();
            setResumed(false);
          }}
        />
      )}
      <TextBox
        label={t(LABELS[target.kind].prompt)}
        value={content}
        isLocked={isSending}
        onChange={draft.setContent}
        onSend={submit}
      />
      <fieldset className="stack" disabled={isSending}>
        <Previews draft={draft} />
        <PollFields draft={draft} />
        <Schedule draft={draft} />
      </fieldset>
      <PendingFiles files={draft.files} />
      {dropsPicture && <p className="quiet">{t("historyKeeps")}</p>}
      {problem && (
        <p className="problem" role="alert">
          {describe(problem)}
        </p>
      )}
      <div className="row">
        <fieldset className="row" disabled={isSending}>
          {takesPictures && (
            <FileButton
              className="plain"
              aria-label={t(acceptsVideo ? "addMedia" : "addPictures")}
              takesVideos={acceptsVideo}
              multiple
              onFiles={(files) => draft.attach(files, upload)}
            >
              <ImagePlus />
            </FileButton>
          )}
          {target.kind === "post" && <Extras draft={draft} />}
          {(target.kind === "post" || target.kind === "repost") && <Reach draft={draft} />}
          {target.kind === "edit" && isBegun && !isResumed && (
            <button className="link" onClick={discard}>
              {t("undoChanges")}
            </button>
          )}
        </fieldset>
        <div className="row push">
          <span className={isTooLong ? "problem" : "quiet"}>
            {length > 0 && `${length} / ${maxPostLength}`}
          </span>
          {(onEnd || isSending) && (
            <button
              onClick={() => {
                if (isSending) draft.cancel();
                // A new post's dialog shares its draft with the box on the home page.
                else if (target.kind !== "post") discard();
                onEnd?.();
              }}
            >
              {t("cancel")}
            </button>
          )}
          <button
            className="primary"
            aria-disabled={!canSend}
            aria-busy={isSending}
            onClick={submit}
          >
            {t(isSending ? "sending" : draft.publishAt ? "schedule" : LABELS[target.kind].action)}
          </button>
        </div>
      </div>
    </div>
  );
}

function Extras({ draft }: { draft: Draft }): ReactNode {
  const { poll, publishAt, revise } = draft;
  return (
    <>
      <button
        className="plain"
        aria-label={t("addPoll")}
        aria-pressed={Boolean(poll)}
        onClick={() => revise({ poll: poll ? undefined : NEW_POLL })}
      >
        <ChartBar />
      </button>
      <button
        className="plain"
        aria-label={t("later")}
        aria-pressed={Boolean(publishAt)}
        onClick={() => revise({ publishAt: publishAt ? undefined : inAnHour() })}
      >
        <Clock />
      </button>
    </>
  );
}

function Reach({ draft }: { draft: Draft }): ReactNode {
  return (
    <>
      {/* A community decides who reads it. */}
      {!("communityId" in draft.target) && (
        <select
          aria-label={t("audience")}
          value={draft.audience}
          onChange={({ target }) => draft.revise({ audience: target.value as Audience })}
        >
          <Options of={choices(AUDIENCES)} />
        </select>
      )}
      <select
        aria-label={t("commentPolicy")}
        value={draft.commentPolicy}
        onChange={({ target }) => draft.revise({ commentPolicy: target.value as CommentPolicy })}
      >
        <Options of={choices(COMMENT_POLICIES)} />
      </select>
    </>
  );
}
