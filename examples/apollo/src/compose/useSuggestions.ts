import { skipToken, useQuery } from "@apollo/client/react";
import { useEffect, useState } from "react";

import { CompleteTopicsDocument, CompleteUsersDocument } from "../generated/graphql";
import { useInstance } from "../state/session";
import type { Typing } from "./typing";

const PAUSE_MS = 150;

/** The names or topics that begin with what is being typed, with their marks. */
export function useSuggestions(typing?: Pick<Typing, "kind" | "prefix">): string[] {
  const closing = useInstance().topicStyle === "HASHTAG" ? "" : "#";
  const [prefix, setPrefix] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setPrefix(typing?.prefix), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typing?.prefix]);
  const kind = prefix === typing?.prefix ? typing?.kind : undefined;
  const options = { variables: { prefix: prefix ?? "" }, fetchPolicy: "network-only" } as const;
  const users = useQuery(CompleteUsersDocument, kind === "name" ? options : skipToken);
  const topics = useQuery(CompleteTopicsDocument, kind === "topic" ? options : skipToken);
  if (kind === "name") return users.data?.completeUsers.map(({ name }) => `@${name}`) ?? [];
  if (!kind) return [];
  return topics.data?.completeTopics.map(({ title }) => `#${title}${closing}`) ?? [];
}
