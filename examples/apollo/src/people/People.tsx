import type { OperationVariables } from "@apollo/client";
import type { ReactNode } from "react";
import { Link } from "react-router";

import {
  FollowDocument,
  SuggestedUsersDocument,
  UnfollowDocument,
  type ProfileFragment,
} from "../generated/graphql";
import { Listing } from "../lists/Items";
import type { ListOptions } from "../lists/useList";
import { useFresh } from "../state/fresh";
import { useViewer } from "../state/session";
import { Action } from "../ui/Action";
import { Status } from "../ui/Status";
import { t } from "../words";
import { Avatar, Name, Quote } from "./Person";

export function FollowButton({ user }: { user: ProfileFragment }): ReactNode {
  const viewer = useViewer();
  const variables = { id: user.id };
  if (viewer?.id === user.id || user.isSuspended || user.viewerBlocks) return null;
  if (!viewer) {
    return (
      <Link className="button primary" to="/sign-in">
        {t("follow")}
      </Link>
    );
  }
  const isLinked = user.viewerFollows || user.viewerRequestedFollow;
  const start = user.approvesFollowers ? "askToFollow" : "follow";
  const end = user.viewerFollows ? "unfollow" : "withdrawRequest";
  // To follow again would take their approval.
  const ask =
    user.viewerFollows && user.approvesFollowers
      ? { title: t("confirmUnfollow"), answer: t("unfollow"), body: <Quote user={user} /> }
      : undefined;
  return (
    <Action
      className={isLinked ? undefined : "primary"}
      mutation={isLinked ? UnfollowDocument : FollowDocument}
      variables={variables}
      ask={ask}
    >
      {t(isLinked ? end : start)}
    </Action>
  );
}

export function PersonRow({
  user,
  children,
}: {
  user: ProfileFragment;
  children?: ReactNode;
}): ReactNode {
  return (
    <article className="item">
      <Avatar user={user} />
      <div className="row">
        <div className="grow">
          <Name user={user} />
          <p className="quiet excerpt">{user.bio || t("followerCount", user.followerCount)}</p>
        </div>
        <div className="row">{children ?? <FollowButton user={user} />}</div>
      </div>
    </article>
  );
}

interface Props<Variables> extends ListOptions<ProfileFragment, Variables> {
  empty?: string;
  /** In place of the Follow button. */
  buttons?: (user: ProfileFragment) => ReactNode;
}

export function People<Variables extends OperationVariables>(props: Props<Variables>): ReactNode {
  return (
    <Listing {...props}>
      {(user) => <PersonRow user={user}>{props.buttons?.(user)}</PersonRow>}
    </Listing>
  );
}

export function SuggestedPeople(): ReactNode {
  const reading = useFresh(SuggestedUsersDocument, {}, { isSnapshot: true });
  const users = reading.data?.suggestedUsers;
  return (
    <>
      {users?.map((user) => (
        <PersonRow key={user.id} user={user} />
      ))}
      <Status {...reading}>{!users?.length && t("noSuggestions")}</Status>
    </>
  );
}
