import type { ReactNode } from "react";

import { OwnSubmissionsDocument, WithdrawDocument } from "../generated/graphql";
import { Listing } from "../lists/Items";
import { QUEUE_POLL_MS } from "../moderation/Reports";
import { Submission } from "../moderation/Review";
import { Quote } from "../people/Person";
import { useTicks } from "../state/changes";
import { Action } from "../ui/Action";
import { t } from "../words";

/** What the viewer has scheduled, or has had held, rejected or refused. */
export function Unpublished(): ReactNode {
  return (
    <Listing query={OwnSubmissionsDocument} changesWith={useTicks(QUEUE_POLL_MS)}>
      {(own) => (
        <Submission of={own}>
          {own.status !== "REJECTED" && (
            <footer className="row end">
              <Action
                mutation={WithdrawDocument}
                variables={{ id: own.id }}
                ask={{
                  title: t("confirmWithdraw"),
                  answer: t("withdraw"),
                  body: <Quote user={own.author} text={own.content} />,
                  isDangerous: true,
                }}
              >
                {t("withdraw")}
              </Action>
            </footer>
          )}
        </Submission>
      )}
    </Listing>
  );
}
