import type { ReactNode } from "react";
import type { PendingFile } from "tidings-client";

import { t } from "../words";
import { describe } from "../words/explain";

/** The files that a draft is waiting for, each with a way out. */
export function PendingFiles({ files }: { files: PendingFile[] }): ReactNode {
  return files.map(({ key, file, progress, isConverting, problem, retry, cancel }) => (
    <div key={key} className="row" role={problem ? "alert" : "status"}>
      <span className="excerpt">{file.name}</span>
      {problem ? (
        <>
          <span className="problem">{describe(problem)}</span>
          <button onClick={retry}>{t("retry")}</button>
        </>
      ) : (
        <>
          {isConverting && <span className="quiet">{t("converting")}</span>}
          <progress aria-label={t(isConverting ? "converting" : "uploading")} value={progress} />
        </>
      )}
      <button onClick={cancel}>{t("leaveOut")}</button>
    </div>
  ));
}
