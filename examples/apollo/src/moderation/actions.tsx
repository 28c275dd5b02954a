// The buttons for reporting and moderating. Each asks first, and names what it is about.

import { Flag, ShieldBan, ShieldX } from "lucide-react";
import type { ReactNode } from "react";

import type { Mutation, Payload } from "../apollo";
import { RestoreDocument, SuspendDocument, type PersonFragment } from "../generated/graphql";
import { Quote } from "../people/Person";
import { Action } from "../ui/Action";
import { Field } from "../ui/Form";
import { DAY } from "../ui/Time";
import { t, type Word } from "../words";

interface Props<Variables> {
  mutation: Mutation<Payload, Variables>;
  id: string;
  subject: ReactNode;
}

export function Report({
  mutation,
  id,
  subject,
}: Props<{ id: string; reason: string }>): ReactNode {
  const body = (
    <>
      {subject}
      <Field name="reason" label={t("whatIsWrong")} rows={3} />
    </>
  );
  return (
    <Action
      mutation={mutation}
      variables={{ id, reason: "" }}
      done={t("reported")}
      ask={{ title: t("report"), answer: t("report"), body }}
    >
      <Flag /> {t("report")}
    </Action>
  );
}

function Reasons({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      {children}
      <Field name="reason" label={t("reasonForUser")} />
      <Field name="note" label={t("noteForAdmins")} />
    </>
  );
}

export function Remove({
  mutation,
  id,
  subject,
  label,
}: Props<{ id: string }> & { label: Word }): ReactNode {
  const body = <Reasons>{subject}</Reasons>;
  return (
    <Action
      mutation={mutation}
      variables={{ id }}
      done={t("done")}
      ask={{ title: t(label), answer: t(label), body, isDangerous: true }}
    >
      <ShieldX /> {t(label)}
    </Action>
  );
}

function Duration(): ReactNode {
  const ends = [1, 7, 30].map((days): [string, string] => [
    new Date(Date.now() + days * DAY).toISOString(),
    t("days", days),
  ]);
  return <Field name="until" label={t("duration")} options={[["", t("untilRestored")], ...ends]} />;
}

export function Suspend({ user }: { user: PersonFragment & { isAdmin: boolean } }): ReactNode {
  // The server suspends no admin, be it the viewer or another.
  if (user.isAdmin) return null;
  const body = (
    <Reasons>
      <Quote user={user} />
      <Duration />
    </Reasons>
  );
  return (
    <Action
      mutation={SuspendDocument}
      variables={{ id: user.id }}
      done={t("done")}
      ask={{ title: t("suspend"), answer: t("suspend"), body, isDangerous: true }}
    >
      <ShieldBan /> {t("suspend")}
    </Action>
  );
}

export function Restore({ user }: { user: PersonFragment }): ReactNode {
  const body = (
    <Reasons>
      <Quote user={user} />
    </Reasons>
  );
  return (
    <Action
      mutation={RestoreDocument}
      variables={{ id: user.id }}
      done={t("done")}
      ask={{ title: t("restore"), answer: t("restore"), body }}
    >
      {t("restore")}
    </Action>
  );
}
