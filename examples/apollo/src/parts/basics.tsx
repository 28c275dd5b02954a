import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";

import type { PersonFragment, RunFragment } from "../generated/graphql";
import { href } from "../route";
import { complain } from "../session";
import { language, t, type Word } from "../words";

export function Avatar({ user }: { user: PersonFragment }): ReactNode {
  const letters = [...user.displayName];
  const hue = [...user.name].reduce(
    (sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360,
    0,
  );
  if (user.avatarUrl) return <img className="avatar" src={user.avatarUrl} alt="" />;
  return (
    <span className="avatar" style={{ background: `oklch(0.55 0.11 ${hue})` }} aria-hidden>
      {letters[0]}
    </span>
  );
}

export function Name({ user }: { user?: PersonFragment | null }): ReactNode {
  return (
    user && (
      <a className="name" href={href("user", user.name)}>
        <bdi>{user.displayName}</bdi>
      </a>
    )
  );
}

export function Time({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return (
    <time dateTime={at}>
      {date.toLocaleString(language, {
        year,
        month: "short",
        day: "numeric",
        hour: "numeric",
        minute: "2-digit",
      })}
    </time>
  );
}

/** The server is the only parser, and React keeps each run as text. */
export function Text({ segments }: { segments: RunFragment[] }): ReactNode {
  const runs = segments.map(({ text, topic, user, url }, index) => {
    if (url)
      return (
        <a key={index} href={url} target="_blank" rel="noreferrer nofollow ugc">
          {text}
        </a>
      );
    const target = (topic && href("topic", topic.title)) ?? (user && href("user", user.name));
    return target ? (
      <a key={index} href={target}>
        {text}
      </a>
    ) : (
      text
    );
  });
  return <p className="text">{runs}</p>;
}

interface StatusProps {
  error?: Error;
  isLoaded: boolean;
  retry: () => Promise<unknown>;
  /** What to say if it has loaded and there is nothing to show. */
  ifNone?: Word | false;
}

export function Status({ error, isLoaded, retry, ifNone }: StatusProps): ReactNode {
  if (error) {
    return (
      <p className="status" role="alert">
        {error.message} <button onClick={() => retry().catch(complain)}>{t("retry")}</button>
      </p>
    );
  }
  const word = isLoaded ? ifNone : "loading";
  return (
    word && (
      <p className="status" role="status">
        {t(word)}
      </p>
    )
  );
}

/** Loads the next page when it nears the screen. Give it that page's cursor as its key. */
export function More({ load }: { load: () => Promise<unknown> }): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [isLoading, setLoading] = useState(false);
  const start = (): void => {
    if (isLoading) return;
    setLoading(true);
    load().catch((error: Error) => {
      setLoading(false);
      complain(error);
    });
  };
  const onNear = useEffectEvent(start);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && onNear(), {
      rootMargin: "600px",
    });
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, []);
  return (
    <button ref={button} className="status" onClick={start}>
      {t(isLoading ? "loading" : "more")}
    </button>
  );
}

interface ListEndProps {
  list?: { edges: unknown[]; pageInfo: { hasNextPage: boolean; endCursor?: string | null } } | null;
  error?: Error;
  refetch: () => Promise<unknown>;
  fetchMore: (options: { variables: { after?: string | null } }) => Promise<unknown>;
}

/** What follows a list's items: its state, and its next page. */
export function ListEnd({ list, error, refetch, fetchMore }: ListEndProps): ReactNode {
  const after = list?.pageInfo.endCursor;
  return (
    <>
      <Status
        error={error}
        isLoaded={Boolean(list)}
        retry={refetch}
        ifNone={!list?.edges.length && "empty"}
      />
      {list?.pageInfo.hasNextPage && (
        <More key={after} load={() => fetchMore({ variables: { after } })} />
      )}
    </>
  );
}
