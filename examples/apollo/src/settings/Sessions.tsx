import type { ReactNode } from "react";

import { RevokeTokenDocument, SessionsDocument } from "../generated/graphql";
import { Listing } from "../lists/Items";
import { Action } from "../ui/Action";
import { fullTime } from "../ui/Time";
import { t } from "../words";

export function Sessions(): ReactNode {
  return (
    <Listing query={SessionsDocument}>
      {({ id, createdAt, expiresAt, isCurrent }) => {
        const began = t("signedInAt", fullTime(createdAt));
        return (
          <article className="panel row">
            <div className="grow">
              <p>{began}</p>
              <p className="quiet">{t("until", fullTime(expiresAt))}</p>
            </div>
            {isCurrent ? (
              <span className="tag">{t("thisDevice")}</span>
            ) : (
              <Action
                mutation={RevokeTokenDocument}
                variables={{ id }}
                ask={{ title: t("endSession"), answer: t("endSession"), body: <p>{began}</p> }}
              >
                {t("endSession")}
              </Action>
            )}
          </article>
        );
      }}
    </Listing>
  );
}
