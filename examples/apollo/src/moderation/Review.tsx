import type { ReactNode } from "react";
import { Link } from "react-router";

import {
  ApproveDocument,
  RejectDocument,
  SubmissionsDocument,
  type HeldFragment,
} from "../generated/graphql";
import { Listing } from "../lists/Items";
import { postPath } from "../paths";
import { Name, Quote } from "../people/Person";
import { Pictures } from "../posts/Pictures";
import { PollOptions } from "../posts/Poll";
import { useTicks } from "../state/changes";
import { Action } from "../ui/Action";
import { Field } from "../ui/Form";
import { Time, fullTime } from "../ui/Time";
import { t } from "../words";
import { QUEUE_POLL_MS } from "./Reports";

export function Submission({
  of: held,
  children,
}: {
  of: HeldFragment;
  children?: ReactNode;
}): ReactNode {
  return (
    <article className="panel stack">
      <header className="byline">
        <Name user={held.author} />
        <Time at={held.createdAt} />
        {held.kind && <span className="tag">{t(`held.${held.kind}`)}</span>}
        {held.audience && <span className="tag">{t(held.audience)}</span>}
        <span className="tag">{t(`status.${held.status}`)}</span>
        {held.publishAt && <span className="quiet">{t("dueAt", fullTime(held.publishAt))}</span>}
      </header>
      <p className="text">{held.content}</p>
      <Pictures of={held.attachments} />
      <PollOptions of={held.pollOptions} />
      {held.target && (
        <Link className="quiet excerpt" to={postPath(held.target)}>
          {held.target.content || t("viewPost")}
        </Link>
      )}
      {held.note && <blockquote className="text">{held.note}</blockquote>}
      {children}
    </article>
  );
}

export function Review(): ReactNode {
  return (
    <Listing
      query={SubmissionsDocument}
      changesWith={useTicks(QUEUE_POLL_MS)}
      empty={t("queueEmpty")}
    >
      {(held) => {
        const variables = { id: held.id };
        const subject = <Quote user={held.author} text={held.content} />;
        const withNote = (
          <>
            {subject}
            <Field name="note" label={t("reasonForUser")} />
          </>
        );
        return (
          <Submission of={held}>
            <footer className="row end">
              <Action
                mutation={RejectDocument}
                variables={variables}
                ask={{ title: t("reject"), answer: t("reject"), body: withNote, isDangerous: true }}
              >
                {t("reject")}
              </Action>
              <Action
                className="primary"
                mutation={ApproveDocument}
                variables={variables}
                ask={{ title: t("approve"), answer: t("approve"), body: subject }}
              >
                {t("approve")}
              </Action>
            </footer>
          </Submission>
        );
      }}
    </Listing>
  );
}
