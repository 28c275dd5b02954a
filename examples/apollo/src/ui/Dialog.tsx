import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import { useEffect, useId, useLayoutEffect, useRef, type ReactNode } from "react";
import { useLocation } from "react-router";

interface Content {
  title: string;
  body: ReactNode;
  onEscape?: () => void;
}

// There is one, outside the pages, so that it keeps to its subject while lists change behind it.
const shown = makeVar<Content | null>(null);

export function openDialog(title: string, body: ReactNode, onEscape?: () => void): void {
  shown({ title, body, onEscape });
}

export function closeDialog(): void {
  shown(null);
}

export function Dialogs(): ReactNode {
  const content = useReactiveVar(shown);
  useEffect(() => closeDialog, [useLocation()]);
  return content && <Modal {...content} />;
}

function Modal({ title, body, onEscape }: Content): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    const opener = document.activeElement;
    dialog?.showModal();
    return () => {
      dialog?.close();
      // React puts the focus back where it was before this render, so this has to come after.
      queueMicrotask(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }));
    };
  }, []);
  return (
    <dialog ref={element} aria-labelledby={titleId} onCancel={onEscape} onClose={closeDialog}>
      <h2 id={titleId}>{title}</h2>
      {body}
    </dialog>
  );
}
