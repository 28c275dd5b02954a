import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";

import {
  EveryoneDocument,
  SearchNamesDocument,
  SearchPostsDocument,
  TopicByTitleDocument,
  TopicEventsDocument,
  TopicPostsDocument,
  TrendsDocument,
} from "../generated/graphql";
import { Status } from "../parts/basics";
import { Posts } from "../parts/PostList";
import { href } from "../route";
import { t } from "../words";

export function Explore({ argument: query }: { argument: string }): ReactNode {
  const search = (form: FormData): void =>
    location.assign(href("explore", String(form.get("query")).trim()));
  return (
    <>
      <form className="panel row" role="search" action={search}>
        <input
          type="search"
          name="query"
          aria-label={t("search")}
          placeholder={t("search")}
          defaultValue={query}
          maxLength={200}
        />
        <button className="primary">{t("search")}</button>
      </form>
      {query ? (
        <Names query={query} />
      ) : (
        <div className="narrow-only">
          <Trends />
        </div>
      )}
      <Posts query={query ? SearchPostsDocument : EveryoneDocument} subject={query} />
    </>
  );
}

function Names({ query }: { query: string }): ReactNode {
  const { data } = useQuery(SearchNamesDocument, { variables: { query } });
  return (
    <div className="panel row wrap">
      {data?.searchUsers.nodes.map(({ id, name }) => (
        <a key={id} href={href("user", name)}>
          @{name}
        </a>
      ))}
      {data?.searchTopics.nodes.map(({ id, title }) => (
        <a key={id} href={href("topic", title)}>
          #{title}#
        </a>
      ))}
    </div>
  );
}

export function Trends(): ReactNode {
  const { data, error, refetch } = useQuery(TrendsDocument, { pollInterval: 60_000 });
  return (
    <section className="panel trends">
      <h2>{t("trends")}</h2>
      {data?.trends.map(({ topic, authorCount }) => (
        <p key={topic.id} className="row">
          <a href={href("topic", topic.title)}>#{topic.title}#</a>
          <span className="push quiet">{t("people", authorCount)}</span>
        </p>
      ))}
      <Status
        error={error}
        isLoaded={Boolean(data)}
        retry={refetch}
        ifNone={!data?.trends.length && "empty"}
      />
    </section>
  );
}

export function Topic({ argument: title }: { argument: string }): ReactNode {
  const { data, error, refetch } = useQuery(TopicByTitleDocument, { variables: { title } });
  if (!data?.topic)
    return <Status error={error} isLoaded={Boolean(data)} retry={refetch} ifNone="notFound" />;
  return (
    <>
      <header className="panel">
        <h1>#{data.topic.title}#</h1>
        <span className="quiet">{t("posts", data.topic.total)}</span>
      </header>
      <Posts query={TopicPostsDocument} events={TopicEventsDocument} subject={data.topic.id} />
    </>
  );
}
