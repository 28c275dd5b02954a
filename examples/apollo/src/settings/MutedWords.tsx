import type { ReactNode } from "react";
import { muteWord, preferences, unmuteWord } from "tidings-client/personal";
import { useLive } from "tidings-client/react";

import { api } from "../state/session";
import { Field, Form, type Values } from "../ui/Form";
import { Status } from "../ui/Status";
import { DAY, fullTime } from "../ui/Time";
import { complain } from "../ui/Toasts";
import { t } from "../words";

const mute = ({ text, days }: Values): Promise<void> =>
  muteWord(api, text, days ? new Date(Date.now() + Number(days) * DAY).toISOString() : undefined);

export function MutedWords(): ReactNode {
  const reading = useLive(preferences(api));
  const words = reading.data?.viewer?.mutedWords;
  const lengths = [1, 7, 30].map((days): [string, string] => [String(days), t("days", days)]);
  return (
    <>
      <div className="panel">
        <Form name="mutedWords" submit={t("mute")} run={mute}>
          <Field name="text" label={t("wordToMute")} hint={t("wordToMuteHint")} />
          <Field name="days" label={t("muteLength")} options={[["", t("forGood")], ...lengths]} />
        </Form>
      </div>
      {words?.map(({ text, until }) => (
        <article key={text} className="panel row">
          <div className="grow">
            <p className="text">{text}</p>
            {until && <p className="quiet">{t("until", fullTime(until))}</p>}
          </div>
          <button onClick={() => unmuteWord(api, text).catch(complain)}>{t("unmute")}</button>
        </article>
      ))}
      <Status {...reading}>{!words?.length && t("empty")}</Status>
    </>
  );
}
