import { useReactiveVar } from "@apollo/client/react";
import type { ReactNode } from "react";
import { preferences, setNotificationPreference, type NotifyFrom } from "tidings-client/personal";
import { useLive } from "tidings-client/react";

import { MARKINGS, marking } from "../state/marking";
import { api } from "../state/session";
import { Field, Form, type Values } from "../ui/Form";
import { Status } from "../ui/Status";
import { toast } from "../ui/Toasts";
import { choices, t } from "../words";

const SENDERS: NotifyFrom[] = ["EVERYONE", "FOLLOWED", "NOBODY"];

export function Notifying(): ReactNode {
  const reading = useLive(preferences(api));
  const marks = useReactiveVar(marking);
  const saved = reading.data?.viewer?.notificationPreferences;
  if (!saved) return <Status {...reading} />;
  const save = async (values: Values): Promise<void> => {
    marking(values.marking);
    const changed = saved.filter(({ kind, from }) => values[kind] !== from);
    await Promise.all(
      changed.map(({ kind }) => setNotificationPreference(api, kind, values[kind] as NotifyFrom)),
    );
    toast(t("saved"));
  };
  const options = SENDERS.map((from): [string, string] => [from, t(`from.${from}`)]);
  return (
    <div className="panel">
      <Form name="notifying" submit={t("save")} run={save}>
        <Field name="marking" label={t("marking")} initial={marks} options={choices(MARKINGS)} />
        {saved.map(({ kind, from }) => (
          <Field
            key={kind}
            name={kind}
            label={t(`kind.${kind}`)}
            initial={from}
            options={options}
          />
        ))}
      </Form>
    </div>
  );
}
