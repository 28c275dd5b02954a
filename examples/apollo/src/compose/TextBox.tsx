// A text area that suggests names and topics.

import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";

import { useInstance } from "../state/session";
import { t } from "../words";
import { beingTyped } from "./typing";
import { useSuggestions } from "./useSuggestions";

interface Props {
  label: string;
  value: string;
  isLocked: boolean;
  onChange: (value: string) => void;
  onSend: () => void;
}

export function TextBox({ label, value, isLocked, onChange, onSend }: Props): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  // The caret is known only while typing: moving it, or leaving the box, closes the list.
  const [caret, setCaret] = useState(0);
  // None is chosen at first, so Enter never swaps what was typed for something else.
  const [chosen, setChosen] = useState(-1);
  const typing = beingTyped(value, caret, useInstance().topicStyle);
  const suggestions = useSuggestions(isLocked ? undefined : typing);
  const count = suggestions.length;

  function complete(suggestion: string): void {
    if (!box.current || !typing) return;
    const doubled = (suggestion.endsWith("#") ? /^[#＃]? ?/ : /^ ?/).exec(value.slice(caret))![0];
    box.current.setRangeText(`${suggestion} `, typing.start, caret + doubled.length, "end");
    onChange(box.current.value);
    setCaret(0);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, nativeEvent } = event;
    // An input method chooses its characters with these same keys. Safari tells only by the code.
    if (nativeEvent.isComposing || nativeEvent.keyCode === 229) return;
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) onSend();
    else if (key === "Enter" && suggestions[chosen]) complete(suggestions[chosen]);
    else if (count && key === "Tab" && !event.shiftKey)
      complete(suggestions[chosen] ?? suggestions[0]);
    else if (count && key === "ArrowDown") setChosen((chosen + 1) % count);
    else if (count && key === "ArrowUp") setChosen((Math.max(chosen, 0) + count - 1) % count);
    else if (count && key === "Escape") setCaret(0);
    else return;
    event.preventDefault();
  }

  return (
    <div className="textbox">
      <textarea
        ref={box}
        aria-label={label}
        placeholder={label}
        rows={2}
        value={value}
        readOnly={isLocked}
        aria-autocomplete="list"
        aria-controls={listId}
        aria-activedescendant={suggestions[chosen] && `${listId}-${chosen}`}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(0)}
        onSelect={({ currentTarget }) =>
          setCaret((typedAt) => (typedAt === currentTarget.selectionStart ? typedAt : 0))
        }
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target.selectionStart);
          setChosen(-1);
        }}
      />
      <ul id={listId} role="listbox" aria-label={t("suggestions")} hidden={!count}>
        {suggestions.map((suggestion, index) => (
          <li
            key={suggestion}
            id={`${listId}-${index}`}
            role="option"
            aria-selected={index === chosen}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => complete(suggestion)}
          >
            {suggestion}
          </li>
        ))}
      </ul>
    </div>
  );
}
