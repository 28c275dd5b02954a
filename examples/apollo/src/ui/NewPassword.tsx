import type { ReactNode } from "react";

import { t } from "../words";
import { Field } from "./Form";

/** A password to choose, and its repetition, which is named `again`. */
export function NewPassword({ name }: { name: "password" | "newPassword" }): ReactNode {
  const secret = { type: "password", autoComplete: "new-password" } as const;
  return (
    <>
      <Field name={name} label={t(name)} hint={t("passwordHint")} {...secret} />
      <Field name="again" label={t("passwordAgain")} {...secret} />
    </>
  );
}
