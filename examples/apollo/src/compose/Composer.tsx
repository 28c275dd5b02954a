import { useReactiveVar } from "@apollo/client/react";
import { ImagePlus } from "lucide-react";
import { useEffect, useRef, type ReactNode, type SyntheticEvent } from "react";

import type { Audience, CommentPolicy } from "../generated/graphql";
import { AUDIENCES, COMMENT_POLICIES } from "../posts/audiences";
import { useInstance } from "../state/session";
import { closeDialog, openDialog } from "../ui/Dialog";
import { FileButton } from "../ui/FileButton";
import { Options } from "../ui/Form";
import { choices, t, type Word } from "../words";
import { discard, drafts, keyOf, onScreen, revise, type Draft, type Target } from "./drafts";
import { Previews } from "./Previews";
import { cancel, flights, send } from "./sending";
import { TextBox } from "./TextBox";
import { attach, uploading } from "./uploads";

const GRAPHEMES = new Intl.Segmenter();

const LABELS: Record<Target["kind"], { title: Word; prompt: Word; action: Word }> = {
  post: { title: "newPost", prompt: "prompt", action: "publish" },
  repost: { title: "repost", prompt: "repostPrompt", action: "repost" },
  comment: { title: "reply", prompt: "commentPrompt", action: "send" },
  edit: { title: "edit", prompt: "prompt", action: "save" },
};

/** `context` shows what is being answered. */
export function openComposer(blank: Draft, context?: ReactNode): void {
  const body = (
    <>
      {context}
      <Composer blank={blank} onEnd={closeDialog} />
    </>
  );
  openDialog(t(LABELS[blank.target.kind].title), body, () => cancel(blank));
}

/** Shows the stored draft for `blank`'s target, or else starts from `blank`. */
export function Composer({ blank, onEnd }: { blank: Draft; onEnd?: () => void }): ReactNode {
  const { maxPostLength, maxUploadBytes } = useInstance();
  const key = keyOf(blank);
  const draft = useReactiveVar(drafts)[key] ?? blank;
  const isSending = Boolean(useReactiveVar(flights)[key] ?? draft.isSending);
  const isUploading = useReactiveVar(uploading)[key] > 0;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    onScreen([...onScreen(), key]);
    return () => void onScreen(onScreen().toSpliced(onScreen().indexOf(key), 1));
  }, [key]);

  const { target, content, pictures, problem } = draft;
  const isRepost = target.kind === "repost" || (target.kind === "edit" && target.isRepost);
  const takesPictures = !isRepost && target.kind !== "comment";
  const length = [...GRAPHEMES.segment(content)].length;
  const isTooLong = length > maxPostLength;
  const hasSubstance = isRepost || Boolean(content.trim() || pictures.length);
  const canSend = hasSubstance && !isTooLong && !isUploading && !isSending;

  async function submit(): Promise<void> {
    if (canSend && (await send(draft)) && element.current) onEnd?.();
  }

  function takeFiles(event: SyntheticEvent, { files }: DataTransfer): void {
    if (!takesPictures || !files.length) return;
    event.preventDefault();
    if (!isSending) void attach(draft, [...files], maxUploadBytes);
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
      <TextBox
        label={t(LABELS[target.kind].prompt)}
        value={content}
        isLocked={isSending}
        onChange={(content) => revise(draft, { content })}
        onSend={submit}
      />
      <fieldset disabled={isSending}>
        <Previews draft={draft} />
      </fieldset>
      {problem && (
        <p className="problem" role="alert">
          {t(problem)}
        </p>
      )}
      <div className="row">
        <fieldset className="row" disabled={isSending}>
          {takesPictures && (
            <FileButton
              className="plain"
              aria-label={t("addPictures")}
              aria-busy={isUploading}
              multiple
              onFiles={(files) => attach(draft, files, maxUploadBytes)}
            >
              <ImagePlus />
            </FileButton>
          )}
          {(target.kind === "post" || target.kind === "repost") && <Reach draft={draft} />}
          {target.kind === "edit" && draft !== blank && (
            <button className="link" onClick={() => discard(draft)}>
              {t("undoChanges")}
            </button>
          )}
        </fieldset>
        <div className="row push">
          <span className={isTooLong ? "problem" : "quiet"}>
            {isUploading ? t("uploading") : length > 0 && `${length} / ${maxPostLength}`}
          </span>
          {(onEnd || isSending) && (
            <button
              onClick={() => {
                cancel(draft);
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
            {t(isSending ? "sending" : LABELS[target.kind].action)}
          </button>
        </div>
      </div>
    </div>
  );
}

function Reach({ draft }: { draft: Draft }): ReactNode {
  return (
    <>
      <select
        aria-label={t("audience")}
        value={draft.audience}
        onChange={({ target }) => revise(draft, { audience: target.value as Audience })}
      >
        <Options of={choices(AUDIENCES)} />
      </select>
      <select
        aria-label={t("commentPolicy")}
        value={draft.commentPolicy}
        onChange={({ target }) => revise(draft, { commentPolicy: target.value as CommentPolicy })}
      >
        <Options of={choices(COMMENT_POLICIES)} />
      </select>
    </>
  );
}
