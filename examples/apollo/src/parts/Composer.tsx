import { skipToken, useQuery } from "@apollo/client/react";
import { use, useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";

import { SearchNamesDocument, type AttachmentInput } from "../generated/graphql";
import { Session, toast } from "../session";
import { t, type Word } from "../words";

export interface Draft {
  content: string;
  attachments: AttachmentInput[];
  idempotencyKey: string;
}

interface Props {
  action: Word;
  prompt?: Word;
  initial?: string;
  takesPictures?: boolean;
  mayBeEmpty?: boolean;
  send: (draft: Draft) => Promise<unknown>;
}

const GRAPHEMES = new Intl.Segmenter();
const BEING_TYPED = /(?:[@＠]|(?<!\S)[#＃])([^\s@＠#＃]{1,30})$/;

/** `randomUUID` is missing on plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function useSuggestions(typed: RegExpExecArray | null): string[] {
  const [query, setQuery] = useState<string>();
  const word = typed?.[1];
  useEffect(() => {
    const timer = setTimeout(() => setQuery(word), 150);
    return () => clearTimeout(timer);
  }, [word]);
  const { data } = useQuery(SearchNamesDocument, query ? { variables: { query } } : skipToken);
  if (!typed || !data || query !== word) return [];
  return /^[@＠]/.test(typed[0])
    ? data.searchUsers.nodes.map(({ name }) => `@${name}`)
    : data.searchTopics.nodes.map(({ title }) => `#${title}#`);
}

export function Composer({
  action,
  prompt = "prompt",
  initial = "",
  takesPictures,
  mayBeEmpty,
  send,
}: Props): ReactNode {
  const { maxPostLength } = use(Session).instance;
  const [content, setContent] = useState(initial);
  const [pictures, setPictures] = useState<string>();
  const [caret, setCaret] = useState(0);
  const [chosen, setChosen] = useState(0);
  const [problem, setProblem] = useState("");
  const failed = useRef<{ what: string; idempotencyKey: string }>(null);
  const listId = useId();

  const typed = BEING_TYPED.exec(content.slice(0, caret));
  const suggestions = useSuggestions(typed);
  const attachments = (pictures?.match(/\S+/g) ?? []).map((url) => ({ url }));
  const length = [...GRAPHEMES.segment(content)].length;
  const canSend =
    length <= maxPostLength && Boolean(mayBeEmpty || content.trim() || attachments.length);

  async function submit(): Promise<void> {
    if (!canSend) return;
    // A failed try may have been stored after all, so sending it again reuses its key.
    const what = JSON.stringify([content, attachments]);
    const idempotencyKey = failed.current?.what === what ? failed.current.idempotencyKey : newKey();
    failed.current = null;
    setContent("");
    setPictures(undefined);
    setProblem("");
    try {
      await send({ content, attachments, idempotencyKey });
    } catch (error) {
      failed.current = { what, idempotencyKey };
      setContent((since) => content + since);
      setPictures(pictures);
      setProblem((error as Error).message);
    }
  }

  function complete(suggestion: string): void {
    setContent(`${content.slice(0, typed?.index)}${suggestion} ${content.slice(caret)}`);
    setCaret(0);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // An input method uses these same keys to choose its characters.
    if (event.nativeEvent.isComposing) return;
    const count = suggestions.length;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void submit();
    else if (count && event.key === "Enter") complete(suggestions[chosen % count]);
    else if (count && event.key === "ArrowDown") setChosen(chosen + 1);
    else if (count && event.key === "ArrowUp") setChosen(chosen + count - 1);
    else if (count && event.key === "Escape") setCaret(0);
    else return;
    event.preventDefault();
  }

  return (
    <div className="composer">
      <textarea
        aria-label={t(prompt)}
        placeholder={t(prompt)}
        rows={3}
        value={content}
        onKeyDown={onKeyDown}
        aria-autocomplete="list"
        aria-controls={listId}
        aria-activedescendant={
          suggestions.length ? `${listId}-${chosen % suggestions.length}` : undefined
        }
        onChange={({ target }) => {
          setContent(target.value);
          setCaret(target.selectionStart);
          setChosen(0);
        }}
      />
      <ul id={listId} role="listbox" hidden={!suggestions.length}>
        {suggestions.map((suggestion, index) => (
          <li
            key={suggestion}
            id={`${listId}-${index}`}
            role="option"
            aria-selected={index === chosen % suggestions.length}
            onMouseDown={(event) => {
              event.preventDefault();
              complete(suggestion);
            }}
          >
            {suggestion}
          </li>
        ))}
      </ul>
      {pictures !== undefined && (
        <input
          aria-label={t("pictures")}
          placeholder={t("pictures")}
          value={pictures}
          onChange={({ target }) => setPictures(target.value)}
        />
      )}
      {problem && (
        <p className="problem" role="alert">
          {problem}
        </p>
      )}
      <div className="row">
        {takesPictures && (
          <button onClick={() => setPictures(pictures ?? "")}>{t("addPictures")}</button>
        )}
        <span className={length > maxPostLength ? "push problem" : "push quiet"}>
          {length} / {maxPostLength}
        </span>
        <button className="primary" disabled={!canSend} onClick={submit}>
          {t(action)}
        </button>
      </div>
    </div>
  );
}

/** A button that opens a composer in a dialog. */
export function ComposerButton({
  children,
  send,
  ...props
}: Props & { children: ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const sendAndClose = async (draft: Draft): Promise<void> => {
    await send(draft);
    setOpen(false);
    toast(t("done"));
  };
  return (
    <>
      <button onClick={() => setOpen(true)}>{children}</button>
      {isOpen && (
        <dialog
          aria-label={t(props.action)}
          ref={(dialog) => {
            if (dialog && !dialog.open) dialog.showModal();
          }}
          onClose={() => setOpen(false)}
        >
          <Composer {...props} send={sendAndClose} />
          <button onClick={() => setOpen(false)}>{t("cancel")}</button>
        </dialog>
      )}
    </>
  );
}
