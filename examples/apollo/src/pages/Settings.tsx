import type { ReactNode } from "react";

import {
  BlockedUsersDocument,
  MutedUsersDocument,
  UnblockDocument,
  UnmuteDocument,
} from "../generated/graphql";
import { People } from "../people/People";
import { Account } from "../settings/Account";
import { MutedWords } from "../settings/MutedWords";
import { Notifying } from "../settings/Notifying";
import { ProfileForm } from "../settings/ProfileForm";
import { Sessions } from "../settings/Sessions";
import { Unpublished } from "../settings/Unpublished";
import { Action } from "../ui/Action";
import { Heading, Tabs } from "../ui/Page";
import { t } from "../words";

export function Settings(): ReactNode {
  return (
    <>
      <Heading title={t("settings")} />
      <Tabs
        tabs={{
          profile: <ProfileForm />,
          account: <Account />,
          sessions: <Sessions />,
          notifications: <Notifying />,
          mutedWords: <MutedWords />,
          muted: (
            <People
              query={MutedUsersDocument}
              buttons={({ id }) => (
                <Action mutation={UnmuteDocument} variables={{ id }}>
                  {t("unmute")}
                </Action>
              )}
            />
          ),
          blocked: (
            <People
              query={BlockedUsersDocument}
              buttons={({ id }) => (
                <Action mutation={UnblockDocument} variables={{ id }}>
                  {t("unblock")}
                </Action>
              )}
            />
          ),
          unpublished: <Unpublished />,
        }}
      />
    </>
  );
}
