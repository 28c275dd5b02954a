// Forms that are sent once, say what went wrong, and keep what was typed until they succeed.

import { createContext, use, useEffect, useId, useRef, useState } from "react";
import type { ComponentProps, ReactNode, SubmitEvent } from "react";

import { useViewer } from "../state/session";
import { storedVar, without } from "../state/stored";
import { t } from "../words";
import { explain } from "../words/explain";
import { complain } from "./Toasts";

export type Values = Record<string, string>;

export const typed = storedVar<Record<string, Values>>("forms", {});
const FormKey = createContext("");

interface FormProps {
  /** What was typed is kept under this name. */
  name: string;
  submit: string;
  run: (values: Values, signal: AbortSignal) => Promise<unknown>;
  /** Called after success, and by a Cancel button, which the form then has. */
  onEnd?: () => void;
  isDangerous?: boolean;
  /** Its fields show what is saved, so they are not emptied afterwards. */
  keepsValues?: boolean;
  children?: ReactNode;
}

export function Form(props: FormProps): ReactNode {
  const { name, submit, run, onEnd, isDangerous, keepsValues, children } = props;
  const key = `${useViewer()?.id ?? ""} ${name}`;
  const attempt = useRef<AbortController>(null);
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const [round, setRound] = useState(0);
  useEffect(() => () => attempt.current?.abort(), []);

  async function onSubmit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (attempt.current) return;
    const { signal } = (attempt.current = new AbortController());
    setBusy(true);
    setError(undefined);
    try {
      await run(Object.fromEntries(new FormData(event.currentTarget)) as Values, signal);
      typed(without(typed(), key));
      if (!keepsValues) setRound(round + 1);
      if (!signal.aborted) onEnd?.();
    } catch (error) {
      if (!signal.aborted) setError(error);
      else if (!onEnd) complain(error);
    } finally {
      attempt.current = null;
      setBusy(false);
    }
  }

  return (
    // The browser's own messages would be in the browser's language.
    <form className="form" noValidate onSubmit={onSubmit}>
      <FormKey key={round} value={key}>
        {children}
      </FormKey>
      {error !== undefined && (
        <p className="problem" role="alert">
          {explain(error)}
        </p>
      )}
      <div className="row end">
        {onEnd && (
          <button type="button" onClick={onEnd}>
            {t("cancel")}
          </button>
        )}
        <button
          className={isDangerous ? "danger" : "primary"}
          aria-busy={isBusy}
          aria-disabled={isBusy}
        >
          {submit}
        </button>
      </div>
    </form>
  );
}

interface FieldProps extends Pick<ComponentProps<"input">, "type" | "autoComplete" | "list"> {
  name: string;
  label: string;
  hint?: string;
  initial?: string;
  rows?: number;
  /** Values and their labels, to choose from. */
  options?: [string, string][];
}

export function Field({ label, hint, initial, rows, options, ...rest }: FieldProps): ReactNode {
  const key = use(FormKey);
  const id = useId();
  const [start] = useState(typed()[key]?.[rest.name] ?? initial);
  const control = {
    ...rest,
    id,
    "aria-describedby": hint && `${id}-hint`,
    defaultValue: start,
    onChange({ target }: { target: { value: string } }): void {
      if (rest.type === "password" || options) return;
      typed({ ...typed(), [key]: { ...typed()[key], [rest.name]: target.value } });
    },
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {options && (
        <select {...control}>
          <Options of={options} />
        </select>
      )}
      {!options && (rows ? <textarea {...control} rows={rows} /> : <input {...control} />)}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Options({ of }: { of: [string, string][] }): ReactNode {
  return of.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}
