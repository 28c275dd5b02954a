import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";

import { act } from "../apollo";
import {
  RemovePostDocument,
  ReportsDocument,
  ResolveDocument,
  SuspendDocument,
} from "../generated/graphql";
import { ListEnd, Name, Time } from "../parts/basics";
import { PostCard } from "../parts/PostCard";
import { complain } from "../session";
import { t } from "../words";

export function Reports(): ReactNode {
  const { data, error, fetchMore, refetch } = useQuery(ReportsDocument);
  const list = data?.reports;
  const settle = (done: Promise<unknown>): void => void done.then(() => refetch()).catch(complain);
  return (
    <>
      {list?.edges.map(({ node: { id, reporter, user, post, reason, createdAt } }) => (
        <section key={id} className="panel">
          <header className="row">
            <Name user={reporter} /> → <Name user={user} />
            <span className="quiet">
              <Time at={createdAt} />
            </span>
          </header>
          <p className="text">{reason}</p>
          {post && <PostCard id={post.id} showsTombstone />}
          <p className="row wrap">
            {post && (
              <button
                onClick={() =>
                  confirm(t("confirmDelete")) && settle(act(RemovePostDocument, { id: post.id }))
                }
              >
                {t("remove")}
              </button>
            )}
            {user && (
              <button onClick={() => settle(act(SuspendDocument, { id: user.id }))}>
                {t("suspend")}
              </button>
            )}
            <button onClick={() => settle(act(ResolveDocument, { id }))}>{t("dismiss")}</button>
          </p>
        </section>
      ))}
      <ListEnd list={list} error={error} refetch={refetch} fetchMore={fetchMore} />
    </>
  );
}
