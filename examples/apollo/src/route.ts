import { useSyncExternalStore } from "react";

/** Routes live in the fragment, so any static server can serve the client. */
export function href(page: string, argument?: string): string {
  return argument === undefined ? `#/${page}` : `#/${page}?${new URLSearchParams({ q: argument })}`;
}

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function useRoute(): { page: string; argument: string } {
  const [page, query] = useSyncExternalStore(subscribe, () => location.hash)
    .slice(2)
    .split("?");
  return { page: page || "home", argument: new URLSearchParams(query).get("q") ?? "" };
}
