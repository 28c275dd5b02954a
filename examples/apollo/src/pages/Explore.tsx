import { Search as Lens } from "lucide-react";
import type { ReactNode, SubmitEvent } from "react";
import { useNavigate, useSearchParams } from "react-router";

import { bareName, bareTitle } from "../compose/typing";
import {
  EveryoneDocument,
  HotPostsDocument,
  SearchPostsDocument,
  SearchTopicsDocument,
  SearchUsersDocument,
  TopicsDocument,
} from "../generated/graphql";
import { Posts } from "../lists/Posts";
import { Topics, Trends } from "../lists/Topics";
import { People, SuggestedPeople } from "../people/People";
import { Heading, Tabs } from "../ui/Page";
import { t } from "../words";

export function Explore(): ReactNode {
  const [search] = useSearchParams();
  const navigate = useNavigate();
  const query = search.get("q") ?? "";

  function onSubmit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const q = String(new FormData(event.currentTarget).get("q")).trim();
    const kept = query ? Object.fromEntries(search) : {};
    void navigate(q ? `?${new URLSearchParams({ ...kept, q })}` : "/explore", {
      replace: q === query,
    });
  }

  return (
    <>
      <Heading title={t("explore")} />
      <form className="panel row search" role="search" onSubmit={onSubmit}>
        <input
          // Back and Forward change the words, and the box must follow without losing the focus.
          ref={(input) => {
            if (input && input.dataset.query !== query) input.value = input.dataset.query = query;
          }}
          type="search"
          name="q"
          maxLength={200}
          aria-label={t("search")}
          placeholder={t("searchPrompt")}
        />
        <button className="primary" aria-label={t("search")}>
          <Lens />
        </button>
      </form>
      {query ? <Results key={query} query={query} /> : <Browse />}
    </>
  );
}

function Results({ query }: { query: string }): ReactNode {
  const shared = { isSnapshot: true, empty: t("noResults") };
  // A mark alone is kept, or the search would be blank.
  const name = bareName(query) || query;
  const title = bareTitle(query) || query;
  return (
    <Tabs
      tabs={{
        posts: <Posts query={SearchPostsDocument} variables={{ query }} {...shared} />,
        people: <People query={SearchUsersDocument} variables={{ query: name }} {...shared} />,
        topics: <Topics query={SearchTopicsDocument} variables={{ query: title }} {...shared} />,
      }}
    />
  );
}

function Browse(): ReactNode {
  return (
    <Tabs
      tabs={{
        latest: <Posts query={EveryoneDocument} isSnapshot />,
        hot: <Posts query={HotPostsDocument} isSnapshot empty={t("nothingHot")} />,
        topics: (
          <>
            <Trends />
            <Topics query={TopicsDocument} isSnapshot />
          </>
        ),
        people: <SuggestedPeople />,
      }}
    />
  );
}
