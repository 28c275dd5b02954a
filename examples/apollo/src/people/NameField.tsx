import { useId, useState, type ReactNode } from "react";

import { bareName } from "../compose/typing";
import { useSuggestions } from "../compose/useSuggestions";
import { Field } from "../ui/Form";
import { t } from "../words";

/** A form's field for someone's username, with completions in the browser's own list. */
export function NameField({ hint }: { hint: string }): ReactNode {
  const list = useId();
  const [prefix, setPrefix] = useState("");
  const names = useSuggestions(prefix ? { kind: "name", prefix } : undefined);
  return (
    <div onInput={({ target }) => setPrefix(bareName((target as HTMLInputElement).value))}>
      <Field name="name" label={t("name")} hint={hint} list={list} autoComplete="off" />
      <datalist id={list}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}
