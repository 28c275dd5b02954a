import { useReactiveVar } from "@apollo/client/react";
import type { ReactNode } from "react";

import { uploadPicture } from "../compose/uploads";
import { UpdateProfileDocument } from "../generated/graphql";
import { Avatar } from "../people/Person";
import { once, underWay } from "../state/actions";
import { api, useInstance, useMember } from "../state/session";
import { Action } from "../ui/Action";
import { FileButton } from "../ui/FileButton";
import { Field, Form, type Values } from "../ui/Form";
import { complain, toast } from "../ui/Toasts";
import { t } from "../words";

export function ProfileForm(): ReactNode {
  const viewer = useMember();
  async function save({ approves, ...text }: Values, signal: AbortSignal): Promise<void> {
    // An imported name may break today's rules, so one that is unchanged is not sent.
    const name = text.name === viewer.name ? null : text.name;
    const input = { ...text, name, approvesFollowers: approves === "true" };
    await api.act(UpdateProfileDocument, { input }, signal);
    toast(t("saved"));
  }
  return (
    <>
      <AvatarPicker />
      <div className="panel">
        <Form name="profile" submit={t("save")} run={save} keepsValues>
          <Field name="displayName" label={t("displayName")} initial={viewer.displayName} />
          <Field name="name" label={t("name")} hint={t("nameHint")} initial={viewer.name} />
          <Field name="bio" label={t("bio")} rows={3} initial={viewer.bio} />
          <Field
            name="approves"
            label={t("whoCanFollow")}
            initial={String(viewer.approvesFollowers)}
            options={[
              ["false", t("anyone")],
              ["true", t("approvedOnly")],
            ]}
          />
        </Form>
      </div>
    </>
  );
}

function AvatarPicker(): ReactNode {
  const viewer = useMember();
  const { maxUploadBytes } = useInstance();
  const isBusy = useReactiveVar(underWay).includes("avatar");
  async function change(file: File, { act } = api): Promise<void> {
    const { thumbnailUrl } = await uploadPicture(file, maxUploadBytes);
    await act(UpdateProfileDocument, { input: { avatarUrl: thumbnailUrl } });
  }
  return (
    <div className="panel row profile">
      <Avatar user={viewer} />
      <FileButton
        aria-busy={isBusy}
        onFiles={([file]) => once("avatar", () => change(file)).catch(complain)}
      >
        {t("changeAvatar")}
      </FileButton>
      {viewer.avatarUrl && (
        <Action
          mutation={UpdateProfileDocument}
          variables={{ input: { avatarUrl: "" } }}
          ask={{ title: t("confirmDelete"), answer: t("remove"), isDangerous: true }}
        >
          {t("remove")}
        </Action>
      )}
    </div>
  );
}
