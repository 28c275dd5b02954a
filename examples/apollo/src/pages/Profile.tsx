import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";

import { act } from "../apollo";
import {
  BlockDocument,
  FollowDocument,
  MuteDocument,
  ReportUserDocument,
  UnblockDocument,
  UnfollowDocument,
  UnmuteDocument,
  UserByNameDocument,
  UserPostsDocument,
} from "../generated/graphql";
import { Avatar, Status } from "../parts/basics";
import { ComposerButton } from "../parts/Composer";
import { Posts } from "../parts/PostList";
import { complain, useViewer } from "../session";
import { t } from "../words";

const MUTATIONS = {
  follow: FollowDocument,
  unfollow: UnfollowDocument,
  mute: MuteDocument,
  unmute: UnmuteDocument,
  block: BlockDocument,
  unblock: UnblockDocument,
};

export function Profile({ argument: name }: { argument: string }): ReactNode {
  const viewer = useViewer();
  const { data, error, refetch } = useQuery(UserByNameDocument, { variables: { name } });
  if (!data?.user)
    return <Status error={error} isLoaded={Boolean(data)} retry={refetch} ifNone="notFound" />;
  const { user } = data;
  const { id } = user;
  const actions = [
    user.viewerFollows ? "unfollow" : "follow",
    user.viewerMutes ? "unmute" : "mute",
    user.viewerBlocks ? "unblock" : "block",
  ] as const;
  return (
    <>
      <header className="item">
        <Avatar user={user} />
        <div>
          <h1>
            <bdi>{user.displayName}</bdi> <span className="quiet">@{user.name}</span>
          </h1>
          <p className="text">{user.isSuspended ? t("suspended") : user.bio}</p>
          <p className="quiet">
            {t("posts", user.postCount)} · {t("following", user.followingCount)} ·{" "}
            {t("followers", user.followerCount)}
          </p>
          {viewer && viewer.id !== id && (
            <div className="row wrap">
              {actions.map((action, index) => (
                <button
                  key={index}
                  className={action === "follow" ? "primary" : undefined}
                  onClick={() => act(MUTATIONS[action], { id }).catch(complain)}
                >
                  {t(action)}
                </button>
              ))}
              <ComposerButton
                action="report"
                prompt="reason"
                send={({ content }) => act(ReportUserDocument, { id, reason: content })}
              >
                {t("report")}
              </ComposerButton>
            </div>
          )}
        </div>
      </header>
      <Posts
        key={String(user.viewerMutes || user.viewerBlocks)}
        query={UserPostsDocument}
        subject={id}
      />
    </>
  );
}
