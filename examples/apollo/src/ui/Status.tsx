import type { ReactNode } from "react";

import type { Reading } from "../state/fresh";
import { t } from "../words";
import { explain } from "../words/explain";

/** Says that something is loading or has failed. Once it has loaded, it says `children`, if any. */
export function Status(props: Reading<unknown> & { children?: ReactNode }): ReactNode {
  const { data, error, retry, children } = props;
  if (error) {
    return (
      <p className="status" role="alert">
        {explain(error)} <button onClick={retry}>{t("retry")}</button>
      </p>
    );
  }
  const text = data ? children : t("loading");
  return (
    text && (
      <p className="status" role="status">
        {text}
      </p>
    )
  );
}
